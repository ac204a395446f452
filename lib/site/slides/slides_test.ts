import assert from "node:assert/strict";
import * as fc from "fast-check";
import { select, selectAll } from "hast-util-select";
import { toString } from "hast-util-to-string";
import * as course from "../../../tests/fixtures/course.ts";
import { Sandbox } from "../../../tests/fixtures/sandbox.ts";
import { rootOf, wordsOf } from "../page/tree.ts";
import { slidesOf } from "./slides.ts";

const { drawing, editionOf, exercise, fold, prose, repeated, sentences, shows, table } = course;

/** The slides after the title's. */
function deck(...cells) {
  using box = new Sandbox();
  const files = {
    "notebooks/v0.ipynb": [prose("# v0\n\nOpening."), ...cells],
    "kernels/v0.cu": "",
  };
  return rootOf(slidesOf(editionOf(box, files).course[0]).slice(1));
}

const words = (selector, tree) => selectAll(selector, tree).map(wordsOf);
const lines = (tree) => selectAll(".sheet pre", tree).flatMap((pre) => toString(pre).split("\n"));
const code = (count, language = "cpp", start = "") =>
  `~~~${language}\n${repeated(count, (i) => `${start}line${i};`)}\n~~~`;

Deno.test("a slide has a paragraph's gist, and its notes have all of it and the next topic", () => {
  const long = sentences(30);
  const [first] = deck(prose(`## Idea\n\n${long}\n\n## Proof\n\n${long}`)).children;
  const points = words(".sheet :is(p, li)", first);
  assert.ok(points.length > 2 && points.length < 15 && long.startsWith(points.join(" ")));
  assert.deepEqual(words(".notes p", first), [long, "Next: Proof"]);
});

Deno.test("a long table is divided, with its heading, its header and notes on every slide", () => {
  const slides = deck(prose("## Speeds"), shows(table(50, 2, "1"), "It is fast."));
  assert.ok(slides.children.length > 2);
  assert.equal(selectAll(".sheet tbody tr", slides).length, 50);
  for (const slide of slides.children) {
    assert.deepEqual(words("h2, th, .notes", slide), [
      "Speeds",
      "Heading",
      "Heading",
      "It is fast.",
    ]);
  }
});

Deno.test("hints and what follows a question wait for a key press", () => {
  const slides = deck(
    prose(`## Predict\n\nHow many?\n\n${fold("Hint", "Count.")}`),
    exercise("await predict(NaN);", "No prediction yet."),
    shows("There are 32."),
  );
  assert.deepEqual(words(".fragment", slides), ["HintCount.", "There are 32."]);
  assert.deepEqual(lines(slides), ["await predict(NaN);"]);
});

Deno.test("picked lines are shown, a long file is excerpted, and a long diff is appended", () => {
  assert.equal(lines(deck(shows(`**kernels/v0.cu, lines 1 to 90**\n\n${code(90)}`))).length, 90);

  const file = deck(shows(`**kernels/v0.cu**\n\n${code(200)}`));
  assert.equal(lines(file).length, 16);
  assert.ok(select("a[href='/kernels/v0.cu']", file));

  const diff = deck(shows(`**From a to b**\n\n${code(100, "diff", "+")}`));
  assert.equal(lines(diff).length, 16 + 100);
  assert.equal(wordsOf(select(select("a", diff).properties.href, diff)), "Appendix");
});

Deno.test("whatever a lesson shows, each exhibit is there once and no sentence is stray", () => {
  const between = (min, max) => fc.integer({ min, max });
  const exhibit = fc.oneof(
    between(1, 40).map((rows) => ({ rows, cell: shows(table(rows, 3, "1")) })),
    between(1, 60).map((listed) => ({ listed, cell: shows(code(listed)) })),
    fc.tuple(between(200, 1000), between(60, 800))
      .map((size) => ({ pictures: 1, cell: shows(drawing(...size, "A picture")) })),
  );
  const step = fc.tuple(fc.boolean(), between(0, 6), exhibit, between(0, 3));
  fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 5 }), (steps) => {
      const slides = deck(...steps.flatMap(([isNew, before, { cell }, after]) => [
        prose(`${isNew ? "## Topic" : ""}\n\n${sentences(before)}`),
        cell,
        shows(sentences(after)),
      ]));
      const total = (key) => steps.reduce((sum, [, , shown]) => sum + (shown[key] ?? 0), 0);
      assert.deepEqual(
        [selectAll("tbody tr", slides), lines(slides), selectAll("img:not([style])", slides)]
          .map(({ length }) => length),
        ["rows", "listed", "pictures"].map(total),
      );
      const bare = words(".sheet:not(:has(table, pre, img))", slides);
      assert.deepEqual(bare.filter(({ length }) => length < 100), []);
    }),
    { numRuns: 60, seed: 1 },
  );
});
