// A file is built as its author would build it, within its project.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { rungSource } from "../../lib/native/rungs.ts";
import { findStepFiles } from "../../lib/workbench/ladder/step_files.ts";
import { denoRun, run, Sandbox } from "../fixtures/sandbox.ts";
import { defineKernel, defineLauncher } from "../judge/conventions.ts";
import { correct } from "../judge/correct.ts";

function runTask(box, name, ...args) {
  const ended = run(denoRun(`scripts/${name}.ts`, ...args), { cwd: box.dir });
  return { ...ended, json: args.includes("--json") && ended.stdout && JSON.parse(ended.stdout) };
}

const tryFile = (box, ...args) =>
  runTask(box, "try", ...args, "--cpu", "--json", "--shape", "64", "--out", box.path("out"));

const CHECKED_LAUNCHER = `#include <Rounding.h>
#include "errors.h"
${defineKernel("product")}
void solve(const float* x, const float* y, float* z, int m, int n, int k) {
  product<<<dim3(count(n), count(m)), dim3(SIDE, SIDE)>>>(x, y, z, m, n, k);
  check(Status{});
}`;
const ERRORS_HEADER = "struct Status {};\nvoid check(Status);\n";
const ERRORS_SOURCE = '#include "errors.h"\nvoid check(Status) {}\nint main() {}\n';
const ROUNDING = "inline int count(int size) { return (size + SIDE \u2212 1) / SIDE; }\n";

Deno.test("headers and symbols are found in the project, and named", () => {
  using box = new Sandbox();
  box.write("my project/src/gemm.cu", CHECKED_LAUNCHER);
  box.write("my project/include/errors.h", ERRORS_HEADER);
  box.write("my project/include/rounding.h", `#define SIDE\u00a016\n${ROUNDING}`);
  box.write("my project/src/errors.cu", ERRORS_SOURCE);
  const { json } = tryFile(box, "my project/src/gemm.cu");
  assert.equal(json.status, "correct", JSON.stringify(json));
  assert.match(
    json.notes[0],
    /include\/rounding\.h for Rounding\.h, -I \.\.\/include, --source errors\.cu/,
  );
});

Deno.test("-I, -D and --source reach outside the project", () => {
  using box = new Sandbox();
  box.write("work/gemm.cu", CHECKED_LAUNCHER);
  box.write("a, b/errors.h", ERRORS_HEADER);
  box.write("c/Rounding.h", ROUNDING);
  box.write("c/errors.cu", ERRORS_SOURCE);
  const flags = ["work/gemm.cu", "-I", "a, b", "-Ic", "-DSIDE=16"];
  const explained = runTask(box, "explain", ...flags, "--source", "c/errors.cu", "--json");
  assert.equal(explained.json.call, "solve(A, B, C, M, N, K)", explained.stderr);
  const { json } = tryFile(box, ...flags, "--call", "solve(A, B, C, M, N, K)");
  assert.equal(json.status, "unchecked");
  assert.match(json.notes.join(), /it uses check\(Status\), which is not there/);
  for (const bad of [["-I", "absent"], ["-D", "1x"], ["--source", "c"]]) {
    assert.equal(tryFile(box, "work/gemm.cu", ...bad).status, 2, bad.join(" "));
  }
});

Deno.test("what only a PyTorch binding needs is left out", () => {
  using box = new Sandbox();
  box.write(
    "op.cu",
    `#include <torch/extension.h>
using torch::Tensor;
${defineKernel("product")}
Tensor forward(Tensor a, Tensor b) {
  TORCH_CHECK(a.is_cuda());
  auto c = torch::empty({a.size(0), b.size(1)}, a.options());
  const dim3 grid((b.size(1) + 15) / 16, (a.size(0) + 15) / 16);
  product<<<grid, dim3(16, 16)>>>(a.data_ptr<float>(), b.data_ptr<float>(), c.data_ptr<float>(),
                                  a.size(0), b.size(1), a.size(1));
  return c;
};
PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("forward", &forward); }`,
  );
  const { json } = tryFile(box, "op.cu");
  assert.deepEqual([json.status, json.level], ["correct", "any-shape"], JSON.stringify(json));
  assert.match(json.notes[0], /left out.*torch\/extension\.h/);
});

