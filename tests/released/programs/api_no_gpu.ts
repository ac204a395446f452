// lib/mod.ts with the real library and no GPU.
import assert from "node:assert/strict";
import * as sgemm from "../../../lib/mod.ts";
import { has } from "./checks.ts";

// Nothing is loaded until the first call.
const library = Deno.env.get("SGEMM_LIBRARY")!;
Deno.env.set("SGEMM_LIBRARY", "absent.so");
assert.throws(() => sgemm.listKernels(), sgemm.LibraryError);
Deno.env.set("SGEMM_LIBRARY", library);

const kernels: sgemm.Kernel[] = sgemm.listKernels();
const rung = kernels.find(({ name }) => name === "v8_wgmma")!;
assert.deepEqual(
  [
    rung.kind,
    rung.parent,
    rung.precision,
    rung.gate,
    rung.needs,
    rung.baseline,
    rung.autoCandidate,
  ],
  ["rung", "v7d_mma", "reduced", "tf32", "sm_90a", "cublas_tf32", false],
);
assert.equal(rung.arithmetic, "tf32");
has(rung, "string", "idea", "numerics", "shapeRule", "unavailable");

assert.equal(sgemm.findGpu(), undefined);
await assert.rejects(sgemm.bench(), sgemm.NoGpuError);
const [check] = await sgemm.verify({ kernels: ["v1_coalesce"], shapes: ["5x6x7"] });
assert.deepEqual([check.kernel, check.k, check.on, check.status], ["v1_coalesce", 7, "cpu", "ok"]);
