import assert from "node:assert/strict";
import { selectAll } from "hast-util-select";
import { editionOf, exercise, prose, shows } from "../../../tests/fixtures/course.ts";
import { Sandbox } from "../../../tests/fixtures/sandbox.ts";
import { wordsOf } from "./tree.ts";

function read(cells, files = {}) {
  using box = new Sandbox();
  const { course: [page], deadLinks } = editionOf(box, { "notebooks/v0.ipynb": cells, ...files });
  const all = (selector) => selectAll(selector, page.tree);
  return { ...page, deadLinks, all, words: (selector) => all(selector).map(wordsOf) };
}

Deno.test("the title and the summary are plain text", () => {
  const { title, summary } = read([prose("# A `b`\n\nSee [this](v0.ipynb),\n**now**.\n\nMore")]);
  assert.deepEqual([title, summary], ["A b", "See this, now."]);
});

Deno.test("links are resolved outside code, and a dead one is reported and left as words", () => {
  const { all, words, deadLinks } = read([
    prose("[a](terms.ipynb#Bank-conflict) [b](../docs/install.md) [c](https://example.com/x)"),
    prose("[d](gone.ipynb) [e](terms.ipynb#Gone) `t[i](j)`\n\n```cpp\nf[i](x);\n```"),
  ], { "notebooks/terms.ipynb": [prose("## Bank conflict")] });
  assert.deepEqual(all("a").map(({ properties }) => properties.href), [
    "/notebooks/terms.ipynb#bank-conflict",
    "/docs/install.md",
    "https://example.com/x",
  ]);
  assert.deepEqual(deadLinks, [
    "notebooks/v0.ipynb: there is no notebooks/gone.ipynb",
    "notebooks/v0.ipynb: notebooks/terms.ipynb has no heading #Gone",
  ]);
  assert.deepEqual(words("p, pre").slice(1), ["d e t[i](j)", "f[i](x);"]);
});

Deno.test("a listing's title links to its lines", () => {
  const cells = [shows("**kernels/v0.cu, lines 3 to 9**\n\n```cpp\nint x;\n```")];
  const { all, kernel } = read(cells, { "kernels/v0.cu": "" });
  assert.deepEqual([kernel, all("a")[0].properties.href], [
    "kernels/v0.cu",
    "/kernels/v0.cu#L3-L9",
  ]);
});

Deno.test("formulas are typeset, but not in code", () => {
  const { words } = read([prose("$x$ and `$y$`\n\n$$z\n+1$$\n\n<p>$w$</p>\n\n$\\nonsense$")]);
  assert.deepEqual(words("math"), ["x", "z+1", "w"]);
  assert.deepEqual(words("code"), ["$y$", "\\nonsense"]);
});

Deno.test("TypeScript is folded, and CUDA and exercises are not", () => {
  const { tree, words } = read([
    { ...shows("Correct."), source: "await tryKernel(cuda`int a;`);" },
    exercise("await judge(cuda`// TODO: b`);", "Not solved yet."),
    exercise("await predict(NaN);", "No prediction yet."),
  ]);
  const shown = tree.children.filter(({ tagName }) => tagName === "pre").map(wordsOf);
  assert.deepEqual(shown, ["int a;", "// TODO: b", "await predict(NaN);"]);
  assert.deepEqual(words("details pre"), ["await tryKernel(cuda`…`);", "await judge(cuda`…`);"]);
  assert.deepEqual(words("p:not(.cell)"), ["Correct."]);
});

Deno.test("a page names an earlier run once, and still marks figures from elsewhere", () => {
  const earlier = (gpu) => `From an earlier run of the same sources on this model of GPU: ${gpu}.`;
  const live = "Measured as this notebook ran: A.";
  const outputs = [earlier("A"), live, earlier("A"), "**Recorded**, not measured here: B."];
  const [first, ...rest] = read([shows(...outputs, earlier("A"))]).words(".origin");
  assert.ok(first.startsWith(`${earlier("A")} The same holds`));
  assert.deepEqual(rest, [live, "Recorded on B."]);
});

Deno.test("a cell's HTML brings no script into a page, and printed text stays text", () => {
  const { all, words } = read([
    prose('<script>a()</script><b onclick="b()">bold</b> [link](javascript:c())'),
    { source: "log()", outputs: [{ output_type: "stream", text: "f<<<1, 2>>>(); <i>" }] },
  ]);
  assert.deepEqual(all("script, [onclick], [href], i"), []);
  assert.deepEqual(words("b, .language-text"), ["bold", "f<<<1, 2>>>(); <i>"]);
});
