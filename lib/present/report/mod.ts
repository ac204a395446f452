/** Keeps the figures in the README and the docs, and the pictures in results/, true to results/. */
import { Buffer } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InvalidArgumentError } from "../../base/errors.ts";
import { type Changes, replaceTogether } from "../../base/files.ts";
import { invocation } from "../../base/names.ts";
import { ROOT } from "../../base/paths.ts";
import { loadPublished, readProfiles } from "../../results/mod.ts";
import { type ProgramRow, readPrograms } from "../../results/programs.ts";
import type { StoredRun } from "../../results/stored.ts";
import { plain } from "../markdown.ts";
import { fingerprint } from "../plots/render.ts";
import { type PlotFiles, plotFiles, PUBLISHED_PLOTS, rendered } from "../plots/run_plots.ts";
import { markers, withBlock } from "./blocks.ts";
import { NOT_MEASURED } from "./cells.ts";
import * as calls from "./calls.ts";
import * as dropin from "./dropin.ts";
import * as readme from "./readme.ts";
import * as results from "./results_page.ts";

interface Published extends StoredRun {
  programs: ProgramRow[];
  plots: PlotFiles;
}

type Block = (run: Published) => string;

const picture = (name: string): Block => ({ plots }) => {
  const figure = plots.get(name);
  return typeof figure === "object" ? `![${plain(figure.alt)}](../results/${name})` : NOT_MEASURED;
};

/** The blocks of each page, by the name in their markers. */
const PAGES: Record<string, Record<string, Block>> = {
  "README.md": {
    headline: ({ rows }) => readme.headline(rows),
    programs: ({ programs }) => dropin.speeds(programs),
    groups: ({ rows }) => calls.groups(rows),
    sustained: ({ rows }) => calls.sustained(rows),
    ladder: ({ rows }) => readme.ladder(rows),
    ncu: ({ profiles }) => readme.ncu(profiles),
    gpus: ({ rows }) => readme.gpus(rows),
  },
  "docs/accelerate.md": { errors: ({ programs }) => dropin.errors(programs) },
  "docs/results.md": {
    "conditions": ({ rows }) => results.conditions(rows),
    "error-plot": picture("error.png"),
    "large": ({ rows }) => results.shapes(rows, "large"),
    "named": ({ rows }) => results.shapes(rows, "named"),
    "sweep-plot": picture("sweep.png"),
    "auto": ({ rows }) => results.auto(rows),
    "auto-plot": picture("auto.png"),
    "host-time": ({ rows }) => calls.hostTime(rows),
    "calls": ({ rows }) => calls.everyCall(rows),
    "streamk": ({ rows }) => results.shapes(rows, "streamk"),
    "families": ({ rows }) => results.families(rows),
    "hard": ({ rows }) => results.hard(rows),
    "ceilings": ({ rows }) => results.ceilings(rows),
    "roofline-plot": picture("roofline.png"),
    "clocks": ({ rows }) => results.clocks(rows),
  },
};

function withPlots({ rows, profiles }: StoredRun, programs: ProgramRow[]): Published {
  return { rows, profiles, programs, plots: plotFiles(rows, { profiles }) };
}

function load(root: string): StoredRun {
  const dir = join(root, "results");
  return { rows: loadPublished(dir), profiles: readProfiles(dir) };
}

const programsIn = (root: string) => readPrograms(join(root, "results"));

interface Page {
  path: string;
  fresh: string;
  /** Problems that regenerating cannot mend. */
  broken: string[];
  stale: string[];
}

function regenerate(root: string, run: Published): Page[] {
  return Object.entries(PAGES).map(([name, blocks]) => {
    const path = join(root, name);
    if (!existsSync(path)) return { path, fresh: "", broken: [`${name} is missing`], stale: [] };
    const page: Page = {
      path,
      fresh: readFileSync(path, "utf8").replaceAll("\r\n", "\n"),
      broken: [],
      stale: [],
    };
    for (const [block, write] of Object.entries(blocks)) {
      const next = withBlock(
        page.fresh,
        block,
        run.rows.length ? write(run) : "No run is published.",
      );
      if (next === undefined) {
        page.broken.push(`${name} needs one pair of ${markers(block).join(" and ")}`);
      } else if (next !== page.fresh) page.stale.push(`the "${block}" block of ${name}`);
      page.fresh = next ?? page.fresh;
    }
    return page;
  });
}

function stalePlots(root: string, { plots }: Published): string[] {
  return PUBLISHED_PLOTS.filter((name) => {
    const path = join(root, "results", name), wanted = plots.get(name);
    if (wanted === undefined || !existsSync(path)) return wanted !== undefined || existsSync(path);
    const found = readFileSync(path);
    return !(typeof wanted === "string"
      ? found.equals(Buffer.from(wanted))
      : found.includes(fingerprint(wanted)));
  });
}

/** What must change under `root` to describe `stored`. It throws if a page lacks a marker. */
export async function reportChanges(
  root: string,
  stored: StoredRun,
  programs: ProgramRow[] = programsIn(root),
): Promise<Changes> {
  const run = withPlots(stored, programs), pages = regenerate(root, run);
  const [problem] = pages.flatMap((page) => page.broken);
  if (problem) throw new InvalidArgumentError(problem);
  const changes: Changes = new Map();
  for (const name of run.rows.length ? stalePlots(root, run) : []) {
    const plot = run.plots.get(name);
    changes.set(join(root, "results", name), plot ? await rendered(plot) : null);
  }
  for (const { path, fresh, stale } of pages) if (stale.length) changes.set(path, fresh);
  return changes;
}

/** Rewrites what is out of date, all of it or none. */
export async function writeReport(root: string = ROOT): Promise<void> {
  replaceTogether(await reportChanges(root, load(root)));
}

/** A line for each thing that disagrees with the data in results/. It draws and writes nothing. */
export function checkReport(root: string = ROOT): string[] {
  const run = withPlots(load(root), programsIn(root)), pages = regenerate(root, run);
  const remedy = `run \`${invocation("export")} --only readme\``;
  return [
    ...pages.flatMap((page) => page.broken),
    ...[
      ...pages.flatMap((page) => page.stale),
      ...stalePlots(root, run).map((name) => `results/${name}`),
    ]
      .map((what) => `${what} disagrees with the data in results/: ${remedy}`),
  ];
}
