// Picks out of a results file the rows that belong in one figure or table.
import { InvalidArgumentError } from "../base/errors.ts";
import { clip } from "../base/names.ts";
import { flops, formatShape, isBare, shapeLabel } from "../base/shapes.ts";
import { baselineOf } from "../native/rungs.ts";
import { problemKey } from "../results/derived.ts";
import { type Derived, geometricMean, isTimed, type Row, withDerived } from "../results/mod.ts";
import type { RunInfo } from "../results/row.ts";

export type RatedRow = Row & Derived;

const BASELINE_NAMES: ReadonlyMap<string, string> = new Map([
  ["cublas", "cuBLAS FP32"],
  ["cublas_tf32", "cuBLAS TF32"],
]);

export const isBaseline = (kernel: string): boolean => BASELINE_NAMES.has(kernel);
export const displayName = (kernel: string): string => BASELINE_NAMES.get(kernel) ?? clip(kernel);

/** The classes that may share a table or a panel, each with the name of its baseline. */
export function byAccuracy<R extends Row>(
  rows: readonly R[],
): { name: string; baseline: string; rows: R[] }[] {
  return Object.entries({ cublas: "FP32 accuracy", cublas_tf32: "Reduced precision" })
    .map(([peer, name]) => ({
      name,
      baseline: displayName(peer),
      rows: rows.filter((row) => baselineOf(row.class) === peer),
    })).filter((group) => group.rows.length);
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => unknown): T[][] {
  return [...Map.groupBy(items, (item) => JSON.stringify(keyOf(item))).values()];
}

/** Sorts as the ladder climbs. Another kernel follows its parent, and cuBLAS the plain rungs. */
export function rankOf({ kernel, parent }: { kernel: string; parent?: string }): string {
  const step = (name = ""): string | undefined => {
    const match = /^v(\d+)([a-z]?)_/.exec(name);
    return match ? `${match[1].padStart(4, "0")}${match[2] || " "}` : undefined;
  };
  if (isBaseline(kernel)) return kernel === "cublas" ? "0006~" : "0008~";
  if (kernel === "auto") return "~~";
  return step(kernel) ? `${step(kernel)} ${kernel}` : `${step(parent) ?? "~"}~${kernel}`;
}

export function inLadderOrder<T extends { kernel: string }>(items: readonly T[]): T[] {
  return items.map((item) => ({ item, rank: rankOf(item) }))
    .sort((a, b) => a.rank < b.rank ? -1 : Number(a.rank > b.rank))
    .map(({ item }) => item);
}

/**
 * The rows grouped by run, suite, shape and inputs, each group in ladder order. The first is the
 * one to lead with: from the default suite, then with the most kernels, then the largest.
 */
export function problems(rows: readonly Row[]): RatedRow[][] {
  const groups = groupBy(withDerived(rows), problemKey);
  const isDefault = ([row]: Row[]): number => Number(row.suite === "default");
  return groups.map(inLadderOrder).sort((a, b) =>
    isDefault(b) - isDefault(a) || b.length - a.length || flops(b[0]) - flops(a[0])
  );
}

/** The leading problem, out of those that include `kernel` if it is given. */
export function mainProblem(rows: readonly Row[], kernel?: string): RatedRow[] {
  const found = problems(rows)
    .find((group) => kernel === undefined || group.some((row) => row.kernel === kernel));
  if (found) return found;
  throw new InvalidArgumentError(`There are no results${kernel ? ` for ${kernel}` : ""} to plot`);
}

/** The largest set of rows from one run and one input family, from `suite` if it has any. */
function series(rows: readonly RatedRow[], suite: string): RatedRow[] {
  const preferred = rows.filter((row) => row.suite === suite);
  return groupBy(preferred.length ? preferred : rows, (row) => [row.run, row.inputs])
    .reduce((a, b) => b.length > a.length ? b : a, []);
}

export const countShapes = (rows: readonly Row[]): number => groupBy(rows, formatShape).length;

/** The timed rows on square shapes, one for each kernel and size. */
export function sweepRows(rows: readonly Row[]): RatedRow[] {
  const squares = withDerived(rows).filter((row) =>
    isTimed(row) && isBare(row) && row.m === row.n && row.n === row.k
  );
  return groupBy(series(squares, "sweep"), (row) => [row.kernel, row.m]).map(([row]) => row);
}

export interface AutoSuite {
  /** Fastest against cuBLAS first. `errorRatio` is auto's error over that of cuBLAS. */
  rows: (RatedRow & { speedup: number; errorRatio?: number })[];
  /** Shapes on which auto has no time, or cuBLAS has none to divide it by. */
  unrated: RatedRow[];
  geometricMean: number;
}

export function autoSuite(rows: readonly Row[]): AutoSuite | undefined {
  const all = series(withDerived(rows).filter((row) => row.kernel === "auto"), "auto");
  const rated = all.filter((row) => row.percentOfBaseline !== undefined).map((row) => ({
    ...row,
    speedup: row.percentOfBaseline! / 100,
    errorRatio: row.error !== undefined && row.baselineError
      ? row.error / row.baselineError
      : undefined,
  })).sort((a, b) => b.speedup - a.speedup);
  if (!rated.length) return undefined;
  return {
    rows: rated,
    unrated: all.filter((row) => row.percentOfBaseline === undefined),
    geometricMean: geometricMean(rated.map((row) => row.speedup))!,
  };
}

export const clocksOf = ({ lockedSmMhz }: RunInfo): string =>
  lockedSmMhz ? `SM clock locked at ${lockedSmMhz} MHz` : "clocks as found";

/** Such as "4096³, uniform inputs, NVIDIA H100, cuBLAS 13.1.0". */
export function conditions(row: Row, withShape = true): string {
  return [
    row.label && clip(row.label, 80),
    withShape && shapeLabel(row),
    `${clip(row.inputs)} inputs`,
    clip(row.gpu, 60),
    row.cublas && `cuBLAS ${clip(row.cublas)}`,
    row.l2Flush && "L2 flushed",
    row.lockedSmMhz && clocksOf(row),
  ].filter(Boolean).join(", ");
}
