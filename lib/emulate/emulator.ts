// Builds native/emulator/, and starts it on a compiled kernel.
import * as fs from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import process from "node:process";
import pLimit from "p-limit";
import { versionOf } from "../base/cache.ts";
import { digest } from "../base/digest.ts";
import { SgemmError } from "../base/errors.ts";
import { makeAtomic } from "../base/files.ts";
import { buildDir, projectPath } from "../base/paths.ts";
import { scratchDir } from "../base/scratch.ts";
import type { BuildProgress } from "../native/build.ts";
import { fingerprint, projectTree } from "../native/build_state.ts";
import { KERNELS_DIR } from "../native/rungs.ts";
import { type EncodedBinding, PLAIN_BINDING } from "./binding/adapter.ts";
import type { Compiled } from "./compile.ts";
import { runCompiler } from "./confinement.ts";
import { compileError } from "./diagnostics.ts";
import { type Played, threadsPerSm } from "./gpus.ts";
import { Machine } from "./machine.ts";
import { linkForEmulator } from "./nvcc.ts";
import { nvccCommand, requireNvcc } from "./toolkit.ts";

/** The parts of the library that a rung or the emulator calls. */
const FROM_LIBRARY = [
  "harness/host_judge.cpp",
  "harness/json.cpp",
  "core/cost/models.cpp",
  "core/cost/products.cpp",
  "core/cost/blockscale.cpp",
];
const HOST_FLAGS = "-march=native,-ffp-contract=off,-Wall,-Wextra,-Wno-unknown-pragmas";
/** The emulator ends an endless kernel itself, and names its line. Only host code outlasts this. */
const GRACE_SECONDS = 2;

const inFolder = (folder: string) =>
  fs.readdirSync(projectPath("native", "emulator", folder)).filter((name) => name.endsWith(".cpp"))
    .map((name) => join("emulator", folder, name));

/** Each folder is one unit, since parsing the standard headers is most of a small file's time. */
async function make(program: string, strict: boolean, onProgress?: BuildProgress): Promise<void> {
  using scratch = scratchDir();
  const units = [
    { files: inFolder("instructions"), level: 3 },
    { files: inFolder("machine"), level: 3 },
    { files: [...inFolder("runtime"), ...inFolder(".")], level: 0 },
    { files: inFolder("ptx"), level: 1 },
    { files: FROM_LIBRARY, level: 3 },
  ];
  const must = async (...args: string[]) => {
    const { ok, log } = await runCompiler(nvccCommand(...args), scratch.path, true);
    if (!ok) {
      throw new SgemmError(`cannot build the CPU emulator: ${compileError(log, "").message}`);
    }
  };
  let done = 0;
  const steps = units.length + 1;
  onProgress?.(done, steps);
  const objects = await pLimit(availableParallelism()).map(units, async ({ files, level }, i) => {
    const [unit, object] = ["cpp", "o"].map((type) => join(scratch.path, `${i}.${type}`));
    fs.writeFileSync(
      unit,
      files.map((file) => `#include "${projectPath("native", file)}"\n`).join(""),
    );
    await must(
      ...[`-O${level}`, `-Xcompiler=${HOST_FLAGS}${strict ? ",-Werror" : ""}`, `-I${KERNELS_DIR}`],
      ...["-include", "device_launch_parameters.h", "-c", unit, "-o", object],
    );
    onProgress?.(++done, steps);
    return object;
  });
  const runtimes = ["--cudart=none", "--cudadevrt=none", "--no-device-link", "-ldl", "-lpthread"];
  await must(...objects, ...runtimes, "-Xlinker=--export-dynamic", "-o", program);
}

let built: { path: string; done: Promise<void> } | undefined;

/** The program, which is compiled once for each version of the sources and kind of processor. */
export async function buildEmulator(
  onStart?: () => void,
  onProgress?: BuildProgress,
): Promise<string> {
  // Editing a kernel must not cost a rebuild, and the emulator holds no CUDA.
  const key = digest(
    fingerprint(projectTree(), (file) => !file.endsWith(".cu")),
    cpus()[0]?.model ?? "",
    versionOf(requireNvcc()),
  );
  const path = join(buildDir(), "workbench", `emulator-${key}`);
  if (fs.existsSync(path)) return path;
  if (built?.path !== path) {
    onStart?.();
    const done = makeAtomic(
      path,
      (draft) => make(draft, Boolean(process.env.SGEMM_WERROR), onProgress),
    );
    built = { path, done: done.finally(() => built = undefined) };
  }
  await built.done;
  return path;
}

/** Starts a process with a time limit for each call, and with the result of `machineWidths`. */
export type Emulator = (
  seconds: number,
  widths?: Map<number, number>,
  binding?: EncodedBinding,
) => Machine;

/** Readies a compiled kernel to run as on `gpu`. */
export async function emulatorFor(compiled: Compiled, gpu: Played): Promise<Emulator> {
  const plugin = join(compiled.folder, "emulated.so");
  const [program] = await Promise.all([
    buildEmulator(),
    "objects" in compiled && linkForEmulator(compiled.objects, plugin),
  ]);
  const quoted = (path: string) => `"${path.replace(/["\\]/g, "\\$&")}"`;
  const { computeCapability, smCount, sharedBytesPerBlock, sharedBytesPerSm, memoryBytes } = gpu;
  const limits = [sharedBytesPerBlock, sharedBytesPerSm, threadsPerSm(gpu), memoryBytes];
  return (seconds, widths, binding = PLAIN_BINDING) => {
    const folder = fs.mkdtempSync(join(compiled.folder, "emulator-"));
    const setup = [
      ["gpu", computeCapability, smCount, ...limits],
      ["seconds", seconds],
      ["binding", ...binding.fields],
      ...[...widths ?? []].map((width) => ["width", ...width]),
      ...compiled.kernels.map((
        { name, registers, sharedBytes, stackBytes, spillBytes },
      ) => ["kernel", name, registers, sharedBytes, stackBytes, spillBytes]),
      ["ptx", quoted(compiled.ptx)],
      "bare" in compiled
        ? ["bare", compiled.bare.entry, compiled.bare.bm, compiled.bare.bn, compiled.bare.threads]
        : ["plugin", quoted(plugin)],
    ];
    fs.writeFileSync(join(folder, "setup"), setup.map((line) => `${line.join(" ")}\n`).join(""));
    return new Machine(
      { command: [program, join(folder, "setup")], readablePaths: [program, compiled.folder] },
      folder,
      seconds + GRACE_SECONDS,
    );
  };
}
