/** Times one kernel that has passed verification, and verifies what the timed calls left. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Batch, Problem } from "../../native/problem.ts";
import type { Kernel } from "../../native/registry.ts";
import { Failure, interrupted } from "../verify/examine.ts";
import { type Budget, callsWithin, DEFAULT_RUNS, DEFAULT_WARMUPS } from "./budget.ts";

export const DEFAULT_PAUSE_MS = 100;
/** Native code returns this often, so that Ctrl-C is seen. */
const BATCH_SECONDS = 1;

export interface TimingOptions {
  /** Timed calls. Default: 100, or fewer for a kernel that is slow on this GPU. */
  runs?: number;
  /** Untimed calls before them. Default: 10, or fewer along with the runs. */
  warmups?: number;
  /**
   * Gives a kernel fewer runs, but at least 5, if 100 would take longer. `runs` overrides it, and
   * either lifts the cap of a minute for a kernel.
   */
  maxSeconds?: number;
  /** Idle time before each kernel's warm-ups. Default: 100. */
  pauseMs?: number;
  /** Flush the L2 cache before each timed call. */
  flushL2?: boolean;
  /** Stops early. The rows so far are returned. */
  signal?: AbortSignal;
}

export interface Samples {
  warmups: number;
  samplesMs: number[];
  hostUs?: number;
  smClockMinMhz?: number;
  smClockMaxMhz?: number;
  throttle: string;
}

function combine(batches: Batch[]): Samples {
  const clocks = batches.flatMap((
    batch,
  ) => [batch.minSmClockMhz, batch.smClockMhz, batch.maxSmClockMhz])
    .filter((mhz) => typeof mhz === "number");
  const reasons = batches.flatMap((batch) => batch.throttleReasons ?? []);
  if (batches.some((batch) => !batch.queuedAhead)) reasons.push("waited_for_host");
  return {
    warmups: batches.reduce((sum, batch) => sum + batch.warmups, 0),
    samplesMs: batches.flatMap((batch) => batch.samplesMs),
    hostUs: batches.at(-1)?.hostUs ?? undefined,
    smClockMinMhz: clocks.length ? Math.min(...clocks) : undefined,
    smClockMaxMhz: clocks.length ? Math.max(...clocks) : undefined,
    throttle: [...new Set(reasons)].join(" "),
  };
}

/**
 * `hash` is of the bits that the timed calls must leave. Returns undefined if interrupted: a row is
 * never made of part of its samples.
 */
export async function sample(
  problem: Problem,
  kernel: Kernel,
  hash: string | undefined,
  { budget, warmupSeconds }: { budget: Budget; warmupSeconds?: number },
  options: TimingOptions,
): Promise<Samples | undefined> {
  const { flushL2, signal, pauseMs = DEFAULT_PAUSE_MS } = options;
  const time = (warmups: number, runs: number) =>
    problem.time(kernel.name, { warmups, runs, flushL2, maxSeconds: BATCH_SECONDS });
  const usual = options.runs !== undefined
    ? { runs: DEFAULT_RUNS, warmups: DEFAULT_WARMUPS }
    : callsWithin(budget, time(0, 1).samplesMs[0]);
  if (warmupSeconds) {
    usual.warmups = Math.ceil(1000 * warmupSeconds / Math.min(...time(0, 2).samplesMs));
  }
  let { runs = usual.runs, warmups = usual.warmups } = options;

  // Tensor-core kernels run into the power limit, so a kernel's clock depends on what ran just
  // before it. The same rest gives each the same start.
  await sleep(pauseMs);
  const batches: Batch[] = [];
  while (runs > 0) {
    if (await interrupted(signal)) return undefined;
    const batch = time(warmups, runs);
    batches.push(batch);
    warmups -= batch.warmups;
    runs -= batch.samplesMs.length;
  }

  // With a beta, every call adds to the last one's result, so it is one more call that is checked.
  const after = problem.spec.beta ? problem.verify(kernel.name) : problem.check(kernel.gate);
  if (!after.passed) throw new Failure(`after timing: ${after.failure}`);
  if (hash && after.hash !== hash) throw new Failure("the timed calls gave different bits");
  return combine(batches);
}
