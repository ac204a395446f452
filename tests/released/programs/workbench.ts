// lib/workbench/notebook.ts on the stand-in GPU, and on the CPU emulator.
import assert from "node:assert/strict";
import * as workbench from "../../../lib/workbench/notebook.ts";
import { has, PLOT, shows } from "./checks.ts";

const { cuda, edited, explainKernel, showStarter, solution, starter, tryKernel, tune } = workbench;

async function tried(...args: Parameters<typeof tryKernel>) {
  let attempt!: Awaited<ReturnType<typeof tryKernel>>;
  await shows(async () => attempt = await tryKernel(...args), /^text\/markdown$/m);
  return attempt;
}

for (
  const rung of "0_naive 1_coalesce 2_smem 3_1dtile 4_2dtile 5_vectorize 6_warptile 7_wmma".split(
    " ",
  )
) {
  assert.match(starter(`v${rung}`), /\/\/ TODO/);
  assert.doesNotMatch(solution(`v${rung}`), /\/\/ TODO/);
}
await shows(() => showStarter("v2_smem"), /TODO[^]*<details>[^]*__shared__/);

const mine = cuda`#include "common/gemm.cuh"
#include "tile.cuh"
using namespace sgemm;
constexpr int BM = kSide, BN = kSide, kThreads = BM * BN;
__global__ void mine(Gemm g) {
  const Corner corner = blockCorner<BM, BN>(g);
  const Index row = corner.row + threadIdx.x / BN, col = corner.col + threadIdx.x % BN;
  if (row >= g.m || col >= g.n) return;
  if (g.m == 1) printf("side %d\n", kSide);
  float sum = 0.0f;
  for (Index k = 0; k < g.k; ++k) sum += g.a[row * g.lda + k] * g.b[k * g.ldb + col];
  storeC(g, row, col, sum);
}`;
Deno.writeTextFileSync("tile.cuh", "constexpr int kSide = 16;");
const options = { imitates: "v1_coalesce", fileName: "mine.cu", includeDir: Deno.cwd() };

const right = await tried(mine, { ...options, cpu: true, timeLimit: 60, shape: "8x16x32" });
assert.deepEqual([right.status, right.gpu, right.rows, right.shape.n], [
  "correct",
  undefined,
  [],
  16,
]);
assert.ok(right.passed > 0 && right.printed.startsWith("side 16\n") && Array.isArray(right.notes));
const { fileName, text, includeDir, entry, imitates, gate, todos } = right.source;
assert.deepEqual({ imitates, fileName, includeDir }, options);
assert.deepEqual([text, entry, gate, todos], [mine, "mine", "fp32", []]);
has(right.resources!, "number", "registers", "sharedBytes", "spillBytes");

const { status, failure } = await tried(starter("v1_coalesce"), { cpu: true });
assert.deepEqual([status, failure?.cause], ["wrong", "unwritten"]);
has(failure!, "string", "evidence", "problem");
assert.ok(failure!.map!.cells.length * failure!.map!.cellRows * failure!.map!.cellCols > 0);

const broken = await tried(edited(mine, "col, sum", "col, total"), options);
const [{ severity, line, message }] = broken.diagnostics;
assert.deepEqual([broken.status, severity, line], ["compile-error", "error", 12]);
assert.match(message, /total/);

let timings = 0;
const timing = { shape: 64, device: 1, profile: true, onTiming: () => timings++ };
const timed = await tried(mine, { ...options, ...timing });
const row = timed.rows.find(({ kernel }) => kernel === "your_kernel")!;
assert.deepEqual([row.status, row.parent, row.m, timings], ["ok", "v1_coalesce", 64, 1]);
assert.match(timed.gpu!, / 1$/);
assert.match(Deno.readTextFileSync("ncu.log"), /--metrics/);

await shows(() => tune("v4_2dtile", { sweep: "BM=64 BK=16", shape: 64 }), /BM=64 BK=16/, PLOT);

const ordinary = Deno.readTextFileSync(new URL("../kernels/call_line.cu", import.meta.url));
const call = "solve(A, K, B, N, C, N, M, K, N, alpha, beta, 0)";
const strict = await tried(ordinary, { call, require: "blas", cpu: true });
assert.deepEqual([strict.status, strict.source.call?.statement], ["wrong", call]);
assert.throws(() => edited(ordinary, /absent/, ""));
await shows(() => explainKernel(ordinary, { call, shape: 64, gpu: "T4" }), /^image\/svg\+xml$/m);
await shows(() => explainKernel("v0_naive", { shape: 64 }), /v1_coalesce/);
await shows(() => tune(ordinary, { call, sweep: "TILE=8", shape: 64 }), /TILE=8/);
