// Answers as learners give them: right ones that are not ours, and the usual mistakes.
import assert from "node:assert/strict";
import { openLesson, puzzle } from "../../../lib/notebook/mod.ts";
import { PUZZLES } from "../../../lib/workbench/primer/puzzles.ts";
import { FULL } from "../../support/full.ts";
import { MISTAKES, OTHER_WAYS } from "./answers.ts";
import { exerciseNamed } from "./pages.ts";

/** What the exercise's cell shows, as the reader sees it. */
async function verdict(name, source) {
  const shown = [];
  Deno.jupyter = { display: (bundle) => shown.push(bundle["text/markdown"] ?? ""), broadcast() {} };
  const lesson = name in PUZZLES ? undefined : await openLesson(name);
  shown.length = 0;
  await (lesson ? lesson.judge(source) : puzzle(name, source));
  return shown.join("\n").replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
}

const ACCEPTED = /^\*\*(Correct|Solved)\.\*\*$/m;

for (const [how, { name, source, slow }] of Object.entries(OTHER_WAYS)) {
  Deno.test(`${name} is solved by ${how}`, { ignore: slow && !FULL }, async () => {
    assert.match(await verdict(name, source), ACCEPTED);
  });
}

for (const [how, [{ name, source, slow }, cause]] of Object.entries(MISTAKES)) {
  Deno.test(`${name} is not solved by ${how}`, { ignore: slow && !FULL }, async () => {
    const said = await verdict(name, source);
    assert.doesNotMatch(said, ACCEPTED);
    assert.match(said, cause);
  });
}

// An untouched starter is not even compiled. lib/workbench/starters_test.ts runs the rungs'.
for (const name of Object.keys(PUZZLES)) {
  Deno.test(
    `${name} is not solved by a comment`,
    { ignore: name !== "tiles" && !FULL },
    async () => {
      const said = await verdict(name, `${exerciseNamed(name).source}// Done.`);
      assert.match(said, /^\*\*Wrong[^]*still say TODO/);
    },
  );
}
