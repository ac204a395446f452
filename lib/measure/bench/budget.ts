/** How many calls a cell gets, a cell being one kernel on one problem, and which get none. */
import { formatNumber } from "../../base/numbers.ts";
import { type Call, flops } from "../../base/shapes.ts";
import type { Gpu } from "../../native/device.ts";
import type { Problem } from "../../native/problem.ts";
import { EXACTNESS, type Screen } from "../verify/examine.ts";

export const DEFAULT_WARMUPS = 10;
export const DEFAULT_RUNS = 100;
const FEWEST_RUNS = 5;

/** For all the calls of a cell. An H100's slowest at 4096³, v0_naive, takes half of it. */
export const CELL_SECONDS = 60;
/** Two calls verify a kernel, and one tells how long a call takes. */
const CALLS_BEFORE = 3;
const LONGEST_CALL_SECONDS = CELL_SECONDS / (CALLS_BEFORE + 1);

/** Every H100 has more. With fewer, most of the early rungs would each take most of a minute. */
const SMS_OF_A_LARGE_GPU = 100;
const SMALL_GPU_SECONDS = 5;
/** About a quarter of what v0_naive gets from an H100's SM. */
const SLOWEST_FLOPS_PER_SM = 1e9;

export interface Budget {
  /** The seconds for the timed calls, which gives way to a floor of five. */
  allowance: number;
  /** The seconds for all calls, which gives way only to a floor of one. */
  cap: number;
}

/** `allowance` is the suite's, if it has one. */
export function budgetOn({ smCount }: Pick<Gpu, "smCount">, allowance?: number): Budget {
  const otherwise = smCount < SMS_OF_A_LARGE_GPU ? SMALL_GPU_SECONDS : Infinity;
  return { allowance: allowance ?? otherwise, cap: CELL_SECONDS };
}

export function callsWithin(
  { allowance, cap }: Budget,
  callMs: number,
): { runs: number; warmups: number } {
  const fitting = (seconds: number) => Math.floor(1000 * seconds / callMs);
  const warmupsFor = (runs: number) => Math.ceil(runs * DEFAULT_WARMUPS / DEFAULT_RUNS);
  const room = fitting(cap) - CALLS_BEFORE;
  // The calls before have loaded the code, so a lone run can do without a warm-up.
  if (room < 2) return { runs: 1, warmups: 0 };
  let runs = Math.max(FEWEST_RUNS, Math.min(DEFAULT_RUNS, fitting(allowance)));
  while (runs + warmupsFor(runs) > room) runs--;
  return { runs, warmups: warmupsFor(runs) };
}

/**
 * A call cannot be stopped once it has started. So where one might overrun the cap, each kernel
 * first runs at about a sixteenth of the depth, aligned alike, and is skipped if that is too slow.
 */
export function trialsOf(shape: Call, { smCount }: Pick<Gpu, "smCount">): Screen<Problem>[] {
  const atWorst = flops(shape) / (smCount * SLOWEST_FLOPS_PER_SM);
  const k = 256 * Math.ceil(shape.k / 4096) + shape.k % 256;
  if (atWorst <= LONGEST_CALL_SECONDS || k >= shape.k) return [];
  return [{
    name: `${EXACTNESS.name} with k = ${k}`,
    spec: { ...EXACTNESS.spec, k },
    refuse(problem, kernel) {
      const [ms] = problem.time(kernel, { warmups: 0, runs: 1, maxSeconds: 1 }).samplesMs;
      const seconds = ms / 1000 * shape.k / k;
      if (seconds <= LONGEST_CALL_SECONDS) return undefined;
      const reason = `too slow for this GPU: a call would take about ${formatNumber(seconds)} s`;
      return { status: "unsupported", reason, limit: "time" };
    },
  }];
}
