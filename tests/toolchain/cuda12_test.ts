// Really installs CUDA 12.9 for a copy of the project at an awkward path, and builds with it.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { Sandbox } from "../fixtures/sandbox.ts";
import { snapshot, succeed } from "../package/install.ts";
import { FULL } from "../support/full.ts";

/** What CUDA 13's activation has set, which 12.9's would add to. */
const ACTIVATED = /^(CONDA|PIXI_(?!CACHE)|NVCC|CMAKE|CUDACXX|SGEMM)|FLAGS/;

Deno.test("a V100's toolchain builds and judges", { ignore: !FULL }, async (t) => {
  using box = new Sandbox();
  const cwd = box.path("Bob's projets, été", "sgemm ladder");
  mkdirSync(cwd, { recursive: true });
  snapshot(cwd);
  box.program("nvidia-smi", "echo '535.183.01, 7.0'");
  const inherited = Object.keys(process.env).filter((name) => ACTIVATED.test(name));
  const env = {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    PATH: `${box.path("bin")}:${process.env.PATH}`,
    CUDA_VISIBLE_DEVICES: "",
    SGEMM_CACHE: box.path("caché"),
    SGEMM_WERROR: "1",
  };
  const task = (...args: string[]) => succeed([join(cwd, "scripts/run"), ...args], { cwd, env });

  await t.step("the library builds for Volta and Hopper, with warnings as errors", () => {
    const flags = ["-DSGEMM_WERROR=ON", "-DGPU_ARCH=sm_70,sm_90"];
    assert.match(task("exec", "cmake", "-S", ".", "-B", "build", ...flags), /NVIDIA 12\.9/);
    task("build");
  });

  await t.step("a second build links nothing", () => {
    const linked = () => statSync(join(cwd, "build/libsgemm.so")).mtimeMs;
    const before = linked();
    task("exec", "cmake", "--build", "build");
    assert.equal(linked(), before);
  });

  await t.step("inspectRung reads both", () => {
    const program = `import { inspectRung } from "./lib/measure/profile/inspect.ts";
      for (const [rung, arch] of [["v7_wmma", "sm_70"], ["v8_wgmma", "sm_90a"]]) {
        const found = await inspectRung(rung, { arch });
        console.log(found.arch, found.main.registers > 0);
      }`;
    assert.equal(task("exec", "deno", "eval", program), "sm_70 true\nsm_90a true\n");
  });

  await t.step("try judges a file through nvcc, and one through NVRTC", () => {
    const samples = [
      "examples/kernels/whole_tiles.cu",
      "tests/released/kernels/completed_v5_vectorize.cu",
    ];
    for (const sample of samples) {
      const file = box.path("mon noyau é.cu");
      copyFileSync(join(cwd, sample), file);
      assert.equal(JSON.parse(task("try", file, "--json")).status, "correct", sample);
    }
  });
});
