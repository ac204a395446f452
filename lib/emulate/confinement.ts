// The limits and the sandbox under which this process compiles and runs users' files.
import process from "node:process";
import { MachineError } from "../base/errors.ts";
import { stopSignal, throwIfStopWasWhy } from "../base/stop.ts";
import type { ToolResult } from "../base/tools.ts";
import { CompileError } from "./diagnostics.ts";
import { type Access, describeSandbox, type Sandbox } from "./sandbox.ts";
import {
  DEFAULT_LIMITS,
  describeLimit,
  type Limits,
  NO_LIMITS,
  spawnSupervised,
  type Supervised,
} from "./supervisor.ts";

export interface Confinement {
  /** For each compilation. Only the memory limit also holds for the compiled program. */
  limits: Limits;
  sandbox?: Sandbox;
  /** What the compiler may read in the sandbox: the submission's own files. */
  submissionPaths?: string[];
}

/** The compiler was stopped at a limit of time or memory. */
export class CompileLimitError extends CompileError {}

const MAX_LOG_LENGTH = 2 ** 24;
/** The system's words for a failure that no source can cause, in a line that quotes no source. */
const MACHINE_FAILURE =
  /^\S.*(?:No space left on device|quota exceeded|Cannot allocate memory|Too many open files|Input\/output error|died due to signal 9|Killed signal).*|^Killed$/m;

let confinement: Confinement = { limits: DEFAULT_LIMITS };

export function setConfinement(value: Confinement): void {
  confinement = value;
}

export const getSubmissionPaths = (): string[] | undefined => confinement.submissionPaths;

export const getLimits = (): Limits => confinement.limits;

/** `variables` are added to whichever environment the command gets. */
export function spawnConfined(
  command: readonly string[],
  access: Access | undefined,
  limits: Limits,
  variables: Record<string, string> = {},
): Supervised {
  const { sandbox } = confinement;
  const options = sandbox && access ? describeSandbox(sandbox, access) : { env: process.env };
  return spawnSupervised(command, { ...options, limits, env: { ...options.env, ...variables } });
}

/**
 * Runs a compiler that works in `directory`. With `isOwnCode` it has no limits. A limit gives a
 * CompileLimitError, and a failure of the machine a MachineError.
 */
export async function runCompiler(
  command: readonly string[],
  directory: string,
  isOwnCode = false,
): Promise<ToolResult> {
  const stop = stopSignal();
  stop?.throwIfAborted();
  const limits = isOwnCode ? NO_LIMITS : confinement.limits;
  const { child, terminated, kill } = spawnConfined(
    command,
    { writableDirectory: directory, readablePaths: confinement.submissionPaths, isTool: true },
    limits,
    { TMPDIR: directory, LC_MESSAGES: "C" }, // A compiler that is killed leaves its files there.
  );
  child.stdin.end();
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      output[name] += text.slice(0, MAX_LOG_LENGTH - output[name].length);
    });
  }
  stop?.addEventListener("abort", kill);
  const termination = await terminated;
  stop?.removeEventListener("abort", kill);

  const log = output.stdout + output.stderr;
  if (termination.kind === "success") return { ok: true, stdout: output.stdout, log };
  await throwIfStopWasWhy(stop);
  const limit = describeLimit(termination, limits);
  if (limit) throw new CompileLimitError([{ severity: "error", message: `the compiler ${limit}` }]);
  const failure = termination.kind === "machine"
    ? log.trim() || termination.status
    : MACHINE_FAILURE.exec(log)?.[0];
  if (failure) throw new MachineError(`the compiler could not run: ${failure}`);
  return { ok: false, stdout: output.stdout, log };
}
