// Compiles a file with its host code, and links it into a plugin that libsgemm or the emulator loads.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { projectPath } from "../base/paths.ts";
import { KERNELS_DIR } from "../native/rungs.ts";
import {
  createPlainCandidate,
  type EncodedBinding,
  formatAdapter,
  PLAIN_BINDING,
} from "./binding/adapter.ts";
import type { Call } from "./call.ts";
import { runCompiler } from "./confinement.ts";
import { lookUpLinkedFiles } from "./cpp/project.ts";
import { compileError, type FileLookup } from "./diagnostics.ts";
import { compileOnce, ownRung } from "./own_code.ts";
import { includeFlags, type Source, wrapped } from "./source.ts";
import { nvccCommand } from "./toolkit.ts";

const GUEST_DIR = projectPath("native", "guest");
const HOST_FLAGS = ["-O1", "-Xcompiler=-fPIC,-fvisibility=hidden"];
const [CALLER, CONVERTER] = ["call.o", "convert.o"];
const CALLER_FLAGS = [
  ...[...HOST_FLAGS, `-I${KERNELS_DIR}`, "-include", "device_launch_parameters.h"],
  ...["-c", join(GUEST_DIR, "call.cpp")],
];

/** With these names, nvcc's own files for the unit are unit.ptx and unit.cubin. */
export const UNIT = "unit";
/** The rule for Make in which nvcc lists the unit's headers. */
export const DEPENDENCY_FILE = `${UNIT}.d`;

function bareCall(entry: string): Call {
  const blocks = "sgemm::ceilDiv(M, BM) * sgemm::ceilDiv(N, BN)";
  const gemm = "sgemm::Gemm{M, N, K, alpha, A, lda, B, ldb, beta, C, ldc}";
  return {
    statement: `using namespace sgemm; ${entry}<<<${blocks}, kThreads, 0, stream>>>(${gemm})`,
  };
}

export const listTargetFlags = (architecture: string): string[] => [
  ...["--expt-relaxed-constexpr", "--extended-lambda"],
  `-gencode=arch=compute_${architecture},code=sm_${architecture}`,
];

/** Only writes the unit's dependency file. False if the source cannot be preprocessed. */
export async function scanWithNvcc(
  source: Source,
  architecture: string,
  directory: string,
): Promise<boolean> {
  const [unit, ruleFile] = [join(directory, `${UNIT}.cu`), join(directory, DEPENDENCY_FILE)];
  writeFileSync(unit, wrapped(source, "", ""));
  const flags = [...listTargetFlags(architecture), ...includeFlags(source, directory)];
  return (await runCompiler(nvccCommand(...flags, "-MM", "-MF", ruleFile, unit), directory)).ok;
}

/** A translation unit. */
export interface Unit {
  text: string;
  flags: string[];
  lookUpFile: FileLookup;
  /** It registers a rung itself, so it has no adapter. */
  isRung?: boolean;
  /** The name under which to cache it, if it is all our own code. */
  cacheName?: string;
}

export interface NvccOutput {
  /** The objects to link. */
  objects: string[];
  log: string;
}

async function runNvcc(
  args: string[],
  directory: string,
  isOwnCode = false,
  fileName = "",
  lookUpFile?: FileLookup,
) {
  const { ok, log } = await runCompiler(nvccCommand(...args), directory, isOwnCode);
  if (!ok) throw compileError(log, fileName, lookUpFile);
  return log;
}

export async function compileUnit(
  { fileName }: Source,
  { text, lookUpFile, isRung, cacheName, ...unit }: Unit,
  architecture: string,
  directory: string,
): Promise<NvccOutput> {
  const [input, object, caller] = [`${UNIT}.cu`, `${UNIT}.o`, CALLER].map((f) =>
    join(directory, f)
  );
  writeFileSync(input, `${text}\n`);
  const flags = [
    ...HOST_FLAGS,
    "-lineinfo",
    "-Xptxas=-v",
    ...listTargetFlags(architecture),
    ...unit.flags,
  ];
  const outputFlags = [
    ...["--keep", "--keep-dir", directory, "-MMD", "-MF", join(directory, DEPENDENCY_FILE)],
    ...["-c", input, "-o", object],
  ];
  const compile = () =>
    runNvcc([...flags, ...outputFlags], directory, Boolean(cacheName), fileName, lookUpFile);
  const compileCaller = () => runNvcc([...CALLER_FLAGS, "-o", caller], directory);
  const outputs = ["o", "ptx", "cubin"].map((type) => `${UNIT}.${type}`);
  const compiling = [
    cacheName
      ? compileOnce(
        `${cacheName}-sm_${architecture}`,
        [text, ...flags],
        directory,
        outputs,
        compile,
      )
      : compile(),
    !isRung && compileOnce("call", CALLER_FLAGS, directory, [CALLER], compileCaller),
  ] as const;
  // After a failure the directory is removed, so nothing may still be writing to it.
  await Promise.allSettled(compiling);
  const [log] = await Promise.all(compiling);
  return { objects: isRung ? [object] : [object, caller], log };
}

/** For a source that needs no binding. `settings` are tile parameters, such as "BM=64 BN=256". */
export function compileWithNvcc(
  source: Source,
  architecture: string,
  directory: string,
  settings: string,
): Promise<NvccOutput> {
  const call = source.entry ? bareCall(source.entry) : source.call;
  const after = [
    ...(source.sources ?? []).map((path) => `#include ${JSON.stringify(path)}`),
    call
      ? formatAdapter([createPlainCandidate(call.statement, call.line)], source.fileName)
      : `#include "${GUEST_DIR}/plugin.cuh"`,
  ];
  const unit = {
    text: wrapped(source, `#define SGEMM_TUNE ${JSON.stringify(settings)}`, after.join("\n")),
    flags: includeFlags(source, directory),
    lookUpFile: lookUpLinkedFiles(directory),
    isRung: !call,
    cacheName: settings ? undefined : ownRung(source),
  };
  return compileUnit(source, unit, architecture, directory);
}

/** A function that nothing defines is looked for only when it is called, so `main` may use cuBLAS. */
async function link(inputs: string[], runtime: "static" | "none", path: string): Promise<void> {
  const flags = ["-shared", "--no-device-link", `--cudart=${runtime}`, "-Xlinker=-z,lazy"];
  await runNvcc([...flags, "--cudadevrt=none", ...inputs, "-o", path], dirname(inputs[0]));
}

/** The emulator stands in for the CUDA runtime, and defines the binding. */
export const linkForEmulator = (objects: string[], path: string): Promise<void> =>
  link(objects, "none", path);

export async function linkForGpu(
  objects: string[],
  architecture: string,
  path: string,
  { fields, needsConversion }: EncodedBinding = PLAIN_BINDING,
): Promise<void> {
  const directory = dirname(objects[0]);
  const [binding, converter] = ["binding.cpp", CONVERTER].map((name) => join(directory, name));
  writeFileSync(binding, `extern "C" { int sgemmBinding[] = {${fields.join(", ")}}; }\n`);
  if (needsConversion) {
    const flags = [
      ...[...HOST_FLAGS, `-I${KERNELS_DIR}`, ...listTargetFlags(architecture)],
      ...["-c", join(GUEST_DIR, "convert.cu")],
    ];
    const compile = () => runNvcc([...flags, "-o", converter], directory);
    await compileOnce(`convert-sm_${architecture}`, flags, directory, [CONVERTER], compile);
  }
  await link(
    [...objects, ...needsConversion ? [converter] : [], ...HOST_FLAGS, binding],
    "static",
    path,
  );
}
