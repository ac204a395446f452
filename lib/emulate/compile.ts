// Compiles a source once, for the GPU and the emulator alike.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "../base/scratch.ts";
import { findTool, runTool } from "../base/tools.ts";
import type { Gate } from "../native/rungs.ts";
import { CompileLimitError } from "./confinement.ts";
import { lookUpLinkedFiles } from "./cpp/project.ts";
import { CompileError, type Diagnostic, type FileLookup, parseLog } from "./diagnostics.ts";
import { compileWithNvcc, linkForGpu, UNIT } from "./nvcc.ts";
import { type BareLaunch, compileWithNvrtc } from "./nvrtc.ts";
import type { Source } from "./source.ts";
import { architecture, findNvrtc, NO_TOOLKIT } from "./toolkit.ts";

/** What ptxas reports for one kernel. */
export interface Assembled {
  /** Mangled. */
  name: string;
  registers: number;
  sharedBytes: number;
  stackBytes: number;
  spillBytes: number;
}

export type Compiled = ({ bare: BareLaunch } | { objects: string[] }) & {
  /** Such as "sm_90". */
  architecture: string;
  folder: string;
  ptx: string;
  cubin: string;
  kernels: Assembled[];
  warnings: Diagnostic[];
};

function kernelsIn(log: string): Assembled[] {
  return log.split("Compiling entry function '").slice(1).map((part) => {
    const figure = (pattern: RegExp) => Number(pattern.exec(part)?.[1] ?? 0);
    return {
      name: part.slice(0, part.indexOf("'")),
      registers: figure(/Used (\d+) registers/),
      sharedBytes: figure(/(\d+) bytes smem/),
      stackBytes: figure(/(\d+) bytes stack frame/),
      spillBytes: figure(/(\d+) bytes spill stores/),
    };
  });
}

const listOutputFiles = (directory: string) => ({
  folder: directory,
  ptx: join(directory, `${UNIT}.ptx`),
  cubin: join(directory, `${UNIT}.cubin`),
});

export function describeCompiled(
  { log, ...code }: ({ bare: BareLaunch } | { objects: string[] }) & { log: string },
  { fileName }: Source,
  target: string,
  directory: string,
  lookUpFile: FileLookup = lookUpLinkedFiles(directory),
): Compiled {
  const warnings = parseLog(log, fileName, lookUpFile).filter(({ line }) => line !== undefined);
  const files = listOutputFiles(directory);
  return { ...code, ...files, architecture: `sm_${target}`, kernels: kernelsIn(log), warnings };
}

/**
 * For a source that needs no binding. Throws a CompileError. A bare kernel goes to NVRTC first, which is quicker and lets a helper
 * function omit `__device__`, but which has no standard headers.
 */
export async function compile(
  source: Source,
  capability: number,
  folder: string,
): Promise<Compiled> {
  const target = architecture(capability, source.text);
  const withNvcc = () => compileWithNvcc(source, target, folder, "");
  const tryAgain = (first: unknown) => {
    if (!(first instanceof CompileError) || first instanceof CompileLimitError) throw first;
    return withNvcc().catch((second) => {
      if (!(second instanceof CompileError)) throw second;
      // What only one of them refuses, such as printf without its header, is no mistake.
      const lines = new Set(second.diagnostics.map(({ line }) => line));
      const agreed = first.diagnostics.filter(({ line }) => line !== undefined && lines.has(line));
      if (agreed.length) throw new CompileError(agreed);
      throw /calling a .*__host__ function/.test(second.message) ? first : second;
    });
  };
  const output = source.entry && !source.sources?.length && findNvrtc()
    ? await compileWithNvrtc(source, target, listOutputFiles(folder)).catch(tryAgain)
    : await withNvcc();
  return describeCompiled(output, source, target, folder);
}

/** Writes a plugin for libsgemm to `path`. `settings` are tile parameters, such as "BM=64 BN=256". */
export async function compilePlugin(
  source: Source,
  capability: number,
  path: string,
  settings = "",
): Promise<void> {
  using scratch = scratchDir();
  const target = architecture(capability, source.text);
  const { objects } = await compileWithNvcc(source, target, scratch.path, settings);
  await linkForGpu(objects, target, path);
}

/** Whether a mangled name is that of a kernel with one of these names. No names stand for all. */
export const isNamed = (mangled: string, names: readonly string[]): boolean =>
  names.length === 0 ||
  names.some((name) => mangled === name || mangled.includes(`${name.length}${name}`));

export interface Features {
  atomics: boolean;
  tensorCores: boolean;
  /** The bounds that its instructions entitle it to, the tightest first. */
  reducedGates: Gate[];
}

/** What the PTX of these kernels holds, whether or not a call reaches it. */
export function listFeatures({ ptx }: Compiled, kernelNames: readonly string[]): Features {
  const text = readFileSync(ptx, "utf8").split(/^(?=(?:\.\w+ +)*\.(?:entry|func)\b)/m)
    .filter((part) => {
      const entry = /^(?:\.\w+ +)*\.entry +([\w$]+)/.exec(part)?.[1];
      return !entry || isNamed(entry, kernelNames);
    }).join("");
  const products = (text.match(/\b(?:wg)?mma[._][\w.:]+/g) ?? []).join(" ");
  const hasArithmetic = (type: string) =>
    new RegExp(`\\b(?:fma|mul|add)[.\\w]*\\.${type}`).test(text);
  const entitled: [Gate, boolean][] = [
    ["tf32", products.includes(".tf32")],
    ["fp16", Boolean(products) && !/\.(?:tf32|bf16)/.test(products)],
    ["bf16", products.includes(".bf16")],
    [
      "fp16-accumulate",
      hasArithmetic("f16") || /\.f16\.f16\b/.test(products.replace(/\S*\.f32\S*/g, "")),
    ],
    ["bf16-accumulate", hasArithmetic("bf16")],
  ];
  return {
    atomics: /\b(?:atom|red)\.\w/.test(text),
    tensorCores: Boolean(products),
    reducedGates: entitled.flatMap(([gate, isEntitled]) => isEntitled ? [gate] : []),
  };
}

/**
 * For each line of PTX that became a load or a store, how many bytes a lane then moves. ptxas merges
 * neighbouring accesses, so the PTX alone would count too many. Undefined without nvdisasm.
 */
export async function machineWidths({ cubin }: Compiled): Promise<Map<number, number> | undefined> {
  const nvdisasm = findTool("nvdisasm");
  const listing = nvdisasm && await runTool([nvdisasm, "-c", "-gp", "-ndf", cubin], NO_TOOLKIT);
  if (!listing || !listing.ok) return undefined;
  const widths = new Map<number, number>();
  let line = 0;
  const pattern = /ptx_txt[^"]*", line (\d+)|^\s+\/\*\w+\*\/\s+(?:@\S+ )?(?:LD|ST)[GSL]?\b(\S*)/gm;
  for (const [, from, modifiers] of listing.stdout.matchAll(pattern)) {
    if (from) line = Number(from);
    else {
      const bits = Number(/\.[US]?(8|16|64|128|256)\b/.exec(modifiers)?.[1] ?? 32);
      widths.set(line, Math.max(widths.get(line) ?? 0, bits / 8));
    }
  }
  return widths;
}
