// lib/mod.ts on the stand-in GPU, where v0_naive is wrong and v6b_ptx faults.
import assert from "node:assert/strict";
import * as sgemm from "../../../lib/mod.ts";
import { has } from "./checks.ts";

const { bench, findGpu, Matrix, multiply, verify } = sgemm;
const throws = (action: () => unknown, type: typeof sgemm.SgemmError) =>
  assert.throws(action, (error) => error instanceof type && error instanceof sgemm.SgemmError);

const [a, b] = [Float32Array.of(1, 2, 3, 4, 5, 6), Float32Array.of(7, 8, 9, 10, 11, 12)];
const shape: sgemm.Shape = { m: 2, n: 2, k: 3 };
const scaling: sgemm.GemmOptions = { kernel: "v1_coalesce", alpha: 2, beta: -1 };
const scaled: sgemm.MultiplyOptions = { ...shape, ...scaling, c: Float32Array.of(1, 1, 1, 1) };
assert.deepEqual(multiply(a, b, shape), Float32Array.of(58, 64, 139, 154));
assert.deepEqual([...multiply(a, b, scaled), ...scaled.c!], [115, 127, 277, 307, 1, 1, 1, 1]);

const [queries, keys] = [Float32Array.of(1, 0, 0, 1), Float32Array.of(1, 2, 3, 4, 5, 6)];
const call: sgemm.MultiplyOptions = { m: 1, n: 3, k: 2, transB: true, batch: 2 };
assert.deepEqual([...multiply(queries, keys, call)], [1, 3, 5, 2, 4, 6]);
assert.deepEqual([...multiply(a, b, { ...shape, transA: true })], [89, 98, 116, 128]);
{
  using batchA = Matrix.from(queries, 2, 2), sharedB = Matrix.from(keys, 3, 2);
  using scores = Matrix.zeros(2, 3), gram = sharedB.times(sharedB, { transA: true });
  scores.gemm(batchA, sharedB, { transB: true, batch: 2 });
  assert.deepEqual([...scores.read(), ...gram.read()], [1, 3, 5, 2, 4, 6, 35, 44, 44, 56]);
}

const [left, right, c] = [Matrix.from(a, 2, 3), Matrix.from(b, 3, 2), Matrix.zeros(2, 2)];
assert.deepEqual([left.rows, left.cols, ...c.read()], [2, 3, 0, 0, 0, 0]);
c.write(scaled.c!);
assert.equal(c.gemm(left, right, scaling), "v1_coalesce");
assert.deepEqual([...c.read()], [115, 127, 277, 307]);
let escaped: sgemm.Matrix;
{
  using product = escaped = left.times(right, { kernel: "v1_coalesce", alpha: -1 });
  assert.deepEqual([...product.read()], [-58, -64, -139, -154]);
}
c.dispose();
for (const gone of [c, escaped]) throws(() => gone.read(), sgemm.DisposedError);
throws(() => Matrix.from(a, 2, 2), sgemm.InvalidArgumentError);
throws(() => left.times(right, { kernel: "v7_wmma" }), sgemm.UnsupportedError);
throws(() => Matrix.zeros(2 ** 20, 2 ** 20), sgemm.OutOfMemoryError);

const gpu: sgemm.Gpu = findGpu()!;
assert.deepEqual([gpu.index, gpu.computeCapability], [0, 90]);
has(gpu, "string", "name", "uuid", "pciBusId");
has(gpu, "number", "smCount", "memoryBytes", "l2Bytes", "maxSmClockMhz", "maxMemoryClockMhz");
has(gpu, "number", "sharedBytesPerBlock", "sharedBytesPerSm");

const seen: (sgemm.Check | sgemm.Row)[] = [];
const verifying: sgemm.VerifyOptions = {
  kernels: ["v0_naive", "v1_coalesce", "v7_wmma"],
  shapes: [8, "4x6x8", { m: 4, n: 4, k: 12 }],
  inputs: ["normal"],
  onCheck: (check) => seen.push(check),
};
const checks: sgemm.Check[] = await verify(verifying);
assert.deepEqual(seen.splice(0), checks);
const of = (name: string) => checks.filter(({ kernel }) => kernel === name);
assert.deepEqual(
  of("v7_wmma").map(({ m, n, k, inputs, on, status }) => [m, n, k, inputs, on, status].join(" ")),
  ["8 8 8 normal gpu ok", "4 6 8 normal gpu unsupported", "4 4 12 normal gpu ok"],
);
assert.deepEqual([of("v0_naive")[0].status, typeof of("v0_naive")[0].reason], ["failed", "string"]);
has(of("v1_coalesce")[0], "number", "error", "baselineError", "boundRatio");

const benching: sgemm.BenchOptions = {
  ...{ kernels: ["auto"], shapes: [8], candidates: true, device: 1, seed: 7, label: "mine" },
  ...{ runs: 6, warmups: 2, pauseMs: 0, flushL2: true, ceilings: true },
  onRow: (row) => seen.push(row),
};
const rows: sgemm.Row[] = await bench(benching);
assert.deepEqual(seen, rows);
const row = rows.find(({ kernel }) => kernel === "auto")!;
assert.ok(row.status === "ok" && row.gflops > 0 && row.p99Ms >= row.medianMs);
assert.deepEqual(
  [row.samplesMs.length, row.warmups, row.l2Flush, row.seed, row.label, row.ceilingCopyGbps],
  [6, 2, true, 7, "mine", 100],
);
assert.notEqual(row.gpu, gpu.name);
for (const name of ["cublas", row.chose]) assert.ok(rows.some(({ kernel }) => kernel === name));
const [hurried] = await bench({ kernels: ["cublas"], shapes: [8], maxSeconds: 1e-9 });
assert.equal(hurried.samplesMs?.length, 5);
const stopped = { suites: ["named"] as const, signal: AbortSignal.abort() };
assert.deepEqual([await verify(stopped), await bench(stopped)], [[], []]);

throws(() => multiply(a, b, { m: 3, n: 3, k: 2, kernel: "v6b_ptx" }), sgemm.CudaError);
