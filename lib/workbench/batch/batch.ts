// Judges many files, each in its own process, and keeps every verdict for the next run.
import { statSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { resolve } from "node:path";
import pLimit from "p-limit";
import { InvalidArgumentError } from "../../base/errors.ts";
import { explained } from "../../base/files.ts";
import type { OutputDirectory } from "../../base/output_directory.ts";
import { projectPath } from "../../base/paths.ts";
import { buildEmulator } from "../../emulate/emulator.ts";
import type { Sandbox } from "../../emulate/sandbox.ts";
import { DEFAULT_LIMITS, type Limits } from "../../emulate/supervisor.ts";
import type { Gpu } from "../../native/device.ts";
import type { AttemptOptions } from "../attempt.ts";
import { type KernelFile, ownHeaders, readKernelFile } from "../kernel_file.ts";
import { attemptConfined } from "./confined.ts";
import { checkSpelling } from "./folder.ts";
import { type Judged, type Unjudged, verdictDetail } from "./verdict.ts";
import { VerdictCache } from "./verdict_cache.ts";

/**
 * One file to judge, or why there is none. Its name is its own within the batch, and in a sandbox
 * its compiler may read only `submissionPaths`.
 */
export type Item =
  & { name: string }
  & ({ path: string; submissionPaths?: string[] } | { refusal: Unjudged });

export type SourceFile = KernelFile & { headers: Map<string, string> };

export interface Done {
  name: string;
  /** Its status is "pending" if the machine failed. */
  judged: Judged;
  /** The verdict is that of an earlier run. */
  kept: boolean;
  /** Absent if it could not be read. */
  file?: SourceFile;
}

export interface BatchOptions {
  /** Without one, only the emulator is used. */
  gpu?: Gpu;
  attempt: AttemptOptions;
  limits: Limits;
  sandbox?: Sandbox;
  /** How many files at a time. A GPU takes only one, or its times would be wrong. */
  jobs?: number;
  /** Judge even the files that have not changed. */
  again?: boolean;
  onBuilding?: () => void;
  onStart?: (name: string) => void;
  onDone?: (done: Done) => void;
  /** Called with the earlier verdict on an unchanged file that is about to be judged again. */
  onSuperseded?: (done: Done) => void;
  /** Called once the earlier verdicts are all in, and then after each new one. */
  onProgress?: () => void;
}

/** A file that has to be judged. */
interface Waiting {
  name: string;
  file: SourceFile;
  submissionPaths?: string[];
}

const CONTROL_KERNEL = projectPath("examples", "ladder", "2_coalesced.cu");

function readSourceFile(path: string, call: string | undefined): SourceFile {
  checkSpelling(path);
  // Reading a pipe would wait for ever.
  if (!explained(`read ${path}`, () => statSync(path)).isFile()) {
    throw new InvalidArgumentError(`${path} is not an ordinary file`);
  }
  const file = readKernelFile(path, call);
  return { ...file, headers: ownHeaders(file) };
}

function jobsFor({ gpu, jobs, limits }: BatchOptions): number {
  const fitting = Math.floor(totalmem() / 2 ** 20 / limits.mebibytes);
  return gpu ? 1 : jobs ?? Math.max(1, Math.min(availableParallelism(), fitting));
}

/** Settles an item that needs no process: it cannot be read, or its last verdict still holds. */
function triageItem(item: Item, cache: VerdictCache, options: BatchOptions): Done | Waiting {
  const { name } = item;
  if ("refusal" in item) return { name, judged: item.refusal, kept: false };
  let file;
  try {
    file = readSourceFile(resolve(item.path), options.attempt.call);
  } catch (error) {
    if (!(error instanceof InvalidArgumentError)) throw error;
    // The reason may be published, or handed to a student.
    const reason = error.message.replace(resolve(item.path), () => name);
    return { name, judged: { status: "unusable", reason }, kept: false };
  }
  const cached = cache.find(name, file);
  const earlier = cached && { name, file, judged: cached.judged, kept: true };
  if (earlier && cached.isCurrent) return earlier;
  if (earlier) options.onSuperseded?.(earlier);
  return { name, file, submissionPaths: item.submissionPaths };
}

/** Judges a kernel that is known to be right. Undefined if the machine agrees that it is. */
async function findMachineFailure({ gpu, sandbox }: BatchOptions): Promise<Unjudged | undefined> {
  const { judged } = await attemptConfined({
    ...readKernelFile(CONTROL_KERNEL, undefined),
    ...{ shape: 128, beside: [], cpu: !gpu, device: gpu?.index, sandbox },
  }, DEFAULT_LIMITS);
  if (judged.status === "correct") return undefined;
  return { status: "pending", reason: `a correct kernel fails too: ${verdictDetail(judged)}` };
}

/** Returns what became of each item, in their order. `amend` sees each new verdict before it is kept. */
export async function judgeAll(
  items: readonly Item[],
  out: OutputDirectory,
  options: BatchOptions,
  amend: (judged: Judged) => Judged = (judged) => judged,
): Promise<Done[]> {
  const { gpu, attempt, limits, sandbox } = options;
  const cache = new VerdictCache(out, options);
  const triaged = items.map((item) => triageItem(item, cache, options));
  for (const each of triaged) if ("judged" in each) options.onDone?.(each);
  options.onProgress?.();
  if (!triaged.every((each) => "judged" in each)) await buildEmulator(options.onBuilding);
  let machineFailure: Promise<Unjudged | undefined> | undefined;

  async function judgeNow({ name, file, submissionPaths: ownPaths }: Waiting): Promise<Done> {
    options.onStart?.(name);
    const { headers: _, ...sent } = file;
    const { includeDirectories = [], sources = [] } = attempt;
    const submissionPaths = ownPaths && [...ownPaths, ...includeDirectories, ...sources];
    const reply = await attemptConfined(
      { ...attempt, ...sent, cpu: !gpu, device: gpu?.index, sandbox, submissionPaths },
      limits,
    );
    // No file is blamed until this run has seen the toolchain pass a correct one.
    const isBlamed = !["correct", "pending", "unusable"].includes(reply.judged.status);
    const failure = isBlamed && await (machineFailure ??= findMachineFailure(options));
    const judged = failure || amend(reply.judged);
    if (judged.status !== "pending") cache.store(name, file, { ...reply, judged });
    const done = { name, file, judged, kept: false };
    options.onDone?.(done);
    options.onProgress?.();
    return done;
  }

  return await pLimit(jobsFor(options)).map(
    triaged,
    (each) => "judged" in each ? each : judgeNow(each),
  );
}

/** One line on the files that a failure of the machine left without a verdict, if there are any. */
export function describeMachineFailures(results: readonly Done[]): string | undefined {
  const failed = results.filter(({ judged }) => judged.status === "pending");
  if (failed.length === 0) return undefined;
  return `this machine could not judge ${failed.length} of ${results.length} files: ` +
    `${
      verdictDetail(failed[0].judged).replace(/\.$/, "")
    }. Fix that, and run the same command again`;
}
