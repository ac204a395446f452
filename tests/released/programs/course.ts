// A Course with no GPU, where SGEMM_RUN names stored/. Every figure here is from those files.
import assert from "node:assert/strict";
import { openCourse } from "../../../lib/notebook/mod.ts";
import { near, PLOT, shows } from "./checks.ts";

let course!: Awaited<ReturnType<typeof openCourse>>;
await shows(async () => course = await openCourse(), /recorded[^]*H100/i);
await shows(() => course.announce(), /recorded[^]*H100/i);
assert.deepEqual([course.shape.m, course.shape.n, course.shape.k], [4096, 4096, 4096]);

const coalesce = (await course.standings())("v1_coalesce");
near(coalesce.tflops, 5.672125);
near(coalesce.ms, 24.23059);
near(coalesce.speedup, 5672.125 / 498.3614);
near(coalesce.overBaseline, 5672.125 / 51558.07);
assert.deepEqual([coalesce.baseline, coalesce.smClockMhz], ["cublas", 1980]);
assert.equal((await course.result("v7_wmma", { kernels: ["v7_wmma"] })).baseline, "cublas_tf32");
const softmax = await course.result("auto", { kernels: ["auto"], inputs: ["softmax"] });
assert.deepEqual(
  [softmax.error, softmax.baselineError, softmax.recomputed],
  [2.285476e-7, 9.351467e-7, 0.000003218651],
);
assert.equal((await course.result("v2_smem")).tflops, NaN);
const ceilings = await course.ceilings();
near(ceilings.copyGbps, 2963.125);
near(ceilings.ffmaTflops, 66.12698);
near(ceilings.tf32Tflops, 401.1364);
near(ceilings.fp16Tflops, 731.4318);

await shows(() => course.bench({ kernels: ["auto"], shapes: ["512"] }), /auto.*v9c_fused/);
const ragged = { kernels: ["v7_wmma"], shapes: ["511x513x1025"] };
await shows(() => course.bench(ragged), /n and k must be multiples of 4/);
await shows(() => course.ladder(), PLOT, /v9b_fp16x3/);
await shows(() => course.errors(), PLOT, /v7_wmma/);
await shows(() => course.samples({ kernels: ["v1_coalesce"] }), PLOT, /v1_coalesce/);
await shows(() => course.sizes(), PLOT, /\[256,512,1024\]/);
await shows(() => course.autoSuite(), PLOT, /511\D513\D1025/);
await shows(() => course.autoSuite("auto"), PLOT);
await shows(() => course.roofline(["v0_naive"]), PLOT, /v0_naive/);
await shows(() => course.stalls(["v0_naive"]), PLOT, /340\.8/);
await shows(() => course.counters(["v0_naive", "cublas"], "registers"), /v0_naive.*cublas[^]*32/);

// Each metric keeps its key, and gives what its column of the stored file holds.
// deno-fmt-ignore
const METRICS = [
  "durationNs", "activeCycles", "instructions", "dramReadBytes", "dramWriteBytes", "dramBytes",
  "dramGbps", "dramThroughputPct", "l2Sectors", "l2Bytes", "l2Gbps", "l2ThroughputPct", "l2HitPct",
  "l1Sectors", "l1ThroughputPct", "l1HitPct", "globalLoadRequests", "globalLoadSectors",
  "sectorsPerRequest", "globalStoreRequests", "globalStoreSectors", "sectorsPerStoreRequest",
  "sharedLoadInstructions", "ldmatrixInstructions", "sharedWavefronts", "sharedLoadWavefronts",
  "sharedStoreWavefronts", "sharedLoadConflicts", "sharedStoreConflicts", "bankConflicts",
  "smThroughputPct", "fmaPipePct", "tensorPipePct", "issueActivePct", "occupancyPct",
  "theoreticalOccupancyPct", "registers", "staticSharedBytes", "dynamicSharedBytes", "sharedBytes",
  "blockSize", "gridSize",
] as const;
const [header, ...lines] = Deno.readTextFileSync(new URL("../stored/ncu.csv", import.meta.url))
  .split("\n").map((line) => line.trim().split(","));
for (const kernel of ["v0_naive", "v1_coalesce", "v9b_fp16x3", "cublas"]) {
  const cells = lines.find((cells) => cells[1] === kernel && cells[3] === "all")!;
  for (const key of METRICS) {
    const cell = cells[header.indexOf(key.replace(/[A-Z]/g, "_$&").toLowerCase())];
    assert.equal(await course.metric(kernel, key), parseFloat(cell), `${kernel} ${key}`);
  }
}
