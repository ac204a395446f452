import assert from "node:assert/strict";
import { unifiedDiff } from "../present/diff.ts";
import * as source from "./source.ts";

const CODE = `// sum() comes later.
struct Tile {
  // Adds up.
  template <int N>
  int sum(int a,
          int b) {
#pragma unroll
    for (;;) { asm("}"); }  // }
    return a;
  }
  int next;
};
`;

Deno.test("an excerpt is a whole definition with its comment, unindented", () => {
  const found = source.excerpt(CODE, { from: "sum(" });
  assert.deepEqual([found.firstLine, found.lastLine], [3, 10]);
  assert.match(found.code, /^\/\/ Adds up.\ntemplate <int N>\n[^]*\n#pragma unroll\n[^]*\n}$/);
});

Deno.test("an excerpt ends where it is told to, or is absent", () => {
  assert.equal(source.excerpt(CODE, { from: "return", to: "next" }).code.split("\n").length, 3);
  assert.equal(source.excerpt(CODE, { from: "next", to: "return" }), undefined);
  assert.throws(() => source.excerptListing(["v0_naive.cu"], { from: "absent" }), /absent/);
});

Deno.test("a listing is the file itself", () => {
  assert.ok(source.sourceListing(["v0_naive.cu"]).includes(source.readSource("v0_naive.cu")));
  assert.match(source.sourceListing(["v0_naive.cu"], true), /^<details>/);
});

Deno.test("a diff has the changed code and not the opening comment", () => {
  const { markdown: diff, html } = source.diffListing("v0_naive", "v1_coalesce");
  assert.match(html, /<span style="[^"]*">\+.*tileCount&#60;BM/);
  assert.match(diff, /^-.*row = .*threadIdx.x %/m);
  assert.match(diff, /^\+.*row = .*threadIdx.x \//m);
  assert.doesNotMatch(diff, /deno task bench/);
  assert.equal(unifiedDiff("a\nb\n", "a\n  b\n"), "");
});

Deno.test("a header that the child includes is not shown as removed", () => {
  assert.ok(source.withIncludes(["v6c_streamk.cu"]).includes("engine/tiles/ffma.cuh"));
  assert.doesNotMatch(
    source.diffListing("v6b_ptx", "v6c_streamk").markdown,
    /^-.*struct FfmaTile/m,
  );
  assert.match(source.diffListing("v6_warptile", "v6b_ptx").markdown, /^\+.*FfmaTile/m);
});

Deno.test("a rung's files are its own and those of the engine that it is the first to use", () => {
  assert.deepEqual(source.filesOf("v9b_fp16x3"), [
    "v9b_fp16x3.cu",
    "engine/split/guard.cuh",
    "engine/split/repair.cuh",
  ]);
  assert.deepEqual(source.filesOf("v6_warptile"), ["v6_warptile.cu"]);
});
