// A folder of kernels becomes its author's own ladder: results, plots, diffs, a post and a notebook.
import { join } from "node:path";
import { InvalidArgumentError, MachineError } from "../../base/errors.ts";
import type { Files, OutputDirectory } from "../../base/output_directory.ts";
import type { Shape } from "../../base/shapes.ts";
import { rendered } from "../../present/plots/run_plots.ts";
import { formatProfiles, formatResults, PROFILES_FILE, RESULTS_FILE } from "../../results/mod.ts";
import { type BatchOptions, describeMachineFailures, type Item, judgeAll } from "../batch/batch.ts";
import { fileNamesFor, stemOf } from "../batch/folder.ts";
import { changedFrom, patchOf } from "./changes.ts";
import { updateNotebook, updatePost } from "./documents.ts";
import { plotsOf } from "./figures.ts";
import { sectionsOf } from "./sections.ts";
import { asOneRun, rowsOf, splitKernels, type Step, stepsOf } from "./steps.ts";
import { stepsCsv } from "./summary.ts";

export async function climb(
  kernels: readonly Item[],
  out: OutputDirectory,
  shape: Shape,
  options: BatchOptions,
): Promise<Step[]> {
  const attempt = { ...options.attempt, shape, beside: "nearest" as const, careful: true };
  const results = await judgeAll(kernels, out, { ...options, attempt }, asOneRun());
  const machineFailure = describeMachineFailures(results);
  if (machineFailure) throw new MachineError(machineFailure);
  return stepsOf(results.flatMap(splitKernels), shape);
}

function patches(steps: readonly Step[]): [string, string][] {
  const names = fileNamesFor(steps.map(({ name }) => stemOf(name)));
  return steps.flatMap((step, i) => {
    const parent = changedFrom(step);
    return parent ? [[join("diffs", `${names[i]}.diff`), patchOf(parent, step)]] : [];
  });
}

/** Returns the generated files by name, and a warning for each document that is out of date. */
export async function writeLadder(
  steps: readonly Step[],
  out: OutputDirectory,
  title: string,
): Promise<{ files: string[]; warnings: string[] }> {
  const plots = plotsOf(steps, title);
  const profiles = steps.flatMap(({ profile }) => profile ?? []);
  const files: Files = new Map();
  for (const [name, content] of plots) files.set(name, await rendered(content));
  files.set(RESULTS_FILE, formatResults(rowsOf(steps))).set("steps.csv", stepsCsv(steps));
  if (profiles.length) files.set(PROFILES_FILE, formatProfiles(profiles));
  for (const [name, patch] of patches(steps)) files.set(name, patch);
  out.writeFiles(files);

  const sections = sectionsOf(steps, plots, title);
  const updates = [() => updatePost(out, sections, title), () => updateNotebook(out, sections)];
  const warnings = updates.flatMap((update) => {
    try {
      return update();
    } catch (error) {
      if (!(error instanceof InvalidArgumentError)) throw error;
      return `${error.message}. It was left as it is.`;
    }
  });
  return { files: [...files.keys()], warnings };
}
