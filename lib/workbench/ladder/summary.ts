// A ladder with a line for each step: as records, as steps.csv, and as a table.
import { formatCsv } from "../../base/csv/cells.ts";
import { formatNumber, formatPercent, formatTimes } from "../../base/numbers.ts";
import { displayName } from "../../present/select.ts";
import { baselineOf } from "../../native/rungs.ts";
import { attemptOf, verdictDetail, verdictWords } from "../batch/verdict.ts";
import { QUANTITIES } from "../explain/quantities.ts";
import { isAnyTimed, overNearest, type Step } from "./steps.ts";

const rounded = (value: number | undefined) =>
  Number.isFinite(value) ? Number(value!.toPrecision(6)) : undefined;

/** The columns of steps.csv, and the fields of --json. */
export function recordOf(step: Step) {
  const { name, judged, right, row, nearest } = step;
  const counted = (quantity: keyof typeof QUANTITIES) =>
    rounded(right?.counts && QUANTITIES[quantity].of(right.counts));
  return {
    file: name,
    status: judged.status,
    level: attemptOf(judged)?.level,
    verdict: verdictWords(judged),
    nearest_rung: nearest,
    gflops: rounded(row.gflops),
    percent_of_cublas: rounded(row.percentOfBaseline),
    over_last_step: rounded(row.speedupOverParent),
    over_nearest_rung: rounded(overNearest(step)),
    sectors_per_load: counted("sectorsPerLoad"),
    fmas_per_global_float: counted("fmasPerGlobalFloat"),
    fmas_per_shared_float: counted("fmasPerSharedFloat"),
    registers: right?.resources?.registers,
    detail: verdictDetail(judged),
  };
}

export function stepsCsv(steps: readonly Step[]): string {
  const records = steps.map(recordOf);
  return formatCsv(Object.keys(records[0]), records.map((record) => Object.values(record)));
}

/** A reduced-precision step is compared with cuBLAS TF32, and says so. */
function ofCublas({ row }: Step): string {
  const apart = row.percentOfBaseline !== undefined && row.class === "reduced";
  return formatPercent(row.percentOfBaseline) +
    (apart ? ` of ${displayName(baselineOf(row.class))}` : "");
}

/** Plain text. The first three columns are words, and the rest figures. */
export function stepsTable(steps: readonly Step[]): [header: string[], rows: string[][]] {
  const figures: Record<string, (step: Step) => string> = isAnyTimed(steps)
    ? {
      "GFLOP/s": ({ row }) => formatNumber(row.gflops),
      "Of cuBLAS": ofCublas,
      "Over the last step": ({ row }) => formatTimes(row.speedupOverParent),
      "Over its rung": (step) => formatTimes(overNearest(step)),
    }
    : {
      "Sectors a load": (step) => formatNumber(recordOf(step).sectors_per_load),
      "FMAs a global float": (step) => formatNumber(recordOf(step).fmas_per_global_float),
      "FMAs a shared float": (step) => formatNumber(recordOf(step).fmas_per_shared_float),
    };
  return [
    ["Step", "Verdict", "Nearest rung", ...Object.keys(figures)],
    steps.map((step) => [
      ...[step.name, verdictWords(step.judged), step.nearest ?? ""],
      ...Object.values(figures).map((cell) => cell(step)),
    ]),
  ];
}

/** Why each kind of measurement is missing from the steps that are right, without repeats. */
export function whatIsMissing(steps: readonly Step[]): string[] {
  const notes = steps.flatMap(({ right }) => right?.notes ?? []);
  return [...new Set(notes.filter((note) => note.startsWith("Not profiled")))];
}
