// Runs one kernel in a child process: the CPU emulator, or the workbench's GPU host.
// Both speak one protocol. The child replies once when it is ready. Then, for each line
//
//   run gate integers m n k alpha beta lda ldb ldc startA startB startC floats
//
// it loads the arena from a file, runs the kernel, writes back the arena followed by
// the findings of sgemm_judge, and replies.
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MachineError, SgemmError } from "../base/errors.ts";
import { throwIfStopped, throwIfStopWasWhy, unlessStopped } from "../base/stop.ts";
import type { Gate } from "../native/rungs.ts";
import { type Answer, Child } from "./child.ts";
import type { Seen } from "./faults.ts";
import { inspect, type Inspection } from "./inspect.ts";
import type { Problem } from "./problem.ts";

/** Why a call left no result. */
export type Stop =
  | { kind: "refused"; reason: string }
  | { kind: "timeout"; seconds: number }
  /** `report` is a CUDA error, or what the process wrote to stderr as it ended. */
  | { kind: "fault"; report: string; finding?: Seen };

/** Only the emulator has a `finding`. */
export type Outcome<Result> = Stop | ({ kind: "done"; finding?: Seen } & Result);

export interface Run extends Inspection {
  /** The kernels that it launched, and whether it added floats atomically. Only the emulator knows. */
  kernelNames?: string[];
  addsAtomically?: boolean;
}

export interface Host {
  /** The command, to which the arena's path is appended. */
  command: readonly string[];
  env?: Record<string, string>;
  /** What it reads beyond the toolchain, if there is a sandbox. */
  readablePaths?: string[];
  /** The GPU host loads no user's code until it is ready, so a failure to start is the machine's. */
  isGpuHost?: boolean;
}

/** Creating a CUDA context is slow on a busy machine, and is not the kernel's fault. */
const START_SECONDS = 120;

/** Declare it with `await using`, so that it leaves no process behind. */
export class Machine implements AsyncDisposable {
  #child: { process: Child; ready: Promise<Answer<object>> } | undefined;
  #printed = "";
  #complained = "";
  readonly #host: Host;
  readonly #directory: string;
  readonly #arenaPath: string;
  readonly #seconds: number;

  /** It works in a new directory inside `folder`, and `seconds` is the time limit of one request. */
  constructor(host: Host, folder: string, seconds: number) {
    this.#host = host;
    this.#directory = mkdtempSync(join(folder, "process-"));
    this.#arenaPath = join(this.#directory, "arena");
    this.#seconds = seconds;
  }

  /** The start of what the kernel has printed. */
  get printed(): string {
    return this.#printed || (this.#child?.process.printed ?? "");
  }

  /** The start of what its first process wrote to stderr, once that process has ended. */
  get complained(): string {
    return this.#complained;
  }

  /** Starts the process ahead of the first request. */
  start(): { process: Child; ready: Promise<Answer<object>> } {
    if (this.#child) return this.#child;
    const { command, env, readablePaths, isGpuHost } = this.#host;
    const process = new Child([...command, this.#arenaPath], env, {
      writableDirectory: this.#directory,
      readablePaths,
      isTool: isGpuHost,
      needsGpu: isGpuHost,
    });
    return this.#child = { process, ready: process.next(START_SECONDS) };
  }

  /** One request. A fault or a timeout ends the process, and the next request starts another. */
  async ask<Result>(line: string, seconds: number = this.#seconds): Promise<Outcome<Result>> {
    type Reply = Result & { refused?: string; fault?: string; error?: string };
    throwIfStopped();
    const { process, ready } = this.start();
    process.send(line);
    // A file's static objects run as it is loaded, so even starting can be where it goes wrong.
    const started = await unlessStopped(ready) as Answer<Reply>;
    const isReady = started.kind === "reply" && !started.reply.error;
    const answer = isReady ? await unlessStopped(process.next<Reply>(seconds)) : started;
    if (answer.kind === "reply" && answer.reply.fault === undefined) {
      const { refused, error } = answer.reply;
      if (error) throw new SgemmError(error);
      return refused ? { kind: "refused", reason: refused } : { kind: "done", ...answer.reply };
    }
    await this[Symbol.asyncDispose]();
    if (answer.kind === "exit") await throwIfStopWasWhy();
    if (answer.kind === "machine" || (!isReady && this.#host.isGpuHost)) {
      const cause = "status" in answer ? answer.stderr.trim() || answer.status : "timeout";
      throw new MachineError(`the kernel's process failed outside its code: ${cause}`);
    }
    if (answer.kind === "timeout") return { kind: "timeout", seconds };
    if (answer.kind !== "reply") return { kind: "fault", report: answer.stderr || answer.status };
    return { ...answer.reply, kind: "fault", report: answer.reply.fault || process.stderr };
  }

  /** Runs the kernel once and holds what it left to `gate`. */
  async run(problem: Problem, gate: Gate): Promise<Outcome<Run>> {
    const { m, n, k, alpha, beta, a, b, c, arena, exact } = problem;
    writeFileSync(this.#arenaPath, new Uint8Array(arena.buffer));
    const call = [gate, +exact, m, n, k, alpha, beta, a.stride, b.stride, c.stride];
    const outcome = await this.ask<object>(
      ["run", ...call, a.start, b.start, c.start, arena.length].join(" "),
    );
    if (outcome.kind !== "done") return outcome;
    const { buffer } = new Uint8Array(readFileSync(this.#arenaPath));
    const after = new Float32Array(buffer, 0, arena.length);
    const found = inspect(problem, after, new Float64Array(buffer, arena.byteLength));
    return { ...outcome, ...found, passed: found.passed && !outcome.finding?.certain };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#child?.process.kill();
    this.#printed = this.printed;
    this.#complained ||= this.#child?.process.stderr ?? "";
    this.#child = undefined;
  }
}
