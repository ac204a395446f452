// A second run brings the post and the notebook up to date, and never costs their author a word.
import assert from "node:assert/strict";
import { readFileSync, rmSync, statSync } from "node:fs";
import { Sandbox } from "../../../tests/fixtures/sandbox.ts";
import { OutputDirectory } from "../../base/output_directory.ts";
import { formatNotebook, readNotebook, textOf } from "../../present/ipynb.ts";
import { updateNotebook, updatePost } from "./documents.ts";
import { stepOpening } from "./sections.ts";

/** `bodies` has the generated text of each step, by its file's name. */
const sections = (bodies) => [
  { id: "overview", opening: "# Title", body: "| a |\n| :-- |\n| 1 |" },
  ...Object.entries(bodies).map(([name, body]) => ({ ...stepOpening(name), body })),
  { id: "method", opening: "## Method", body: "The method." },
];

function author(box) {
  const read = () => readFileSync(box.path("post.md"), "utf8");
  return {
    read,
    edit(from, to) {
      assert.notEqual(read().replace(from, to), read());
      box.write("post.md", read().replace(from, to));
    },
    run: (bodies) =>
      updatePost(new OutputDirectory("ladder", box.dir), sections(bodies), 'A "title"'),
  };
}

const headings = (text) => text.match(/^#+ .*/gm);

Deno.test("a run that changes nothing leaves the post as it is", () => {
  using box = new Sandbox();
  const post = author(box);
  post.run({ a: "A1", b: "B1" });
  assert.match(post.read(), /^---\ntitle: "A \\"title\\""\n---\n\n# Title\n/);
  const { ino } = statSync(box.path("post.md"));
  assert.deepEqual(post.run({ a: "A1", b: "B1" }), []);
  assert.equal(statSync(box.path("post.md")).ino, ino);
});

Deno.test("figures change around the author's text, which keeps every byte", () => {
  using box = new Sandbox();
  const post = author(box);
  post.run({ a: "A1", b: "B1" });
  post.edit(/## a\n\n.*/, "## My own heading\n\nMine, with $$& and é.  \n\n\n```\n## code\n```");
  post.edit(/$/, "The end");
  const before = post.read();
  assert.deepEqual(post.run({ a: "A2 $& $1", b: "B1" }), []);
  const unsealed = (text) => text.replace(/ \w+ -->/g, "");
  assert.equal(unsealed(post.read()), unsealed(before).replace("A1", () => "A2 $& $1"));
});

Deno.test("edited generated text is kept, with a warning once it is out of date", () => {
  using box = new Sandbox();
  const post = author(box);
  post.run({ a: "A1" });
  post.edit("A1", "A1!");
  assert.deepEqual(post.run({ a: "A1" }), []);
  assert.match(post.run({ a: "A2" }).join(), /you have edited the generated text/);
  assert.match(post.read(), /^A1!$/m);
  post.edit("A1!", "");
  assert.deepEqual(post.run({ a: "A2" }), []);
  assert.match(post.read(), /^A2$/m);
});

Deno.test("a formatter, a byte-order mark and CRLF are no edits", () => {
  using box = new Sandbox();
  const post = author(box);
  post.run({ a: "A1\nA1" });
  post.edit("| :-- |", "| :------ |");
  box.write("post.md", `\uFEFF${post.read().replaceAll("\n", "\r\n")}`);
  assert.deepEqual(post.run({ a: "A2", b: "B1" }), []);
  assert.deepEqual(headings(post.read()), ["# Title", "## a", "## b", "## Method"]);
  assert.doesNotMatch(post.read(), /A1/);
});

Deno.test("a new step goes in its place, after what the author wrote of the last", () => {
  using box = new Sandbox();
  const post = author(box);
  post.run({ a: "A1", c: "C1" });
  post.edit("## c", "More on a.\n\n```sh\n## not a heading\n```\n## c");
  post.run({ a: "A1", b: "B1", c: "C1", d: "D1" });
  assert.match(
    post.read(),
    /A1[^]*More on a\.\n\n```sh\n## not a heading\n```\n+## b\n[^]*B1[^]*C1[^]*D1[^]*## Method/,
  );
});

Deno.test("a step whose file has gone is dropped, unless the author has written in it", () => {
  using box = new Sandbox();
  const post = author(box);
  post.run({ a: "A1", b: "B1", c: "C1", d: "D1" });
  post.edit("## b", "## b, renamed");
  post.edit("## d", "Under c.\n\n## d");
  post.run({ d: "D1" });
  assert.deepEqual(headings(post.read()), [
    "# Title",
    "## b, renamed",
    "## c",
    "## d",
    "## Method",
  ]);
  assert.doesNotMatch(post.read(), /[ABC]1/);
  post.run({ a: "A1", b: "B2", d: "D1" });
  assert.match(post.read(), /## a\n[^]*A1[^]*## b, renamed[^]*B2[^]*Under c/);
});

Deno.test("a section that the author deleted stays deleted, until the post is", () => {
  using box = new Sandbox();
  const post = author(box);
  post.run({ a: "A1" });
  post.edit(/## Method[^]*/, "");
  post.run({ a: "A2" });
  assert.deepEqual(headings(post.read()), ["# Title", "## a"]);
  rmSync(box.path("post.md"));
  post.run({ a: "A2" });
  assert.deepEqual(headings(post.read()), ["# Title", "## a", "## Method"]);
});

Deno.test("with one comment deleted, no text up to the next section's is taken for ours", () => {
  using box = new Sandbox();
  const post = author(box);
  post.run({ a: "A1", b: "B1" });
  post.edit(/<!-- \/ladder step.*/, "Mine.");
  post.run({ a: "A2", b: "B2" });
  assert.match(post.read(), /A1\n\nMine\.[^]*B2/);
});

Deno.test("the notebook keeps the author's cells, outputs and kernel", () => {
  using box = new Sandbox();
  const run = (bodies) => updateNotebook(new OutputDirectory("ladder", box.dir), sections(bodies));
  run({ a: "A1" });
  const notebook = readNotebook(box.path("ladder.ipynb"));
  const outputs = [{ output_type: "stream", name: "stdout", text: "2" }];
  const own = { cell_type: "code", id: "x", metadata: { tags: ["t"] }, source: "1 + 1", outputs };
  notebook.cells.splice(4, 0, own);
  notebook.cells[2].source = "## Mine";
  notebook.metadata.kernelspec = { name: "deno" };
  box.write("ladder.ipynb", formatNotebook(notebook));

  run({ a: "A2", b: "B1" });
  const { cells, metadata } = readNotebook(box.path("ladder.ipynb"));
  assert.deepEqual([cells[2], cells[4], metadata], [notebook.cells[2], own, notebook.metadata]);
  assert.match(cells.map(({ source }) => textOf(source)).join("\n"), /A2[^]*1 \+ 1\n## b[^]*B1/);

  box.write("ladder.ipynb", "{ half a noteb");
  assert.throws(() => run({ a: "A3" }), /cannot read ladder.ipynb/);
  assert.equal(readFileSync(box.path("ladder.ipynb"), "utf8"), "{ half a noteb");
});