Deno.test("a file from another toolchain compiles", async () => {
  await correct(
    `#include <concepts>
${defineKernel("product").replace("float sum", "assert(k > int8_t(0));\n  float sum")}
template <std::integral Size>
__declspec(dllexport) void solve(const float* x, const float* y, float* z, int m, int n, int k) {
  product<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)>>>(x, y, z, m, n, k);
  cudaThreadSynchronize();
}`,
    { shape: 64, call: "solve<int>(A, B, C, M, N, K)" },
  );
});

Deno.test("an error in a header names the header, its line and the pasted character", () => {
  using box = new Sandbox();
  box.write("main.cu", `#include "parts/k.cuh"\n${defineLauncher("solve", "product")}`);
  box.write("parts/k.cuh", `\n${defineKernel("product").replace("sum = 0", "sum = \u221e")}`);
  const { status, stdout } = runTask(box, "try", "main.cu", "--cpu");
  assert.equal(status, 1);
  assert.match(stdout, /^parts\/k\.cuh:5: error: .*\n +5 \| float sum = ∞;\n.*U\+221E/);
});

function writeTutorial(box) {
  box.write("src/kernels/1_naive.cuh", defineKernel("naive"));
  box.write("src/kernels/2_both.cuh", defineKernel("second") + defineKernel("third"));
  box.write(
    "src/kernels/common.h",
    "#ifndef GUARD\n#define GUARD\n\nvoid fill(\nfloat* x\n);\n#endif\n",
  );
  box.write(
    "src/runner.cu",
    `#include "kernels/common.h"\n#include "kernels/1_naive.cuh"\n#include "kernels/2_both.cuh"
${defineLauncher("naive", "naive", "float* x, float* y, float* z, int m, int n, int k")}${
      defineLauncher("runSecond", "second")
    }
${
      defineLauncher("runThird", "third").replace(
        "(n + 15) / 16, (m + 15) / 16",
        "(m + 15) / 16, (n + 15) / 16",
      )
    }`,
  );
}

Deno.test("a tutorial's headers are a ladder, under their runner's launches", () => {
  using box = new Sandbox();
  writeTutorial(box);
  const { json, stderr } = runTask(
    box,
    "ladder",
    "src/kernels",
    "--cpu",
    "--json",
    "--shape",
    "128",
  );
  assert.deepEqual(json.map(({ file, verdict }) => [file, verdict]), [
    ["1_naive.cuh", "correct"],
    ["2_both.cuh: runSecond", "correct"],
    ["2_both.cuh: runThird", "correct on squares only"],
  ], stderr);
  assert.ok(json.every((step) => step.sectors_per_load > 0));
  const post = readFileSync(box.path("src", "kernels", "ladder", "post.md"), "utf8");
  assert.match(post, /^-__global__ void second.*\n\+__global__ void third/m);
});

Deno.test("launchers and helpers are not steps", async () => {
  using box = new Sandbox();
  const listSteps = async (directory) =>
    (await findStepFiles(box.path(directory))).map(({ name }) => name);
  writeTutorial(box);
  assert.deepEqual(await listSteps("src"), ["1_naive.cuh", "2_both.cuh"]);
  box.write("flat/shared.cuh", defineKernel("product"));
  for (const name of ["small.cu", "large.cu", "main.cu"]) {
    box.write(`flat/${name}`, '#include "shared.cuh"\n');
  }
  box.write("flat/fill.cu", "__global__ void fill(float* x) { *x = 0; }\n");
  box.write("flat/streamk.cu", rungSource("v6c_streamk"));
  assert.deepEqual(await listSteps("flat"), ["large.cu", "small.cu", "streamk.cu"]);
  for (const name of ["2_tiled", "10_last"]) {
    box.write(`nested/${name}/kernel.cu`, defineKernel("product"));
  }
  assert.deepEqual(await listSteps("nested"), ["2_tiled/kernel.cu", "10_last/kernel.cu"]);
});
