/** Builds the CPU stand-in for libsgemm.so, to be used through SGEMM_LIBRARY. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { buildDir, projectPath } from "../../lib/base/paths.ts";
import { nvccCommand } from "../../lib/emulate/toolkit.ts";

/**
 * What FAKE_SGEMM_DEFECTS can plant, as "v1_coalesce:wrong,cublas_tf32:misnamed" or "gpu:absent".
 *
 * - wrong: one element is far off. inexact: it is off by one bit. beta: it is off when beta ≠ 0.
 * - late, unrepeatable: the timed calls leave it far off, or one bit off.
 * - distant: it differs too much from cuBLAS. misnamed: cublas_tf32 is not TF32.
 * - fault: it faults when m is odd, and every later call fails.
 * - hidden: a call alone takes 100 times as long as it is timed at. instant: both take no time.
 * - slow: each timed call takes 200 ms. unavailable: it cannot run on this GPU.
 * - hungry: its workspace does not fit.
 * - gpu:small: 14 SMs and 1.5 GiB. gpu:crowded: only 1 MiB of what it calls free can be had.
 */
export function fakeEnv(defects = ""): Record<string, string> {
  return { SGEMM_LIBRARY: fakeLibrary(), FAKE_SGEMM_DEFECTS: defects };
}

/** The path of the library, which is compiled once for each version of its sources. */
export function fakeLibrary(): string {
  const folder = projectPath("tests", "support", "fake");
  const files = readdirSync(folder).sort().map((name) => join(folder, name));
  // A verdict on matrices in host memory needs no GPU, so that part is the real one.
  files.push(...["host_judge.cpp", "gate.h"].map((name) => projectPath("native", "harness", name)));
  const hash = createHash("sha256");
  for (const file of files) hash.update(readFileSync(file));
  const library = join(buildDir(), "fake", `libfake-${hash.digest("hex").slice(0, 12)}.so`);
  if (existsSync(library)) return library;

  mkdirSync(join(buildDir(), "fake"), { recursive: true });
  const draft = `${library}.${process.pid}`;
  const sources = files.filter((file) => file.endsWith(".cpp"));
  const [nvcc, ...args] = nvccCommand(
    ...["-O1", "-shared", "--cudart=none", "--cudadevrt=none", "--no-device-link"],
    ...["-Xcompiler=-Wall,-Werror,-fPIC,-static-libstdc++", "-Xlinker=--exclude-libs,ALL"],
    ...[`-I${projectPath("kernels")}`, "-include", "device_launch_parameters.h"],
    ...[...sources, "-o", draft],
  );
  execFileSync(nvcc, args);
  renameSync(draft, library);
  return library;
}
