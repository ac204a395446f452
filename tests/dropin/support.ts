/** The drop-in beside a fake libsgemm.so, and programs that call a fake cuBLAS. See fake/. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildDir } from "../../lib/base/paths.ts";
import { dropinPath } from "../../lib/native/dropin/preload.ts";
import { run, Sandbox } from "../fixtures/sandbox.ts";

let built = false;

/** A path in the build folder, once the tests' programs are there. */
export function builtFile(...parts: string[]): string {
  if (!built) {
    dropinPath();
    const dir = buildDir();
    const cmake = ["cmake", "--build", dir, "--parallel", "2", "--target", "dropin-tests"];
    const { status, stdout, stderr } = run(["flock", join(dir, "build.lock"), ...cmake]);
    assert.equal(status, 0, stdout + stderr);
    built = true;
  }
  return join(buildDir(), ...parts);
}

export const fake = (...parts: string[]): string => builtFile("fake_cublas", ...parts);

/** A sandbox whose `folder` has the drop-in and the fake library. */
export function installed(folder = "lib"): Sandbox & { dropin: string; library: string } {
  const box = new Sandbox();
  const copy = (from: string, name: string) => box.write(join(folder, name), readFileSync(from));
  return Object.assign(box, {
    dropin: copy(builtFile("libsgemm_dropin.so"), "libsgemm_dropin.so"),
    library: copy(fake("libfake_sgemm.so"), "libsgemm.so"),
  });
}

/** A real cuBLAS on the search path would take the fakes' place. */
export const CLEAN = { LD_LIBRARY_PATH: undefined, NVIDIA_TF32_OVERRIDE: undefined };
