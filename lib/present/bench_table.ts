/** Rows as plain-text tables. Each precision class has a table and a baseline of its own. */
import {
  formatError,
  formatMs,
  formatNumber,
  formatPercent,
  formatShare,
  formatTimes,
} from "../base/numbers.ts";
import { shapeLabel } from "../base/shapes.ts";
import { DEFAULT_RUNS } from "../measure/bench/budget.ts";
import { isSeries } from "../measure/verify/suites.ts";
import type { PrecisionClass } from "../native/rungs.ts";
import {
  type Derived,
  isTimed,
  peerFinder,
  type Row,
  type RunInfo,
  withDerived,
} from "../results/mod.ts";
import { summarizeAuto } from "./auto_summary.ts";
import { byAccuracy, clocksOf, groupBy } from "./select.ts";
import { textTable } from "./table.ts";

const CLASSES: Record<PrecisionClass, string> = {
  "fp32": "FP32",
  "fp32-split": "FP32 accuracy from split products",
  "reduced": "Reduced precision",
};

export function statusText(status: "failed" | "unsupported", reason: string | undefined): string {
  return `${status === "failed" ? "FAILED" : "not supported"}: ${reason}`;
}

const problemOf = (row: Row) => `${shapeLabel(row)} ${row.inputs}`;

function clockText({ smClockMinMhz: low, smClockMaxMhz: high }: Row): string {
  return low === high ? `${low ?? ""}` : `${low ?? ""}–${high ?? ""}`;
}

function notes(row: Row, parent: Row | undefined): string {
  const runs = row.samplesMs?.length;
  return [
    row.chose && `chose ${row.chose}`,
    row.tuning && `tuned: ${row.tuning}`,
    row.recomputed && `${formatShare(row.recomputed)} recomputed`,
    parent && parent.class !== row.class && `parent is ${parent.class}`,
    row.classicMisses && `${row.classicMisses} outside rtol/atol`,
    runs !== DEFAULT_RUNS && `${runs} runs`,
    row.throttle && `throttle: ${row.throttle}`,
  ].filter(Boolean).join("; ");
}

function classTable(
  rows: (Row & Derived)[],
  merged: boolean,
  parentOf: (row: Row) => Row | undefined,
): string {
  const names = [...merged ? ["problem"] : [], "kernel"];
  const times = [
    "GFLOP/s",
    "median ms",
    "P99 ms",
    `of ${byAccuracy(rows)[0].baseline}`,
    "vs parent",
  ];
  const header = [...names, ...times, "error", "max diff", "SM MHz", ""];
  const cells = rows.map((row) => [
    ...(merged ? [problemOf(row)] : []),
    row.kernel,
    ...(isTimed(row)
      ? [
        formatNumber(row.gflops),
        formatMs(row.medianMs),
        formatMs(row.p99Ms),
        formatPercent(row.percentOfBaseline, 1),
        formatTimes(row.speedupOverParent),
        formatError(row.error),
        formatError(row.maxAbsDiff),
        clockText(row),
        notes(row, parentOf(row)),
      ]
      : [statusText(row.status, row.reason)]),
  ]);
  return `${CLASSES[rows[0].class]}\n${textTable(header, cells, names.length)}`;
}

/** The GPU, the versions and the ceilings of a run. */
export function formatRunInfo(run: RunInfo): string {
  const parts = (...items: (string | number | false | undefined)[]) =>
    items.filter(Boolean).join(", ");
  const ceilings = parts(
    run.ceilingCopyGbps && `copy ${formatNumber(run.ceilingCopyGbps)} GB/s`,
    run.ceilingFfmaGflops && `FFMA ${formatNumber(run.ceilingFfmaGflops)} GFLOP/s`,
    run.ceilingTf32Gflops && `cuBLAS TF32 ${formatNumber(run.ceilingTf32Gflops)} GFLOP/s`,
    run.ceilingFp16Gflops && `cuBLAS FP16 ${formatNumber(run.ceilingFp16Gflops)} GFLOP/s`,
  );
  return parts(
    run.gpu,
    run.driver && `driver ${run.driver}`,
    `CUDA ${run.cuda}`,
    `cuBLAS ${run.cublas}`,
    clocksOf(run),
    run.l2Flush && "L2 flushed",
  ) + (ceilings && `\nCeilings: ${ceilings}`);
}

export const LEGEND = "error: relative Frobenius error against FP64. " +
  "max diff: largest difference from cuBLAS of the same class.";

export function formatRows(rows: readonly Row[]): string {
  const peer = peerFinder(rows);
  const heading = (row: Row) => isSeries(row.suite) ? row.suite : `${row.suite}: ${problemOf(row)}`;
  return groupBy(withDerived(rows), heading).flatMap((group) => {
    const merged = isSeries(group[0].suite);
    const tables = Object.keys(CLASSES)
      .map((name) => group.filter((row) => row.class === name))
      .filter((ofClass) => ofClass.length > 0)
      .map((ofClass) => classTable(ofClass, merged, (row) => peer(row, row.parent)));
    return [`== ${heading(group[0])} ==`, ...tables, ...summarizeAuto(group)];
  }).join("\n\n");
}
