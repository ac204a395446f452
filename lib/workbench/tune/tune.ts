// Sweeps a rung's tile parameters: compiles every combination, then verifies and times each.
import { copyFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { SgemmError, UnsupportedError } from "../../base/errors.ts";
import { makeAtomic } from "../../base/files.ts";
import { scratchDir } from "../../base/scratch.ts";
import { formatShape, sameShape, type Shape, shapeLabel, square } from "../../base/shapes.ts";
import { compilePlugin } from "../../emulate/compile.ts";
import { CompileError } from "../../emulate/diagnostics.ts";
import { explainStop } from "../../emulate/faults.ts";
import { Machine } from "../../emulate/machine.ts";
import { sourceOfRung } from "../../emulate/source.ts";
import { pluginPath } from "../../measure/bench/variants.ts";
import type { Gpu } from "../../native/device.ts";
import { listKernels } from "../../native/registry.ts";
import { rungFacts } from "../../native/rungs.ts";
import { isTimed, type Row } from "../../results/mod.ts";
import { DEFAULT_SECONDS } from "../attempt.ts";
import { gpuHost, measure, type Measurement, secondsToMeasure } from "../gpu.ts";
import { combinations, type Sweep } from "./sweep.ts";
import { saveWinner } from "./tuned.ts";

export interface Candidate {
  settings: string;
  /** "invalid" did not compile, "compiled" has not run, and "failed" gave a wrong result or none. */
  status: "invalid" | "compiled" | "unsupported" | "failed" | "ok";
  reason?: string;
  gflops?: number;
}

export interface Tuning {
  /** A rung, or the name of a user's file. */
  rung: string;
  shape: Shape;
  gpu: string;
  sweep: Sweep;
  candidates: Candidate[];
  /** From the final round, in which the source's own settings ran beside the best few. */
  winner?: { settings: string; gflops: number; sourceGflops?: number; savedTo?: string };
}

export type Progress = (stage: "compiled" | "measured", done: number, total: number) => void;

export const TUNING_SHAPE: Shape = square(4096);
/** Each candidate must also be right where tiles overhang, with and without 16-byte rows. */
const RAGGED: Shape[] = [{ m: 388, n: 516, k: 204 }, { m: 131, n: 259, k: 67 }];
/** Candidates that share one FP64 reference. */
const BATCH = 8;
export const FINALISTS = 3;

const nameOf = (index: number) => `candidate_${index}`;
const pluginOf = (folder: string, index: number) => join(folder, `${nameOf(index)}.so`);

/** The words of a static_assert, or else the compiler's own. */
export function reasonOf({ diagnostics }: Pick<CompileError, "diagnostics">): string {
  const asserted = diagnostics.map(({ message }) =>
    /static assertion failed with "(.*)"/.exec(message)
  );
  return asserted.find(Boolean)?.[1] ?? diagnostics[0].message;
}

/** Compiles every combination into `folder`. That needs no GPU. */
export function compileCandidates(
  rung: string,
  sweep: Sweep,
  computeCapability: number,
  folder: string,
  onProgress?: Progress,
): Promise<Candidate[]> {
  const source = sourceOfRung(rung);
  const all = combinations(sweep);
  const limit = pLimit(availableParallelism());
  let done = 0;
  return Promise.all(all.map(async (settings, i): Promise<Candidate> => {
    try {
      await limit(() => compilePlugin(source, computeCapability, pluginOf(folder, i), settings));
      return { settings, status: "compiled" };
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      return { settings, status: "invalid", reason: reasonOf(error) };
    } finally {
      onProgress?.("compiled", ++done, all.length);
    }
  }));
}

function conclude(candidate: Candidate, rows: Row[], shape: Shape): void {
  const failed = rows.find(({ status }) => status === "failed");
  const row = failed ?? rows.find((each) => sameShape(each, shape))!;
  candidate.status = row.status;
  candidate.gflops = row.gflops;
  candidate.reason = row.reason && `${shapeLabel(row)}: ${row.reason}`;
}

class Sweeper {
  readonly #machine: Machine;
  readonly #folder: string;
  readonly #tuning: Tuning;

  constructor(machine: Machine, folder: string, tuning: Tuning) {
    this.#machine = machine;
    this.#folder = folder;
    this.#tuning = tuning;
  }

  #ask(indices: number[], rest: Omit<Measurement, "add" | "baseline">) {
    const { gate } = rungFacts(this.#tuning.rung);
    const add = indices.map((i) => ({
      name: nameOf(i),
      plugin: pluginOf(this.#folder, i),
      gate,
      declared: true,
    }));
    const kernels = [...rest.kernels, ...indices.map(nameOf)];
    const seconds = DEFAULT_SECONDS + kernels.length * secondsToMeasure(this.#tuning.shape) / 10;
    return measure(this.#machine, { ...rest, add, kernels, baseline: false }, Math.ceil(seconds));
  }

  /** After a fault or a hang, the batch is run again one by one to find whose it was. */
  async measure(indices: number[]): Promise<void> {
    const { candidates, shape, rung } = this.#tuning;
    const shapes = [...RAGGED, shape];
    const quick = { secondsPerKernel: 0.1, timing: { pauseMs: 10 } };
    const outcome = await this.#ask(indices, { kernels: [], shapes, ...quick });
    for (const i of indices) {
      if (outcome.kind === "done") {
        conclude(candidates[i], outcome.rows.filter(({ kernel }) => kernel === nameOf(i)), shape);
      } else if (indices.length > 1) {
        await this.measure([i]);
      } else {
        candidates[i].status = "failed";
        candidates[i].reason = outcome.kind === "refused"
          ? outcome.reason
          : explainStop(outcome, `${rung}.cu`).evidence;
      }
    }
  }

  /** The fastest of many short timings is partly luck, so the best few are timed again. */
  async final(gpu: Gpu): Promise<Tuning["winner"]> {
    const { candidates, shape, rung } = this.#tuning;
    const finalists = [...candidates.keys()].filter((i) => candidates[i].status === "ok")
      .sort((x, y) => candidates[y].gflops! - candidates[x].gflops!).slice(0, FINALISTS);
    if (finalists.length === 0) return undefined;
    const careful = { secondsPerKernel: 0.5, timing: {} };
    const outcome = await this.#ask(finalists, { kernels: [rung], shapes: [shape], ...careful });
    const rows = outcome.kind === "done" ? outcome.rows.filter(isTimed) : [];
    const speedOf = (name: string) => rows.find(({ kernel }) => kernel === name)?.gflops;
    const [best] = finalists.filter((i) => speedOf(nameOf(i)))
      .sort((x, y) => speedOf(nameOf(y))! - speedOf(nameOf(x))!);
    if (best === undefined) {
      throw new SgemmError(`the best candidates of ${rung} failed a second run`);
    }

    const { settings } = candidates[best];
    await makeAtomic(
      pluginPath(rung, settings, gpu.computeCapability),
      (draft) => copyFileSync(pluginOf(this.#folder, best), draft),
    );
    const won = { gpu: gpu.name, rung, settings, shape: formatShape(shape) };
    const savedTo = saveWinner({ version: 1, ...won });
    return { settings, gflops: speedOf(nameOf(best))!, sourceGflops: speedOf(rung), savedTo };
  }
}

/** Runs the sweep on a GPU and saves the winner. */
export async function tuneRung(
  rung: string,
  sweep: Sweep,
  shape: Shape,
  gpu: Gpu,
  onProgress?: Progress,
): Promise<Tuning> {
  const unavailable = listKernels().find(({ name }) => name === rung)?.unavailable;
  if (unavailable) throw new UnsupportedError(`${rung} cannot run here: ${unavailable}`);
  using scratch = scratchDir();
  const [folder, capability] = [scratch.path, gpu.computeCapability];
  const candidates = await compileCandidates(rung, sweep, capability, folder, onProgress);
  const tuning: Tuning = { rung, shape, gpu: gpu.name, sweep, candidates };
  const valid = [...candidates.keys()].filter((i) => candidates[i].status === "compiled");
  await using machine = new Machine(gpuHost({ device: gpu.index }), folder, DEFAULT_SECONDS);
  const sweeper = new Sweeper(machine, folder, tuning);
  for (let done = 0; done < valid.length; done += BATCH) {
    await sweeper.measure(valid.slice(done, done + BATCH));
    onProgress?.("measured", Math.min(done + BATCH, valid.length), valid.length);
  }
  return { ...tuning, winner: await sweeper.final(gpu) };
}
