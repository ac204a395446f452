// Lessons with the real library and no GPU, where SGEMM_RUN names stored/.
import assert from "node:assert/strict";
import { openLesson, showSource } from "../../../lib/notebook/mod.ts";
import { solution } from "../../../lib/workbench/notebook.ts";
import { near, PLOT, shows } from "./checks.ts";

async function open(rung: string) {
  let lesson!: Awaited<ReturnType<typeof openLesson>>;
  await shows(async () => lesson = await openLesson(rung), /recorded/i);
  return lesson;
}

const lesson = await open("v1_coalesce");
assert.deepEqual([lesson.rung, lesson.parent, lesson.shape.k], ["v1_coalesce", "v0_naive", 4096]);
near((await lesson.result()).tflops, 5.672125);
near((await lesson.result("v0_naive")).tflops, 0.4983614);
await shows(() => lesson.bench(), /cublas[^]*v0_naive[^]*v1_coalesce.*5\.67/);
await shows(() => lesson.ladder(), PLOT, /v1_coalesce/);
await shows(() => lesson.verify(), /passed/, /CPU/);
const before = await shows(
  () => lesson.bottleneck("sectorsPerRequest", "registers"),
  /16\.5[^]*32/,
);
assert.doesNotMatch(before, /v1_coalesce/);
await shows(() => lesson.metrics("sectorsPerRequest", "registers"), /v1_coalesce[^]*16\.5/);

await shows(() => lesson.resources(), /v0_naive.*\| \d+[^]*v1_coalesce.*\| \d+/);
const sass = await shows(() => lesson.sass({ kernel: "coalesce", only: /FFMA/, lines: 3 }));
assert.equal(sass.match(/FFMA R\d+/g)?.length, 3);
assert.doesNotMatch(sass, /LDG\S* R\d+/);
await shows(() => lesson.sass({ of: "v0_naive" }), /v0_naive[^]*FFMA/);
assert.ok(await lesson.instructions(/^FFMA/) > 0);
assert.equal(await lesson.instructions(/^LDS/), 0);
assert.ok(await lesson.instructions(/^LDS/, "v2_smem") > 0);

await shows(() => lesson.source({ fold: true }), /<details>[^]*coalesce\(Gemm g\)/);
const range = { from: "float sum", to: "storeC(", fold: false };
assert.doesNotMatch(await shows(() => lesson.source(range), /sum \+=/), /__global__|<details>/);
await shows(() => lesson.diff(), /^-.*naive\(Gemm/m, /^\+.*coalesce\(Gemm/m);
await shows(() => lesson.diff({ from: "v2_smem", fold: true }), /<details>[^]*^-.*__shared__/m);
const { BM, BN, kThreads } = lesson.constants(["BM", "BN", "kThreads"]);
assert.deepEqual([BM, BN, kThreads], [32, 32, 1024]);

assert.deepEqual(lesson.constants(["BM"], "v2_smem.cu"), { BM: 32 });
await shows(() => lesson.source({ file: "common/gemm.cuh" }), /struct Gemm/);
await shows(() => showSource("common/gemm.cuh", { from: "void storeC" }), /void storeC/);

await shows(() => lesson.limits(), /v0_naive[^]*v1_coalesce/);
const twoChanges = await open("v7c_wmma_async");
await shows(() => twoChanges.halves(), /not been timed apart/);
await shows(() => lesson.explain("global"), /v0_naive[^]*v1_coalesce/, /^image\/svg\+xml$/m);
await shows(() => lesson.predict("sectorsPerLoad", 2.5), /2\.5/);
for (
  const quantity of [
    "globalLoadsPerFma",
    "sharedLoadsPerFma",
    "fmasPerGlobalFloat",
    "fmasPerSharedFloat",
    "wavefrontsPerFma",
  ] as const
) await shows(() => lesson.predict(quantity, NaN), /^text\/markdown$/m);
await shows(() => lesson.judge(solution("v1_coalesce")), /Solved/);
await shows(() => lesson.judge(solution("v0_naive")), /Not solved/);
