// The ladder as bars. Each precision class has its own panel, scale and cuBLAS baseline.
import { InvalidArgumentError } from "../../base/errors.ts";
import { clip } from "../../base/names.ts";
import { formatError, formatNumber, formatPercent, formatTimes } from "../../base/numbers.ts";
import { baselineOf } from "../../native/rungs.ts";
import { isTimed, type Row, type UntimedRow } from "../../results/mod.ts";
import {
  byAccuracy,
  conditions,
  displayName,
  isBaseline,
  mainProblem,
  rankOf,
  type RatedRow,
} from "../select.ts";
import { type Bar, type BarPanel, barTable } from "./bar_table.ts";
import {
  BASELINE,
  CLASS_STYLE,
  compose,
  type Figure,
  type FigureOptions,
  hover,
  pale,
  shade,
} from "./figure.ts";

const MOST_BARS = 200;

const COLUMNS = [
  { title: "GFLOP/s", width: 72 },
  { title: "% of cuBLAS", width: 84 },
  { title: "error", width: 66 },
];

const KEY = [
  { class: "fp32", color: CLASS_STYLE["fp32"].color, name: "CUDA cores" },
  {
    class: "fp32-split",
    color: CLASS_STYLE["fp32-split"].color,
    name: "tensor cores, split operands",
  },
];

function against(percent: number, baseline: string): string {
  const share = percent >= 150 ? formatTimes(percent / 100) : `${formatPercent(percent)} of`;
  return `${share} ${displayName(baseline)}`;
}

/** How one kind of ladder differs from another. */
interface Style {
  color(row: RatedRow, hue: string): string;
  /** What stands in place of a time. */
  note(row: UntimedRow): string;
  subtitle: string;
}

const subtitleOf = (row: Row) =>
  `${conditions(row)}. Median times; relative Frobenius error against FP64.`;

function courseStyle([first]: readonly Row[], { highlight }: FigureOptions): Style {
  return {
    color: (row, hue) => shade(hue, row.kernel, highlight),
    note({ status, reason }) {
      if (status === "failed") return "failed";
      return reason.startsWith("not timed") ? reason : "not supported";
    },
    subtitle: subtitleOf(first),
  };
}

function barOf(row: RatedRow, hue: string, isStar: boolean, style: Style): Bar {
  const name = displayName(row.kernel);
  const color = isBaseline(row.kernel) ? BASELINE : style.color(row, hue);
  const bar = { label: name, value: row.gflops, color, bold: isStar };
  if (!isTimed(row)) {
    return { ...bar, note: clip(style.note(row), 72), cells: [], hover: hover(name, row.reason) };
  }
  const percent = row.percentOfBaseline;
  return {
    ...bar,
    note: isStar && percent ? against(percent, baselineOf(row.class)) : undefined,
    cells: [formatNumber(row.gflops), formatPercent(percent), formatError(row.error)],
    hover: hover(
      name,
      `${formatNumber(row.gflops)} GFLOP/s`,
      `median ${formatNumber(row.medianMs)} ms, P99 ${formatNumber(row.p99Ms)} ms`,
      !!row.speedupOverParent && `${formatTimes(row.speedupOverParent)} ${row.parent}`,
      row.chose && `chose ${row.chose}`,
      row.tuning && `tuned: ${row.tuning}`,
    ),
  };
}

function ladder(
  rows: readonly RatedRow[],
  title: string,
  star: RatedRow | undefined,
  options: FigureOptions,
  style: Style = courseStyle(rows, options),
): Figure {
  if (rows.length > MOST_BARS) {
    throw new InvalidArgumentError(`Cannot draw ${rows.length} kernels; the limit is ${MOST_BARS}`);
  }
  // auto takes the colour of the rung that it chose.
  const asRun = (row: RatedRow) => rows.find(({ kernel }) => kernel === row.chose) ?? row;
  const panels = byAccuracy(rows).map(({ name, baseline, rows: own }): BarPanel => {
    const value = own.find((row) => isBaseline(row.kernel))?.gflops;
    const apart = own[0].class === "reduced" ? ", on a scale of its own" : "";
    return {
      heading: `${name}, against ${baseline}${apart}`,
      key: KEY.filter((entry) => own.some((row) => asRun(row).class === entry.class)),
      axisTitle: "GFLOP/s",
      bars: own.map((row) => barOf(row, CLASS_STYLE[asRun(row).class].color, row === star, style)),
      baseline: value === undefined ? undefined : { value, name: baseline },
    };
  });
  return compose({ title, subtitle: style.subtitle, ...barTable(panels, COLUMNS) }, options);
}

function fastestAccurate(rows: readonly RatedRow[]): RatedRow | undefined {
  return rows.filter((row) => row.class !== "reduced" && !isBaseline(row.kernel))
    .filter((row) => row.percentOfBaseline !== undefined)
    .sort((a, b) => b.gflops! - a.gflops!).at(0);
}

const headline = (title: string, best: RatedRow | undefined) =>
  title + (best ? `: ${against(best.percentOfBaseline!, "cuBLAS")} at FP32 accuracy` : "");

/** Every kernel on the leading shape of `rows`. */
export function heroFigure(rows: readonly Row[], options: FigureOptions = {}): Figure {
  const shown = mainProblem(rows);
  const best = fastestAccurate(shown);
  const highlighted = shown.find((row) => row.kernel === options.highlight);
  return ladder(shown, headline("The SGEMM ladder", best), highlighted ?? best, options);
}

/** The rungs up to `kernel`, which is highlighted, and the cuBLAS baselines of their classes. */
export function ladderFigure(
  rows: readonly Row[],
  kernel: string,
  options: FigureOptions = {},
): Figure {
  const all = mainProblem(rows, kernel);
  const own = all.find((row) => row.kernel === kernel)!;
  const climbed = all.filter((row) => !isBaseline(row.kernel) && rankOf(row) <= rankOf(own));
  const reduced = [own, ...climbed].some((row) => row.class === "reduced");
  const shown = all.filter((row) =>
    climbed.includes(row) || row.kernel === "cublas" || (reduced && row.kernel === "cublas_tf32")
  );
  const title = `The ladder up to ${displayName(kernel)}`;
  return ladder(shown, title, own, { highlight: kernel, ...options });
}

/** Someone's own kernels in the order given, among `ours`, which are pale. Most are as `main`. */
export function ownLadderFigure(
  rows: readonly RatedRow[],
  main: Row,
  ours: readonly string[],
  title: string,
): Figure {
  const best = fastestAccurate(rows.filter(({ kernel }) => !ours.includes(kernel)));
  return ladder(rows, headline(title, best), best, {}, {
    color: ({ kernel }, hue) => ours.includes(kernel) ? pale(hue) : hue,
    note: ({ reason }) => reason,
    subtitle: `${subtitleOf(main)} A pale bar is the course's rung nearest to the step above it.`,
  });
}
