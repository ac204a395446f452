// Right kernels in every form are called right, at their true level, with no GPU.
import assert from "node:assert/strict";
import { solution } from "../../lib/workbench/starters.ts";
import { withSettings } from "../../lib/workbench/tune/file.ts";
import { edited } from "../fixtures/broken_kernels.ts";
import { FULL } from "../support/full.ts";
import { correct } from "./correct.ts";
import { example } from "./subjects.ts";

const naive = (...edits) => edited(solution("v1_coalesce"), ...edits);
const puzzle = (...edits) => edited(example("puzzle"), ...edits);
const LONE_THREAD = `// call: all<<<1, 1>>>(A, B, C, M, N, K)
__global__ void all(const float* a, const float* b, float* c, int m, int n, int k) {
  for (int at = 0; at < m * n; ++at) {
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[at / n * k + i] * b[i * n + at % n];
    c[at] = sum;
  }
}`;

/** The source, its level, and what the report must say. */
const RIGHT = {
  "a whole program": [
    example("whole_program"),
    "alpha-beta",
    /next level, BLAS rules.*C read when β is 0/,
  ],
  "a puzzle's entry point": [example("puzzle"), "any-shape", /must give C = AB[^]*v1_coalesce/],
  "a kernel with no host code": [example("whole_tiles"), "whole-tiles", /multiples of 128×128×8/],
  "tiles of 96": [
    withSettings(example("whole_tiles"), "SIDE=96 STEP=12"),
    "whole-tiles",
    /2016×2016×2052 stands in/,
  ],
  "strides and dynamic shared memory": [
    example("bank_conflicts"),
    "blas",
    /32 wavefronts[^]*v2b_bankfree/,
  ],
  "atomics between blocks": [example("split_k"), "any-shape", /bits vary/],
  "cooperative groups and shuffles": [example("warp_dots"), "any-shape", /^Correct:/],
  "WMMA on halves": [example("halves"), "whole-tiles", /bound for FP16/],
  "asynchronous copies": [example("pipeline"), "whole-tiles", /next level, any shape/],
  "a call with one size": [puzzle(["M, K, N)", "N, N, N)"]), "any-shape", /only squares/],
  "a launcher that asserts larger tiles": [
    `#include <cassert>\n${
      puzzle(["  product<<<", "  assert(rows % 64 == 0 && cols % 64 == 0);\nproduct<<<"])
    }`,
    "whole-tiles",
    /multiples of 64³/,
  ],
  "a tile of one long row": [naive(["BM = 32, BN = 32", "BM = 1, BN = 1024"]), "blas", /^Correct:/],
  "one thread": [LONE_THREAD, "any-shape", /^Correct:/],
  "standard headers and int4 in a bare kernel": [
    `#include <algorithm>\n#include <cstdint>\n${
      naive(["sum = 0.0f", "sum = make_int4(0, 0, 0, 0).x"])
    }`,
    "blas",
    /^Correct:/,
  ],
};

const SLOWEST = ["cooperative groups and shuffles", "one thread"];

for (const [name, [source, level, says]] of Object.entries(RIGHT)) {
  const ignore = !FULL && SLOWEST.includes(name);
  Deno.test(`right up to ${level}: ${name}`, { ignore }, async () => {
    const attempt = await correct(source);
    assert.equal(attempt.level, level, attempt.report);
    assert.match(attempt.report, says);
  });
}

Deno.test("reading A when α is 0 is all that keeps a file from the last level", async () => {
  const { level, next } = await correct(edited(example("bank_conflicts"), [" && alpha != 0", ""]));
  assert.deepEqual([level, next.cause], ["strides", "reads-inputs"]);
});
