import assert from "node:assert/strict";
import { rungSource } from "../native/rungs.ts";
import { readSource } from "./source.ts";

const bare = (kernel: string) => `constexpr int BM = 1, BN = 1, kThreads = 1;\n${kernel}`;

Deno.test("the kernel is found however it is declared", () => {
  for (
    const kernel of [
      "__global__ void mine(Gemm g) {}",
      'extern "C" __global__ void __launch_bounds__(kThreads, max(1, 2))\nmine(const sgemm::Gemm g) {}',
      "// __global__ void old(Gemm g)\n/* __global__ void older(Gemm g) */ void __global__ mine(Gemm g) {}",
    ]
  ) assert.equal(readSource(bare(kernel)).entry, "mine");
});

Deno.test("a file that cannot be launched says what it lacks", () => {
  assert.throws(() => readSource("void f() {}"), /has no __global__ function/);
  assert.throws(() => readSource("// call: f(A, B, N)"), /does not use C/);
  assert.throws(() => readSource("// call:"), /line 1 .* is empty/);
  assert.throws(() => readSource("__global__ void f(Gemm g) { BM; }"), /must define BN, kThreads/);
});

Deno.test("a call is read as people type it and formatters wrap it", () => {
  for (
    const text of [
      "// call: f<<<1, 2>>>(A, B, C, N)\n// A comment (of its own).",
      "\uFEFF  //Call:\u00a0f<<<1, 2>>>(A, B, C, N);  // why\r\n// More.\r\n",
      "/* call: `f<<<1, 2>>>(A, B, C, N)` */",
      "// call: f<<<1,\n// 2>>>(A, B,\n//   C, N)\n// A comment.",
    ]
  ) assert.equal(readSource(text).call?.statement, "f<<<1, 2>>>(A, B, C, N)", text);
  const source = "// call: f(A, B, C, N)\n__global__ void g() {}";
  assert.equal(readSource(source, { kernel: "g" }).call, undefined);
  assert.equal(
    readSource("// call: f(A, B, C, N)", { call: "g(A, B, C, M);" }).call?.statement,
    "g(A, B, C, M)",
  );
});

Deno.test("the imitated rung sets the error bound", () => {
  const kernel = bare("__global__ void f(Gemm g) {}");
  assert.equal(readSource(kernel).gate, "fp32");
  assert.equal(readSource(`\uFEFF// imitates: v7_wmma\r\n${kernel}`).gate, "fp16");
  assert.equal(
    readSource(`// imitates: v7_wmma\n${kernel}`, { imitates: "v7b_wmma_tf32" }).gate,
    "tf32",
  );
});

Deno.test("a whole rung launches itself, and imitates the rung whose name it has", () => {
  const { entry, imitates } = readSource(rungSource("v4_2dtile"));
  assert.deepEqual([entry, imitates], [undefined, "v4_2dtile"]);
});

Deno.test("a file's name cannot break out of its #line directive", () => {
  const { fileName } = readSource(rungSource("v0_naive"), { fileName: 'a"\n#error.cu' });
  assert.equal(fileName, "a___error.cu");
});
