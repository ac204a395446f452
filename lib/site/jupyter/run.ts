/** Executes several notebooks side by side and saves the results. */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { digest } from "../../base/digest.ts";
import { writeOutputFile } from "../../base/output_directory.ts";
import { notebookPath } from "../../base/paths.ts";
import { execute } from "./execute.ts";
import { formatNotebook } from "../../present/ipynb.ts";
import { notebookNames } from "./names.ts";

/** For all the notebooks together, outputs included. */
export const MOST_BYTES = 15_000_000;

export interface RunOptions {
  /** Gets each executed notebook, whether it failed or not. */
  out: string;
  /** Also replace each notebook that succeeded. */
  write: boolean;
  jobs: number;
  env: Record<string, string>;
  report: (outcome: Outcome) => void;
}

export interface Outcome {
  name: string;
  problems: string[];
  seconds: number;
  bytes: number;
}

async function runOne(name: string, options: RunOptions): Promise<Outcome> {
  const start = performance.now();
  const originalDigest = digest(readFileSync(notebookPath(name)));
  const { notebook, problems } = await execute(notebookPath(name), options.env);
  const text = notebook ? formatNotebook(notebook) : "";
  if (notebook) writeOutputFile(join(options.out, `${name}.ipynb`), text);
  if (options.write && problems.length === 0) {
    writeOutputFile(notebookPath(name), text, originalDigest);
  }
  const seconds = (performance.now() - start) / 1000;
  return { name, problems, seconds, bytes: new TextEncoder().encode(text).length };
}

export function runNotebooks(names: string[], options: RunOptions): Promise<Outcome[]> {
  return pLimit(options.jobs).map(names, async (name) => {
    const outcome = await runOne(name, options);
    options.report(outcome);
    return outcome;
  });
}

/** The size of everything in notebooks/. */
export function storedBytes(): number {
  return notebookNames().reduce((sum, name) => sum + statSync(notebookPath(name)).size, 0);
}
