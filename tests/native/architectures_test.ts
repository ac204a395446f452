// How GPU_ARCH, the GPUs present and a rung's needs become nvcc flags, with a fake nvcc and GPU.
import assert from "node:assert/strict";
import { projectPath } from "../../lib/base/paths.ts";
import { run, Sandbox } from "../fixtures/sandbox.ts";

/** The machine code that a rung is compiled to, or CMake's complaint. */
function targets(request: string, needs: string, gpus?: string): string {
  using box = new Sandbox();
  const nvcc = box.program("nvcc", "printf 'compute_%s\\n' 75 80 86 89 90 100 120");
  box.program("nvidia-smi", gpus ? `printf '%s\\n' ${gpus}` : "echo 'error 9'; exit 9");
  const script = box.write(
    "probe.cmake",
    `cmake_minimum_required(VERSION 3.22)
     set(CMAKE_CUDA_COMPILER "${nvcc}")
     set(CMAKE_CUDA_COMPILER_VERSION 13.0)
     include("${projectPath("cmake/Architectures.cmake")}")
     sgemm_resolve_architectures(architectures "${request}")
     sgemm_gencode(flags ${needs} "\${architectures}")
     message(STATUS "\${flags}")`,
  );
  const { status, stdout, stderr } = run(["cmake", "-P", script], {
    env: { PATH: `${box.path("bin")}:${Deno.env.get("PATH")}` },
  });
  if (status !== 0) return stderr.replace(/\s+/g, " ");
  return [...stdout.matchAll(/code=(sm_\w+)/g)].map(([, code]) => code).join(" ");
}

Deno.test("the default is the GPUs present, or else Hopper", () => {
  assert.equal(targets("", "Any", "8.6"), "sm_86");
  assert.equal(targets("", "Any", "12.0 8.9 8.9"), "sm_89 sm_120");
  assert.equal(targets("", "Any", "13.0"), "sm_120");
  assert.equal(targets("", "Any"), "sm_90");
  assert.equal(targets("", "Any", "5.2"), "sm_90");
});

Deno.test("architectures are accepted as people write them", () => {
  assert.equal(targets("sm_120,8.6;sm_90a 100-real", "Any", "7.5"), "sm_86 sm_90 sm_100 sm_120");
});

Deno.test("a rung gets the requested architectures that it can use, or else its minimum", () => {
  assert.equal(targets("sm_75,sm_89", "Sm80"), "sm_89");
  assert.equal(targets("sm_75", "Sm80"), "sm_80");
  assert.equal(targets("sm_75", "Sm70"), "sm_75");
  assert.equal(targets("sm_120", "Sm90a"), "sm_90a");
});

Deno.test("an architecture that cannot be built is explained", () => {
  assert.match(targets("ampere", "Any"), /"ampere" is not an architecture such as sm_86/);
  assert.match(targets("sm_70", "Any"), /cannot compile for sm_70.*need CUDA 12/);
  assert.match(targets("", "Any", "7.0"), /cannot compile for sm_70.*need CUDA 12/);
});
