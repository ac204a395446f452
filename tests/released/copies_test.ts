// Copies of today's rungs and headers, made as docs/workbench.md describes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { findGpu } from "../../lib/mod.ts";
import { assertCorrect, trySource } from "./kernels.ts";

const TILE_HEADER = "engine/tiles/ffma.cuh";
const gpu = findGpu();

const readKernelFile = (path: string) =>
  readFileSync(new URL(`../../kernels/${path}`, import.meta.url), "utf8");

Deno.test("a copy of a rung works with a copy of its tile's header", () => {
  assertCorrect(trySource(readKernelFile("v6b_ptx.cu"), {
    [TILE_HEADER]: readKernelFile(TILE_HEADER),
    "common/gemm.cuh": "#error a copy of a header in common/ was compiled\n",
  }));
});

Deno.test("a copy of an engine header replaces ours, also where only our headers include it", () => {
  const source = readKernelFile("v9b_fp16x3.cu");
  assert.ok(!source.includes(`#include "${TILE_HEADER}"`));
  const { status, diagnostics } = trySource(source, { [TILE_HEADER]: "#error my own tile\n" });
  assert.equal(status, "compile-error");
  assert.match(diagnostics[0].message, /my own tile/);
});

Deno.test({
  name: "a copy of a rung with wgmma is correct on a GPU, and unchecked without one",
  ignore: gpu !== undefined && gpu.computeCapability !== 90,
  fn() {
    const attempt = trySource(readKernelFile("v8b_cluster.cu"));
    if (gpu) return assertCorrect(attempt);
    assert.deepEqual([attempt.status, attempt.diagnostics, attempt.exitCode], ["unchecked", [], 3]);
  },
});
