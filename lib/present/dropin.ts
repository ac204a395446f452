/** What `accelerate --report` and `--check` print. */
import { formatError, formatNumber, formatShare } from "../base/numbers.ts";
import { formatShape } from "../base/shapes.ts";
import { type Entry, takenShare, total } from "../native/dropin/ledger.ts";
import { textTable } from "./table.ts";

const MOST_SHAPES = 12;

const NO_CALLS = "The drop-in saw no call to cuBLAS's matrix products. The program made none, or " +
  "its executable\nlinks cuBLAS statically, or it looks the functions up on a handle of its own " +
  "(as JAX does)\nor clears LD_PRELOAD.";

const shapeOf = ({ call }: Entry): string => call ? formatShape(call) : "others";
const ofKind = (entries: readonly Entry[], kind: Entry["kind"]) =>
  entries.filter((entry) => entry.kind === kind);

/** The first rows, and a count of the rest. */
function shortTable(header: string[], rows: (string | number)[][], textColumns: number): string {
  const rest = rows.length > MOST_SHAPES ? [[`and ${rows.length - MOST_SHAPES} more`]] : [];
  return textTable(header, [...rows.slice(0, MOST_SHAPES), ...rest], textColumns);
}

export function callsReport(entries: readonly Entry[]): string {
  const calls = entries.filter(({ kind }) => kind !== "checked");
  if (!calls.length) return NO_CALLS;
  const work = (some: Entry[]) => formatShare(total(some, "flops") / (total(calls, "flops") || 1));
  const byShape = (title: string, detail: string, some: Entry[]) =>
    some.length > 0 && shortTable(
      [title, "Function", detail, "Calls", "Arithmetic"],
      some.map((one) => [shapeOf(one), one.function, one.detail, one.calls, work([one])]),
      3,
    );
  const [taken, passed] = [ofKind(calls, "taken"), ofKind(calls, "passed")];
  const reasons = [...new Set(passed.map(({ detail }) => detail))].map((why) => {
    const some = passed.filter(({ detail }) => detail === why);
    return [why, total(some, "calls"), work(some)];
  });
  return [
    `The drop-in took ${formatNumber(total(taken, "calls"))} of ` +
    `${formatNumber(total(calls, "calls"))} calls, with ${
      formatShare(takenShare(calls))
    } of the arithmetic.`,
    byShape("Taken", "Kernel", taken),
    byShape("Passed to cuBLAS", "Why", passed),
    passed.length > MOST_SHAPES &&
    textTable(["All that were passed", "Calls", "Arithmetic"], reasons, 1),
    byShape("Failed", "Error", ofKind(calls, "failed")),
  ].filter(Boolean).join("\n\n");
}

export function checksReport(entries: readonly Entry[]): string {
  const badness = ({ ourError }: Entry) => Number.isNaN(ourError) ? Number.MAX_VALUE : ourError;
  const checked = ofKind(entries, "checked").sort((x, y) => badness(y) - badness(x));
  if (!checked.length) {
    return ofKind(entries, "taken").length
      ? "No call was checked: those taken were being captured, or there was no memory for it."
      : "No call was taken, so none was checked.";
  }
  const error = (value: number) => Number.isNaN(value) ? "NaN" : formatError(value);
  const rows = checked.map((
    one,
  ) => [shapeOf(one), one.function, one.calls, error(one.ourError), error(one.cublasError)]);
  return "Relative error against FP64, worst first:\n\n" +
    shortTable(["Checked", "Function", "Calls", "Our error", "cuBLAS's error"], rows, 2);
}
