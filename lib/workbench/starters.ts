// The exercises: the spine's rungs as bare kernels, and the primer's puzzles. In each file of
// kernels/starters/, the lines between `// TODO: …` and `// END TODO` are those that the learner
// writes.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { oneOf } from "../base/names.ts";
import { todosIn } from "../emulate/source.ts";
import { KERNELS_DIR, kernelsIn } from "../native/rungs.ts";

const STARTERS_DIR = join(KERNELS_DIR, "starters");
const PUZZLES_DIR = join(STARTERS_DIR, "primer");
const GAP = /\/\/ TODO: (.*\n)([^]*?) *\/\/ END TODO\n/g;

export function starterNames(): string[] {
  return kernelsIn(STARTERS_DIR);
}

function marked(kind: string, name: string, folder: string): string {
  return readFileSync(join(folder, `${oneOf(kind, name, kernelsIn(folder))}.cu`), "utf8");
}

const withGaps = (text: string) => text.replace(GAP, "// TODO: $1");
const filledIn = (text: string) => text.replace(GAP, "// $1$2");

export function starter(rung: string): string {
  return withGaps(marked("starter", rung, STARTERS_DIR));
}

/** The starter with its missing lines written. */
export function solution(rung: string): string {
  return filledIn(marked("starter", rung, STARTERS_DIR));
}

export function puzzleStarter(name: string): string {
  return withGaps(marked("puzzle", name, PUZZLES_DIR));
}

export function puzzleSolution(name: string): string {
  return filledIn(marked("puzzle", name, PUZZLES_DIR));
}

/** Enough of what follows a TODO to tell that nothing was put there. */
const LINES_COMPARED = 3;

/** Each TODO, with the code that follows it as far as the next. */
function gapsIn(text: string): { line: number; todo: string; after: string }[] {
  const [lines, todos] = [text.split("\n").map((line) => line.trim()), todosIn(text)];
  const code = lines.map((line) => line.replace(/\s*\/\/.*/, ""));
  return todos.map((line, i) => ({
    line,
    todo: lines[line - 1],
    after: code.slice(line, todos[i + 1]).filter(Boolean).slice(0, LINES_COMPARED).join("\n"),
  }));
}

/** The lines of its TODOs, less those of `handedOut` that now have code under them. */
export function openTodos(text: string, handedOut: string): number[] {
  const given = gapsIn(handedOut);
  return gapsIn(text)
    .filter(({ todo, after }) => !given.some((gap) => gap.todo === todo && gap.after !== after))
    .map(({ line }) => line);
}

/**
 * For each gap of the rung's starter: `text` with the solution's lines from that TODO to the next.
 * There are none unless `text` has kept every TODO's comment.
 */
export function withEachGapSolved(text: string, rung: string): { line: number; text: string }[] {
  const notes = [...marked("starter", rung, STARTERS_DIR).matchAll(GAP)].map((gap) =>
    gap[1].trim()
  );
  const [yours, ours] = [text, solution(rung)].map((source) => {
    const lines = source.split("\n");
    return { lines, cuts: notes.map((note) => lines.findIndex((line) => line.includes(note))) };
  });
  if (!yours.cuts.every((cut, i) => cut > (yours.cuts[i - 1] ?? -1))) return [];
  return yours.cuts.map((cut, i) => ({
    line: cut + 1,
    text: [
      ...yours.lines.slice(0, cut),
      ...ours.lines.slice(ours.cuts[i], ours.cuts[i + 1]),
      ...yours.lines.slice(yours.cuts[i + 1] ?? Infinity),
    ].join("\n"),
  }));
}
