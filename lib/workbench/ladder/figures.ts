// The plots of an author's own ladder.
import { formatNumber } from "../../base/numbers.ts";
import { sameShape, shapeLabel } from "../../base/shapes.ts";
import { type Bar, barTable } from "../../present/plots/bar_table.ts";
import { compose, type Figure, hover, PALETTE } from "../../present/plots/figure.ts";
import { ownLadderFigure } from "../../present/plots/ladder.ts";
import { type PlotFiles, rooflineFiles } from "../../present/plots/run_plots.ts";
import { displayName, isBaseline, type RatedRow } from "../../present/select.ts";
import { isTimed } from "../../results/mod.ts";
import { verdictWords } from "../batch/verdict.ts";
import { QUANTITIES } from "../explain/quantities.ts";
import { isAnyTimed, type Step } from "./steps.ts";

export const [HERO, ROOFLINE] = ["hero.png", "roofline.png"];

/** The limit comes first, since a long label is cut at its end. */
const getLabel = ({ name, right }: Step) =>
  right?.level === "squares" ? `squares only: ${name}` : name;

/** Each step, then its nearest rung unless that has been shown, and at the end cuBLAS. */
function timesFigure(steps: readonly Step[], title: string): Figure {
  const own = steps.map(({ row }) => row);
  const main = own.filter(isTimed)
    .map((row, _, all) => ({ row, peers: all.filter((other) => sameShape(row, other)).length }))
    .reduce((most, next) => next.peers > most.peers ? next : most).row;
  const ours = new Map<string, RatedRow>();
  const rows = steps.flatMap((step) => {
    const { row, beside } = step;
    const unseen = beside.filter((each) => sameShape(each, main) && !ours.has(each.kernel));
    for (const each of unseen) ours.set(each.kernel, each);
    const standsIn = isTimed(row) && !sameShape(row, main);
    const kernel = standsIn ? `${shapeLabel(row)}: ${getLabel(step)}` : getLabel(step);
    return [{ ...row, kernel }, ...unseen.filter(({ kernel }) => !isBaseline(kernel))];
  });
  const baselines = [...ours.values()].filter(({ kernel }) => isBaseline(kernel));
  return ownLadderFigure([...rows, ...baselines], main, [...ours.keys()], title);
}

const COUNTED_COLUMNS = [
  { title: "global", width: 60, quantity: QUANTITIES.fmasPerGlobalFloat },
  { title: "shared", width: 60, quantity: QUANTITIES.fmasPerSharedFloat },
  { title: "sectors a load", width: 100, quantity: QUANTITIES.sectorsPerLoad },
];

/** With no times, the bars are of reuse, which is what the steps of a tutorial buy. */
function countsFigure(steps: readonly Step[], title: string): Figure {
  const bars = steps.map((step): Bar => {
    const { name, judged, right, nearest = "" } = step;
    const bar = { label: displayName(getLabel(step)), color: PALETTE[0] };
    if (!right?.counts) {
      const note = right ? "correct, but not counted" : verdictWords(judged);
      return { ...bar, value: undefined, note, cells: [], hover: hover(name, note) };
    }
    const values = COUNTED_COLUMNS.map(({ quantity }) => quantity.of(right.counts!));
    const cells = [...values.map((value) => formatNumber(value)), nearest];
    return { ...bar, value: values[0] || 0, cells, hover: hover(name) };
  });
  const panel = {
    heading: "Multiply-adds for each float loaded",
    axisTitle: "Multiply-adds for each float from global memory",
    bars,
  };
  return compose({
    title,
    subtitle: "Counted on the CPU emulator, and not timed: these bars are not speeds.",
    ...barTable([panel], [...COUNTED_COLUMNS, { title: "nearest rung", width: 130 }]),
  }, {});
}

/** The hero plot, and a roofline if ncu has counted the bytes. */
export function plotsOf(steps: readonly Step[], title: string): PlotFiles {
  const hero = isAnyTimed(steps) ? timesFigure(steps, title) : countsFigure(steps, title);
  // A roofline divides no row by another, so steps of several runs can share it.
  const rows = steps.map(({ row }) => ({ ...row, run: "" }));
  const profiles = steps.flatMap(({ profile }) => profile ?? []);
  return new Map([[HERO, hero], ...rooflineFiles(rows, { profiles })]);
}
