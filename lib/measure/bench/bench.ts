/** Verifies, times and verifies again. The task and the notebooks both measure through this. */
import { InvalidArgumentError } from "../../base/errors.ts";
import { checkInteger } from "../../base/integers.ts";
import { type Gpu, withGpu } from "../../native/device.ts";
import { DEFAULT_SEED, type Problem, type RunVerdict } from "../../native/problem.ts";
import type { Kernel } from "../../native/registry.ts";
import { type Case, type Row, type RunInfo, timing } from "../../results/mod.ts";
import { currentGpu, EXACTNESS, examine, type Finding, type Rejection } from "../verify/examine.ts";
import { checkSelection, type Job, planJobs, type Selection } from "../verify/plan.ts";
import { budgetOn, DEFAULT_RUNS, trialsOf } from "./budget.ts";
import { ceilingsOfRun, describeRun } from "./run_info.ts";
import { sample, type Samples, type TimingOptions } from "./sample.ts";

export interface BenchOptions extends Selection, TimingOptions {
  /** Also measure the GPU's copy, FFMA and tensor-core ceilings, which takes about a second. */
  ceilings?: boolean;
  /** Your own name for the run. */
  label?: string;
  onRow?: (row: Row) => void;
}

/** What a cell lost to this GPU: its turn, for lack of memory or time, or some of its runs. */
export type Cut = NonNullable<Rejection["limit"]> | "runs";

/** What the task adds to the options. */
export interface Extras {
  run?: Partial<RunInfo>;
  /** The tile parameters of tuned kernels, by name. */
  tuning?: ReadonlyMap<string, string>;
  onStart?: (job: Job, kernel: Kernel) => void;
  onCut?: (row: Row, cut: Cut) => void;
  /** For users' kernels: what C starts as in place of NaN, and those whose bits may vary. */
  blank?: number;
  varying?: readonly string[];
}

const MOST_CALLS = 100_000;

export function checkTiming({ runs, warmups, pauseMs, maxSeconds }: TimingOptions): void {
  if (maxSeconds !== undefined && !(maxSeconds > 0)) {
    throw new InvalidArgumentError(`maxSeconds must be more than 0, not ${maxSeconds}`);
  }
  if (runs !== undefined) checkInteger("runs", runs, { min: 1, max: MOST_CALLS });
  if (warmups !== undefined) checkInteger("warmups", warmups, { max: MOST_CALLS });
  if (pauseMs !== undefined) checkInteger("the pause", pauseMs, { max: 60_000 });
}

function caseOf(job: Job, kernel: Kernel, { verdict }: Finding<RunVerdict, Samples>): Case {
  const splits = kernel.precision === "fp32-split" || kernel.kind === "auto";
  const compared = kernel.kind === "baseline" ? undefined : verdict?.baseline;
  return {
    ...job.shape,
    kernel: kernel.name,
    parent: kernel.parent ?? "",
    class: kernel.precision,
    suite: job.suite,
    inputs: job.inputs,
    error: verdict?.frobenius ?? undefined,
    boundRatio: verdict?.worstRatio ?? undefined,
    maxAbsDiff: compared?.maxAbsDiff ?? undefined,
    classicMisses: compared?.outsideTolerance,
    chose: kernel.kind === "auto" ? verdict?.ran ?? "" : "",
    recomputed: splits ? verdict?.recomputed : undefined,
    tuning: "",
    throttle: "",
  };
}

/** Measures planned jobs on the current GPU. */
export async function benchJobs(
  gpu: Gpu,
  jobs: Job[],
  options: BenchOptions,
  extras: Extras = {},
): Promise<Row[]> {
  const { seed = DEFAULT_SEED, label = "", flushL2 = false, signal } = options;
  const run = {
    ...describeRun(gpu, label, flushL2),
    ...(options.ceilings ? ceilingsOfRun() : {}),
    ...extras.run,
  };
  const capped = options.runs === undefined && options.maxSeconds === undefined;
  const rows: Row[] = [];
  await examine<Problem, Kernel, Samples>(jobs, currentGpu(extras.blank), {
    seed,
    signal,
    onStart: extras.onStart,
    screens: (job) => [...capped ? trialsOf(job.shape, gpu) : [], EXACTNESS],
    next(problem, kernel, job, first) {
      const hash = extras.varying?.includes(kernel.name) ? undefined : first.hash;
      const budget = options.maxSeconds === undefined
        ? budgetOn(gpu, job.secondsPerKernel)
        : { allowance: options.maxSeconds, cap: Infinity };
      return sample(problem, kernel, hash, { ...job, budget }, options);
    },
    report(job, kernel, finding) {
      const tuning = extras.tuning?.get(kernel.name) ?? "";
      const base = { ...run, ...caseOf(job, kernel, finding), seed, tuning };
      const row: Row = finding.status === "ok"
        ? { ...base, ...finding.extra, ...timing(job.shape, finding.extra.samplesMs), status: "ok" }
        : { ...base, status: finding.status, reason: finding.reason };
      rows.push(row);
      options.onRow?.(row);
      if (finding.status !== "ok") {
        if (finding.limit) extras.onCut?.(row, finding.limit);
      } else if (capped && !job.secondsPerKernel && finding.extra.samplesMs.length < DEFAULT_RUNS) {
        extras.onCut?.(row, "runs");
      }
    },
  });
  return rows;
}

/**
 * Measures kernels, and cuBLAS of the same class beside them. A kernel that fails verification,
 * refuses a shape, or needs more memory or time than this GPU can give gets a row with the reason
 * and no time. By default it runs every kernel at 4096³.
 */
export async function bench(options: BenchOptions = {}): Promise<Row[]> {
  checkSelection(options);
  checkTiming(options);
  return await withGpu(
    options.device,
    (gpu) => benchJobs(gpu, planJobs(options, ["default"], gpu), options),
  );
}
