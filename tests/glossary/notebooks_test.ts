// What the glossary and the lessons owe each other. Nothing is executed.
import assert from "node:assert/strict";
import { notebookPath } from "../../lib/base/paths.ts";
import { rungNames } from "../../lib/native/rungs.ts";
import { readNotebook, textOf } from "../../lib/present/ipynb.ts";
import { notebookNames } from "../../lib/site/jupyter/names.ts";
import { entriesOf, firstUses, glossaryCells, proseOf } from "./terms.ts";

const glossary = glossaryCells(), entries = entriesOf(glossary);
const pages = notebookNames().filter((name) => name !== "glossary");
const cellsOf = (name) => readNotebook(notebookPath(name)).cells;

Deno.test("every page links each term of the glossary where it first uses it", () => {
  const missing = pages.flatMap((name) => {
    const uses = firstUses(cellsOf(name), entries);
    assert.ok(uses.length > 0, name);
    return uses.filter(({ href, wanted }) => href !== wanted)
      .map(({ words, cell, wanted }) => `${name}, cell ${cell + 1}: write [${words}](${wanted})`);
  });
  assert.deepEqual(missing, []);
});

Deno.test("every link into the glossary spells a heading as JupyterLab does", () => {
  const links = pages.flatMap(cellsOf)
    .flatMap((cell) => proseOf(cell).match(/glossary\.ipynb#[^)]*/g) ?? []);
  assert.deepEqual(links.filter((link) => !entries.some(({ href }) => href === link)), []);
});

Deno.test("the glossary's index has every entry, in alphabetical order", () => {
  const index = [...proseOf(glossary[0]).matchAll(/\]\((#[^)]+)\)/g)];
  assert.deepEqual(
    index.map(([, anchor]) => `glossary.ipynb${anchor}`),
    entries.toSorted((a, b) => a.heading.localeCompare(b.heading, "en")).map(({ href }) => href),
  );
});

Deno.test("no term has two entries", () => {
  const terms = entries.flatMap(({ terms }) => terms.map((term) => term.toLowerCase()));
  assert.deepEqual(terms.filter((term, i) => terms.indexOf(term) !== i), []);
});

Deno.test("every entry shows a picture or a figure, and no figure is missing", () => {
  for (const { heading, cell } of entries) {
    const shown = (glossary[cell + 1].outputs ?? []).map(({ data = {} }) => data);
    const words = shown.map((data) => textOf(data["text/markdown"])).join(" ");
    const drawn = shown.some((data) => Object.keys(data).some((type) => /^image|html/.test(type)));
    assert.ok(drawn || /\d/.test(words), heading);
    assert.doesNotMatch(words, /NaN|(?<!\w)–|nothing to show/, heading);
  }
});

Deno.test("every rung's lesson charts its limits", () => {
  const charts = (cell) => /^await lesson\.limits\(/m.test(textOf(cell.source));
  assert.deepEqual(rungNames().filter((rung) => !cellsOf(rung).some(charts)), []);
});
