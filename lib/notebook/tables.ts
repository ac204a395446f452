/** Results, checks and counters as Markdown tables and sentences. */
import { formatError, formatNumber, formatPercent, formatShare, MISSING } from "../base/numbers.ts";
import { shapeLabel } from "../base/shapes.ts";
import type { Check } from "../measure/verify/check.ts";
import { baselineOf } from "../native/rungs.ts";
import { code, plain } from "../present/markdown.ts";
import { formatMetric } from "../present/metrics.ts";
import { displayName } from "../present/select.ts";
import { markdownTable, type TableCell } from "../present/table.ts";
import {
  isTimed,
  type MetricKey,
  METRICS,
  peerFinder,
  type Profile,
  type Row,
  speedup,
  STALL_REASONS,
  topStalls,
  withDerived,
} from "../results/mod.ts";
import { change, relativeSpeed } from "./words.ts";

const suffixed = (value: number | undefined, suffix: string) =>
  value === undefined ? undefined : formatNumber(value) + suffix;

const outcome = ({ status, reason = "" }: Pick<Check, "status" | "reason">) =>
  `${status === "failed" ? "**failed**" : "not supported"}: ${plain(reason)}`;

/** A table with those of `columns` that some item has a value for. */
function tableOf<T>(items: T[], columns: Record<string, (item: T) => TableCell>): string {
  const used = Object.entries(columns)
    .filter(([, cell]) => items.some((item) => cell(item) !== undefined));
  const rows = items.map((item) => used.map(([, cell]) => cell(item)));
  return markdownTable(used.map(([title]) => title), rows);
}

function ifItVaries<T>(items: T[], cell: (item: T) => string): (item: T) => string | undefined {
  return new Set(items.map(cell)).size > 1 ? cell : () => undefined;
}

export function benchTable(rows: Row[]): string {
  const derived = withDerived(rows);
  const shareOf = (baseline: string) => (row: typeof derived[number]) =>
    baselineOf(row.class) === baseline ? suffixed(row.percentOfBaseline, "%") : undefined;
  const table = tableOf(derived, {
    "Shape": ifItVaries(rows, shapeLabel),
    "Inputs": ifItVaries(rows, (row) => plain(row.inputs)),
    "Kernel": (row) => code(row.kernel) + (row.chose && ` → ${code(row.chose)}`),
    "TFLOP/s": (row) => row.gflops && row.gflops / 1000,
    "Median ms": (row) => row.medianMs,
    "P99 ms": (row) => row.p99Ms,
    "Of cuBLAS FP32": shareOf("cublas"),
    "Of cuBLAS TF32": shareOf("cublas_tf32"),
    "Over parent": (row) => suffixed(row.speedupOverParent, "×"),
    "Error": (row) => formatError(row.error),
    "Redone": (row) => row.recomputed === undefined ? undefined : formatShare(row.recomputed),
    "Runs": (row) => row.samplesMs?.length,
  });
  return [table, untimedList(rows)].filter(Boolean).join("\n\n");
}

/** Why each row that has no time has none. */
export function untimedList(rows: Row[]): string {
  return rows.filter((row) => !isTimed(row)).map((row) =>
    `- ${code(row.kernel)} at ${shapeLabel(row)} on ${plain(row.inputs)} inputs, ${outcome(row)}`
  ).join("\n");
}

/** How `kernel` did against its parent and its baseline. `rows` are of one problem. */
export function verdict(rows: Row[], kernel: string): string {
  const row = rows.find((row) => row.kernel === kernel);
  if (!row || !isTimed(row)) return `${code(kernel)} has no time here.`;
  const peer = peerFinder(rows);
  const [parent, baseline] = [peer(row, row.parent), peer(row, baselineOf(row.class))];
  const clauses = [
    parent && `${relativeSpeed(speedup(row, parent)!)} ${code(parent.kernel)}` +
      (parent.class === row.class ? "" : ` (class ${parent.class}, against ${row.class} here)`),
    baseline && `${formatNumber(100 * speedup(row, baseline)!)}% of ` +
      displayName(baseline.kernel),
  ].filter(Boolean);
  return `At ${shapeLabel(row)}, ${code(kernel)} runs at **${
    formatNumber(row.gflops / 1000)
  } TFLOP/s**` +
    `${clauses.length ? ": " : ""}${clauses.join(", and ")}.`;
}

export function checkTable(checks: Omit<Check, "on">[]): string {
  return tableOf(checks, {
    "Shape": shapeLabel,
    "Inputs": ifItVaries(checks, (check) => plain(check.inputs)),
    "Result": (check) => check.status === "ok" ? "passed" : outcome(check),
    "Error": (check) => formatError(check.error),
    "cuBLAS's error": ({ baselineError: error }) =>
      error === undefined ? error : formatError(error),
    "Worst element, of its bound": ({ boundRatio: ratio }) =>
      ratio === undefined ? ratio : formatPercent(100 * ratio, 1),
  });
}

function stallText(profile: Profile): string | undefined {
  const [top] = topStalls(profile, 1);
  return top &&
    `${Math.round(100 * top.share)}% ${STALL_REASONS[top.reason]} (${code(top.reason)})`;
}

/** One column for each profile. The first key leads, in bold. Two profiles also get the change. */
export function metricsTable(profiles: Profile[], keys: MetricKey[]): string {
  const compared = profiles.length === 2;
  const rows = keys.map((key, i) => {
    const values = profiles.map((profile) => profile.metrics[key]);
    return [
      METRICS[key].label,
      ...values.map((value) => formatMetric(key, value)),
      ...compared ? [change(values[0], values[1]) ?? MISSING] : [],
    ].map((cell) => i === 0 ? `**${cell}**` : cell);
  });
  const header = ["Metric", ...profiles.map((p) => code(p.kernel)), ...compared ? ["Change"] : []];
  const stalls = profiles.filter(stallText).map((p) => `${code(p.kernel)}, ${stallText(p)}`);
  return markdownTable(header, rows) +
    (stalls.length ? `\n\nThe commonest stall: ${stalls.join("; ")}.` : "");
}
