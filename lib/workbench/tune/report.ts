// A sweep in words and as CSV.
import { formatCsv } from "../../base/csv/cells.ts";
import { invocation } from "../../base/names.ts";
import { formatNumber } from "../../base/numbers.ts";
import { formatShape } from "../../base/shapes.ts";
import { textTable } from "../../present/table.ts";
import type { Candidate, Tuning } from "./tune.ts";

const STATUS_WORDS = {
  invalid: "skipped",
  compiled: "compiles",
  unsupported: "not supported",
  failed: "FAILED",
  ok: "",
} as const;

/** The fastest first, then those without a time and why. */
export function candidateTable(candidates: readonly Candidate[]): string {
  const sorted = candidates.toSorted((x, y) => (y.gflops ?? 0) - (x.gflops ?? 0));
  const timed = candidates.some(({ gflops }) => gflops);
  const rows = sorted.map(({ settings, status, reason, gflops }) =>
    gflops
      ? [settings, gflops, ""]
      : [settings, [STATUS_WORDS[status], reason].filter(Boolean).join(": ")]
  );
  return textTable(["settings", timed ? "GFLOP/s" : "", ""], rows, 1);
}

export function winnerSentence({ rung, winner }: Tuning): string {
  if (!winner) return `No candidate of ${rung} gave a time, so nothing was saved.`;
  const { settings, gflops, sourceGflops } = winner;
  const against = sourceGflops
    ? ` The settings in the source gave ${formatNumber(sourceGflops)}${
      sourceGflops > gflops ? ", which is more" : ""
    }.`
    : "";
  const use = winner.savedTo
    ? `\nIt is saved for: ${invocation("bench")} --tuned --kernels ${rung}`
    : "";
  return `Winner: ${settings}, ${formatNumber(gflops)} GFLOP/s when timed again.${against}${use}`;
}

export function tuningCsv({ rung, gpu, shape, candidates }: Tuning): string {
  return formatCsv(
    ["rung", "gpu", "shape", "settings", "status", "gflops", "reason"],
    candidates.map((each) => [
      ...[rung, gpu, formatShape(shape), each.settings, each.status],
      each.gflops && Math.round(each.gflops),
      each.reason,
    ]),
  );
}
