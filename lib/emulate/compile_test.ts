// Real logs, from both compilers.
import assert from "node:assert/strict";
import { join } from "node:path";
import { edited } from "../../tests/fixtures/broken_kernels.ts";
import { scratchDir } from "../base/scratch.ts";
import { rungSource } from "../native/rungs.ts";
import { compile } from "./compile.ts";
import { CompileError } from "./diagnostics.ts";
import { readSource } from "./source.ts";

const BARE = `#include "common/gemm.cuh"
using namespace sgemm;
constexpr int BM = 4, BN = 8, kThreads = BM * BN;
int twice(int x) { return 2 * x; }
__global__ void mine(Gemm g) {
  __shared__ float tile[64];
  tile[twice(threadIdx.x)] = *g.a;
  __syncthreads();
  storeC(g, 0, 0, tile[g.k]);
}`;
const RUNG = rungSource("v1_coalesce");

async function compiled(text, includeDir?) {
  using scratch = scratchDir();
  return await compile(readSource(text, { fileName: "my.cu", includeDir }), 86, scratch.path);
}

async function firstError(text, includeDir?) {
  const error = await compiled(text, includeDir).catch((error) => error);
  assert.ok(error instanceof CompileError, String(error));
  const [{ file, lineText, line, message }] = error.diagnostics;
  return `${message} | ${file ? `${file}:${line} ${lineText}` : text.split("\n")[line! - 1]}`;
}

Deno.test("an error points to the user's line, in a bare kernel, a rung and a call", async () => {
  assert.match(await firstError(edited(BARE, ["tile[g.k]", "tyle[g.k]"])), /"tyle".* \| .*tyle\[/);
  assert.match(await firstError(edited(RUNG, ["sum +=", "sun +="])), /"sun".* \| .*sun \+=/);
  assert.match(await firstError("\n// call: absent(A, B, C, N)\n"), /"absent".* \| \/\/ call/);
});

Deno.test("an error inside a user's header names that header", async () => {
  using scratch = scratchDir();
  Deno.writeTextFileSync(
    join(scratch.path, "bad.cuh"),
    'template <int N> __device__ void bad() { static_assert(N, "not zero"); }',
  );
  const text = `#include "bad.cuh"\n${edited(RUNG, ["storeC(", "bad<0>();\nstoreC("])}`;
  assert.match(await firstError(text, scratch.path), /not zero.* \| bad\.cuh:1 template/);
});

Deno.test("a bare kernel gives its launch and resources, and may omit __device__", async () => {
  const { bare: { bm, bn, threads, entry }, kernels: [kernel] } = await compiled(BARE);
  assert.deepEqual([bm, bn, threads, kernel.sharedBytes, kernel.name], [4, 8, 32, 256, entry]);
  assert.ok(kernel.registers > 4);
});

Deno.test("a bare kernel's error is not hidden by what only one compiler lacks", async () => {
  const typo = edited(BARE, ["int twice", "__device__ int twice"], ["tile[g.k]", "tyle[g.k]"]);
  assert.match(await firstError(edited(typo, ["  __sync", 'printf("");\n__sync'])), /"tyle"/);
  assert.match(await firstError(`#include <algorithm>\n${typo}`), /"tyle"/);
});

Deno.test("what only nvcc or ptxas refuses is a compile error", async () => {
  assert.match(
    await firstError(edited(BARE, ["tile[64]", "tile[1 << 15]"])),
    /too much shared data/,
  );
  const onHost = "void f(const sgemm::Gemm& g) { sgemm::storeC(g, 0, 0, 0); }\n";
  assert.match(await firstError(RUNG + onHost), /__device__ function.* __host__ function/);
});
