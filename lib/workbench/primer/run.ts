// What the primer's programs and puzzles share: they run on the emulator, whatever they compute.
import { scratchDir } from "../../base/scratch.ts";
import { compile } from "../../emulate/compile.ts";
import { CompileError } from "../../emulate/diagnostics.ts";
import { type Emulator, emulatorFor } from "../../emulate/emulator.ts";
import type { Fault } from "../../emulate/faults.ts";
import { ASSUMED_GPU } from "../../emulate/gpus.ts";
import type { Source } from "../../emulate/source.ts";
import type { Block } from "../blocks.ts";
import { CAUSES } from "../judge/causes.ts";
import { compilerBlocks, faultLines } from "../report.ts";

/** What messages call the source in a cell. */
export const YOUR_FILE = "yours.cu";

/** In place of the advice in CAUSES that speaks of a matrix product. */
export type Advice = Partial<Record<Fault["cause"], string>>;

const PAST_THE_END = "Check the index, the test that guards it, and the size that was allocated.";

const GENERAL_ADVICE: Advice = {
  "read-out-of-bounds": PAST_THE_END,
  "write-out-of-bounds": PAST_THE_END,
  "alters-inputs": "The input belongs to the caller. Write only to the output.",
  "uninitialised": "A variable starts with garbage. Give it a value before it is used.",
  "cannot-launch": "A launch is <<<blocks, threads>>>: at least one block, of 1 to 1,024 threads.",
  "host-touches-device": "Only kernels and cudaMemcpy can reach the GPU's memory.",
  "host-crash": "Check the host's own pointers and indices, and that cudaMalloc is given the " +
    "address of a pointer.",
  "fault": "A kernel needs pointers from cudaMalloc: it cannot follow one to the host's memory. " +
    "If it has those, an index is far out of range.",
  "bad-call": "The order is cudaMemcpy(to, from, bytes, direction), after cudaMalloc(&pointer, " +
    "bytes). Sizes are in bytes, not elements.",
  "assertion": "The condition of an assert is false.",
};

/** `opening` leads, as in "Wrong with n = 100." */
export function faultBlocks(
  opening: string,
  fault: Fault,
  source: Source,
  advice: Advice = {},
): Block[] {
  const { cause, evidence } = fault;
  if (cause === "unchecked") {
    return [{ prose: "Not checked.", lead: true }, { prose: `It could not be run: ${evidence}.` }];
  }
  const [title, usual] = CAUSES[cause];
  return [
    { prose: `${opening} Cause: ${title}.`, lead: true },
    { prose: evidence },
    ...faultLines(source, fault),
    { prose: advice[cause] ?? GENERAL_ADVICE[cause] ?? usual },
  ];
}

/** The compiler's messages, and then what `work` says of the compiled source. */
export async function compiledAnd(
  source: Source,
  work: (emulator: Emulator) => Promise<Block[]>,
): Promise<Block[]> {
  using scratch = scratchDir();
  try {
    const compiled = await compile(source, ASSUMED_GPU.computeCapability, scratch.path);
    const found = await work(await emulatorFor(compiled, ASSUMED_GPU));
    return [...compilerBlocks({ source, diagnostics: compiled.warnings }), ...found];
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return [
      { prose: `${source.fileName} does not compile.`, lead: true },
      ...compilerBlocks({ source, diagnostics: error.diagnostics }),
    ];
  }
}
