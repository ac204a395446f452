/** The exercises as a reader finds them in the notebooks. */
import assert from "node:assert/strict";
import { notebookPath } from "../../../lib/base/paths.ts";
import { starterNames } from "../../../lib/workbench/starters.ts";
import { readNotebook, textOf } from "../../../lib/present/ipynb.ts";

export const CORE_PATH: string[] = ["cuda_primer", ...starterNames()];

export interface Exercise {
  /** A puzzle's or a rung's. */
  name: string;
  page: string;
  /** The cell, and the CUDA between its backticks. */
  cell: string;
  source: string;
  /** The Markdown under the cell, and from its last fold the code for each TODO. */
  hints: string;
  missing: string[];
}

export const cellsOf = (page: string): string[] =>
  readNotebook(notebookPath(page)).cells.map(({ source }) => textOf(source));

const JUDGED = /^await (?:puzzle\("(\w+)", |lesson\.judge\()cuda`([^`]*)`\);$/;

export const EXERCISES: Exercise[] = CORE_PATH.flatMap((page) =>
  cellsOf(page).flatMap((cell, i, cells) => {
    const [, name = page, source] = JUDGED.exec(cell) ?? [];
    if (!source) return [];
    const hints = cells[i + 1];
    const listing = /The missing lines[^]*?```c\+\+\n([^]*?)```/.exec(hints)?.[1] ?? "";
    const missing = listing.split(/^\/\/ .*\n/m).slice(1).map((lines) => lines.trim());
    return [{ name, page, cell, source, hints, missing }];
  })
);

export const exerciseNamed = (name: string): Exercise =>
  EXERCISES.find((each) => each.name === name)!;

/** The exercise with code typed under each TODO, which stays. By default, the page's own lines. */
export function typed(name: string, ...gaps: (string | undefined)[]): string {
  const { source, missing } = exerciseNamed(name);
  assert.ok(gaps.length <= missing.length, `${name} has only ${missing.length} gaps`);
  const code = missing.map((lines, i) => gaps[i] ?? lines);
  return source.replace(/\/\/ TODO: .*\n/g, (todo) => `${todo}${code.shift()}\n`);
}
