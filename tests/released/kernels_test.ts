// A learner's file in each form of docs/workbench.md. programs/workbench.ts has a bare kernel too.
import assert from "node:assert/strict";
import { assertCorrect, readFixture, trySource } from "./kernels.ts";

const EXPECTED = {
  "launcher.cu": { gate: "fp32" },
  "call_line.cu": {
    gate: "fp32",
    imitates: "v1_coalesce",
    level: "strides",
    call: "solve(A, lda, B, ldb, C, ldc, M, K, N, alpha, beta, stream)",
  },
  "completed_v5_vectorize.cu": { gate: "fp32", imitates: "v5_vectorize", level: "blas" },
  "completed_v7_wmma.cu": { gate: "fp16", imitates: "v7_wmma", level: "blas" },
  "v2_smem.cu": { gate: "fp32", imitates: "v2_smem", level: "blas" },
  "whole_rung.cu": { gate: "tf32", level: "blas" },
};

for (const [name, expected] of Object.entries(EXPECTED)) {
  Deno.test(`a learner's ${name} still works`, () => {
    const attempt = trySource(readFixture(name));
    assertCorrect(attempt);
    for (const [field, value] of Object.entries(expected)) assert.equal(attempt[field], value);
  });
}
