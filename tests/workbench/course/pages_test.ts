// The core path's pages hand out the starters, and their last hints are the solutions.
import assert from "node:assert/strict";
import { withoutComments } from "../../../lib/native/rungs.ts";
import { PUZZLES } from "../../../lib/workbench/primer/puzzles.ts";
import {
  puzzleSolution,
  puzzleStarter,
  solution,
  starter,
  starterNames,
} from "../../../lib/workbench/starters.ts";
import { cellsOf, CORE_PATH, EXERCISES, typed } from "./pages.ts";

const codeOf = (source) => withoutComments(source).replace(/\s+/g, " ").trim();

Deno.test("every puzzle and every starter is on a page", () => {
  assert.deepEqual(EXERCISES.map(({ name }) => name), [...Object.keys(PUZZLES), ...starterNames()]);
});

for (const { name, source, hints } of EXERCISES) {
  Deno.test(`${name} is handed out unsolved, and its hints lead one by one to the solution`, () => {
    const [handedOut, solved] = name in PUZZLES
      ? [puzzleStarter, puzzleSolution]
      : [starter, solution];
    assert.equal(source.trim(), handedOut(name).trim());
    assert.equal(codeOf(typed(name)), codeOf(solved(name)));
    assert.match(hints.match(/<\/?details>/g).join(""), /^(<details>){3,}(<\/details>)+$/);
  });
}

Deno.test("each core lesson has the reader predict and write, and then shows what changed", () => {
  for (const [i, rung] of starterNames().entries()) {
    const calls = cellsOf(rung).join("\n").match(
      /(?<=^await lesson\.)(predict|judge|diff|explain)\b/gm,
    );
    assert.deepEqual(calls, ["predict", "judge", ...i ? ["diff"] : [], "explain"], rung);
  }
});

Deno.test("the introduction lists the core path with its minutes, and each page leads to the next", () => {
  const listed = cellsOf("introduction").join("\n").matchAll(
    /^\| \[.*?\]\((\w+)\.ipynb\).*\| +\d+ \|$/gm,
  );
  assert.deepEqual([...listed].map(([, page]) => page), CORE_PATH);
  for (const [i, page] of CORE_PATH.slice(0, -1).entries()) {
    const next = /Next\s+on\s+the\s+core\s+path:\s+\[[^\]]*\]\((\w+)\.ipynb\)/.exec(
      cellsOf(page).at(-1),
    );
    assert.equal(next?.[1], CORE_PATH[i + 1], page);
  }
});
