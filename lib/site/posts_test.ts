import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { drawing, editionOf, fold, prose, shows } from "../../tests/fixtures/course.ts";
import { Sandbox } from "../../tests/fixtures/sandbox.ts";
import { writePosts } from "./posts.ts";

const FILES = {
  "notebooks/v1.ipynb": [prose("# v1")],
  "notebooks/glossary.ipynb": [prose("# Glossary\n\n## Warp\n\n32 threads.\n\n## Lane\n\nOne.")],
  "kernels/v0.cu": "// the kernel",
};

/** The post of a lesson v0, and a reader of the files beside it. */
function post(box, cells, addresses) {
  const edition = editionOf(box, { "notebooks/v0.ipynb": cells, ...FILES }, addresses);
  writePosts(edition, box.path("out"), "2026-01-02");
  const read = (file) => readFileSync(box.path("out", file), "utf8");
  return { text: read("v0.md"), read };
}

const linksOf = (text) => [...text.matchAll(/\]\((.*?)\)/g)].map(([, url]) => url);

Deno.test("a post has front matter that no title can break, a title, and its pictures", () => {
  using box = new Sandbox();
  const picture = drawing(20, 20, "A picture");
  const { text, read } = post(box, [prose('# a: "b" ---\n\nSee *this*.'), shows(picture)]);
  assert.ok(text.startsWith(
    '---\ntitle: "a: \\"b\\" ---"\ndescription: "See this."\nslug: "v0"\nweight: 1\n' +
      'date: "2026-01-02"\n---\n\n# a: "b" ---\n',
  ));
  assert.equal(read(/!\[A picture\]\((v0_files\/.*?)\)/.exec(text)[1]), picture["image/svg+xml"]);
});

Deno.test("links lead to the site, else the repository, else to copies beside the post", () => {
  using box = new Sandbox();
  const cells = [prose("# v0\n\nSee [the next](v1.ipynb) and [this](../docs/install.md).")];
  const [repository, site] = ["https://example.com/code", "https://example.com/site/"];
  const blob = `${repository}/blob/HEAD`;
  assert.deepEqual(linksOf(post(box, cells, { repository, site }).text), [
    ...[`${site}notebooks/v1.html`, `${site}docs/install.html`],
    ...[`${site}get.html`, `${blob}/kernels/v0.cu`],
  ]);
  assert.deepEqual(linksOf(post(box, cells, { repository }).text), [
    ...[`${blob}/notebooks/v1.ipynb`, `${blob}/docs/install.md`],
    ...[repository, `${blob}/kernels/v0.cu`],
  ]);
  const { text, read } = post(box, cells);
  assert.match(text, /See the next and/);
  assert.deepEqual(linksOf(text).map(read), ["# Installing", "// the kernel"]);
});

Deno.test("a post brings the glossary's entries that it links to", () => {
  using box = new Sandbox();
  const { text } = post(box, [prose("# v0\n\nA [warp](glossary.ipynb#Warp).")]);
  assert.match(text, /\[warp\]\(#term-warp\)[^]*<a id="term-warp"><\/a>\s+### Warp\s+32 threads\./);
  assert.doesNotMatch(text, /Lane/);
});

Deno.test("formulas need no script, and stay in their sentences", () => {
  using box = new Sandbox();
  const { text } = post(box, [prose("# v0\n\n1. Take $A$ and $a_i$, then stop.")]);
  assert.match(text, /^1\. Take \*A\* and <span><math><msub>.*<\/math><\/span>, then stop\.$/m);
});

Deno.test("folds ask for Markdown inside them, and code is left as it is", () => {
  using box = new Sandbox();
  const code = "```cpp\nf[i](x); // $a$\n\n\n<details>\n```";
  const { text } = post(box, [prose(`# v0\n\n${fold("Hint", code)}`)]);
  assert.ok(
    text.includes(`<details markdown="1">\n<summary>Hint</summary>\n\n${code}\n\n</details>`),
  );
});
