// The files of pictures that go with a run.
import { join } from "node:path";
import { writeOutputFile } from "../../base/output_directory.ts";
import { formatShape } from "../../base/shapes.ts";
import { isSeries } from "../../measure/verify/suites.ts";
import type { Profile, Row } from "../../results/mod.ts";
import { autoSuite, countShapes, groupBy, problems, sweepRows } from "../select.ts";
import { errorFigure, hasSpeedAndError } from "./error.ts";
import type { Figure } from "./figure.ts";
import { heroFigure } from "./ladder.ts";
import { toPng, toSvg } from "./render.ts";
import { rooflineCsv, rooflineFigure, rooflinePoints } from "./roofline.ts";
import { sizeFigure } from "./size.ts";
import { suiteFigure } from "./suite.ts";

export interface RunPlotOptions {
  recorded?: boolean;
  /** With these there is a roofline too. */
  profiles?: readonly Profile[];
}

/** By file name: a figure for a PNG, or the text of a CSV. */
export type PlotFiles = Map<string, Figure | string>;

/** The files that a published run can have. */
export const PUBLISHED_PLOTS: readonly string[] = [
  "hero.png",
  "error.png",
  "sweep.png",
  "auto.png",
  "roofline.png",
  "roofline.csv",
];

const SCALE = 2;
const FEWEST_SHAPES = 3;
const MOST_OTHER_LADDERS = 8;

export function rooflineFiles(rows: readonly Row[], options: RunPlotOptions): PlotFiles {
  const { profiles = [], recorded } = options;
  const points = rooflinePoints(rows, profiles);
  if (!points.length) return new Map();
  return new Map<string, Figure | string>([
    ["roofline.png", rooflineFigure(rows, profiles, { recorded })],
    ["roofline.csv", rooflineCsv(points)],
  ]);
}

/** Those of PUBLISHED_PLOTS that the rows have the data for. */
export function plotFiles(rows: readonly Row[], options: RunPlotOptions = {}): PlotFiles {
  const files: PlotFiles = new Map(), style = { recorded: options.recorded };
  if (!rows.length) return files;
  files.set("hero.png", heroFigure(rows, style));
  if (problems(rows)[0].some(hasSpeedAndError)) files.set("error.png", errorFigure(rows, style));
  if (countShapes(sweepRows(rows)) >= FEWEST_SHAPES) {
    files.set("sweep.png", sizeFigure(rows, style));
  }
  if (countShapes(autoSuite(rows)?.rows ?? []) >= FEWEST_SHAPES) {
    files.set("auto.png", suiteFigure(rows, style));
  }
  return new Map([...files, ...rooflineFiles(rows, options)]);
}

export async function rendered(content: Figure | string): Promise<Uint8Array | string> {
  return typeof content === "string" ? content : await toPng(content, SCALE);
}

export async function writePlotFiles(
  files: PlotFiles,
  dir: string,
  svg = false,
): Promise<string[]> {
  const paths: string[] = [];
  const write = (name: string, data: string | Uint8Array): void => {
    writeOutputFile(join(dir, name), data);
    paths.push(join(dir, name));
  };
  for (const [name, content] of files) {
    write(name, await rendered(content));
    if (svg && typeof content !== "string") {
      write(name.replace(/png$/, "svg"), await toSvg(content));
    }
  }
  return paths;
}

/** Those of {@link plotFiles}, and a ladder for each further shape. */
export function runPlotFiles(rows: readonly Row[], options: RunPlotOptions = {}): PlotFiles {
  const files = plotFiles(rows, options);
  const ladders = problems(rows).filter(([row], index) => !index || !isSeries(row.suite));
  const others = groupBy(ladders, ([row]) => formatShape(row)).slice(1, 1 + MOST_OTHER_LADDERS);
  for (const [group] of others) {
    const figure = heroFigure(group, { recorded: options.recorded });
    files.set(`hero-${formatShape(group[0])}.png`, figure);
  }
  return files;
}
