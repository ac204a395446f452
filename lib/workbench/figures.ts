// The workbench's two plots: a kernel on the ladder, and a sweep as a heat map.
import { shapeLabel } from "../base/shapes.ts";
import { type Figure, heatmapFigure, ladderFigure, toPng } from "../present/plots/mod.ts";
import { loadPublished, type Row } from "../results/mod.ts";
import { type Attempt, ladderUpTo, YOUR_KERNEL } from "./attempt.ts";
import { combinations, type Sweep } from "./tune/sweep.ts";
import type { Tuning } from "./tune/tune.ts";

/** Loading Plotly takes a second, which can pass while the compiler works. */
export function preparePlots(): void {
  toPng({ data: [{ type: "bar", x: [1] }], layout: { width: 200, height: 200 } }).catch(() => {}); // the real plot will say
}

/** The published ladder up to the imitated rung, and after it the user's kernel with no time. */
export function recordedLadder({ source }: Attempt, published: readonly Row[]): Row[] {
  const baselines = source.gate === "fp32" ? ["cublas"] : ["cublas", "cublas_tf32"];
  const kernels = [...ladderUpTo(source.imitates), ...baselines];
  const rows = published.filter(({ suite, kernel }) =>
    suite === "default" && kernels.includes(kernel)
  );
  if (rows.length === 0) return [];
  const { run, date, label, gpu, computeCapability, driver, cuda, cublas, commit } = rows[0];
  const { sources, l2Flush, m, n, k, suite, inputs } = rows[0];
  return [...rows, {
    ...{ run, date, label, gpu, computeCapability, driver, cuda, cublas, commit, sources, l2Flush },
    ...{ m, n, k, suite, inputs, chose: "", tuning: "", throttle: "" },
    kernel: YOUR_KERNEL,
    parent: source.imitates ?? "",
    class: source.gate === "fp32" ? "fp32" : "reduced",
    status: "unsupported",
    reason: "not timed: correct on the CPU",
  }];
}

export interface Placing {
  rows: Row[];
  /** The other rows were measured on another machine. */
  recorded: boolean;
  figure: Figure;
}

/** Where a correct kernel stands, if there is a ladder to stand on. */
export function placing(
  attempt: Attempt,
  published: () => Row[] = loadPublished,
): Placing | undefined {
  if (attempt.status !== "correct") return undefined;
  const recorded = !attempt.gpu;
  const rows = recorded ? recordedLadder(attempt, published()) : attempt.rows;
  if (rows.length === 0) return undefined;
  const { fileName, givenName = fileName, imitates } = attempt.source;
  const title = `${givenName} on the ladder${imitates ? `, beside ${imitates}` : ""}`;
  return { rows, recorded, figure: ladderFigure(rows, YOUR_KERNEL, { title, recorded }) };
}

/** Every candidate has a cell: the first parameters go down the side and the rest across. */
export function tuningFigure({ rung, shape, gpu, sweep, candidates, winner }: Tuning): Figure {
  const parameters = [...sweep];
  const split = Math.ceil(parameters.length / 2);
  const [y, x] = [parameters.slice(0, split), parameters.slice(split)].map((part) => ({
    name: part.map(([name]) => name).join(", "),
    values: combinations(new Map(part) as Sweep).map((text) =>
      text.match(/(?<==)\d+/g)?.join(", ") ?? ""
    ),
  }));
  const width = x.values.length;
  const cells = y.values.map((_, row) => candidates.slice(row * width, (row + 1) * width));
  const best = candidates.findIndex(({ settings }) => settings === winner?.settings);
  return heatmapFigure({
    title: `Tuning ${rung}`,
    subtitle: `${shapeLabel(shape)}, ${gpu}.`,
    x,
    y,
    z: cells.map((row) => row.map(({ gflops }) => gflops ?? null)),
    unit: "GFLOP/s",
    notes: cells.map((row) => row.map(({ reason }) => reason ?? "")),
    best: best < 0 ? undefined : { x: best % width, y: Math.floor(best / width) },
  });
}
