import assert from "node:assert/strict";
import { entriesOf, firstUses } from "./terms.ts";

const cells = (...texts) => texts.map((source) => ({ cell_type: "markdown", source }));
const entries = entriesOf(cells(
  "## Not an entry",
  "### Warp\n\nThirty-two threads.",
  "### Warp specialisation\n\nOnly the **producer** uses **cp.async**.",
));
const uses = (...texts) =>
  firstUses(cells(...texts), entries).map(({ words, cell, href }) => [words, cell, href]);

Deno.test("a use is the longest term, in any case, in the plural or across lines", () => {
  assert.deepEqual(uses("Warp\nspecialisation has `cp.async`.", "Two **warps**, and a warp."), [
    ["Warp\nspecialisation", 0, undefined],
    ["`cp.async`", 0, undefined],
    ["warps", 1, undefined],
  ]);
});

Deno.test("a link counts only on the first use", () => {
  const link = "[warp](glossary.ipynb#Warp)";
  assert.deepEqual(uses(`A ${link}, and a warp.`), [["warp", 0, "glossary.ipynb#Warp"]]);
  assert.deepEqual(uses("A warp.", `A ${link}.`), [["warp", 0, undefined]]);
});

Deno.test("what cannot hold a link to the glossary is no use", () => {
  assert.deepEqual(
    uses(
      "## A warp\n\n`warp / 2`, $warp$, a warpgroup, half-warp and [a warp](v0_naive.ipynb).",
      "```c++\nint warp;\n```",
      "<details>\n<details>\n\nA producer\n\n</details>\n\nA warp\n\n</details>",
    ),
    [],
  );
});
