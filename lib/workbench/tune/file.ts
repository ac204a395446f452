// Sweeps the constants of a user's file. Each candidate is a whole attempt, and so is judged.
import { InvalidArgumentError } from "../../base/errors.ts";
import { scratchDir } from "../../base/scratch.ts";
import type { Shape } from "../../base/shapes.ts";
import { CompileError } from "../../emulate/diagnostics.ts";
import { readSource, type SourceOptions } from "../../emulate/source.ts";
import type { Gpu } from "../../native/device.ts";
import { withoutComments } from "../../native/rungs.ts";
import { attemptKernel, YOUR_KERNEL } from "../attempt.ts";
import { compileSource } from "../binding/bind.ts";
import { combinations, parseSweep, type Sweep } from "./sweep.ts";
import { type Candidate, FINALISTS, type Progress, reasonOf, type Tuning } from "./tune.ts";

/** A user's file, and how to read it. */
export interface TunedFile extends SourceOptions {
  text: string;
}

interface Constant {
  name: string;
  /** Where its digits lie in the text. */
  start: number;
  end: number;
}

const DEFINED = /#[ \t]*define[ \t]+(\w+)[ \t]+\(?(\d+)(?=[uU]?\)?[ \t]*$)/dgm;
const DECLARATION = /\bconst(?:expr)?\b[^;{}=()]*=[^;{}]*;/g;
const DECLARED =
  /\b(\w+)\s*=\s*(?:(?:\w+::)?tunable\s*\(\s*"\w+"\s*,\s*)?(\d+)(?=[uU]?\s*\)?\s*[,;])/dg;

/** Each `#define BM 64`, `constexpr int BM = 64` and `const int BM = tunable("BM", 64)`. */
function constantsIn(text: string): Constant[] {
  const code = withoutComments(text);
  const found = (pattern: RegExp, within: string, offset: number) =>
    [...within.matchAll(pattern)].map(({ 1: name, indices }) => {
      const [start, end] = indices![2]!;
      return { name, start: offset + start, end: offset + end };
    });
  const declared = [...code.matchAll(DECLARATION)].flatMap(({ 0: all, index }) =>
    found(DECLARED, all, index)
  );
  return [...found(DEFINED, code, 0), ...declared].sort((x, y) => x.start - y.start);
}

/** The sweep that `typed` asks for, or else that of the file's `// tune: 32 64` comments. */
export function chooseFileSweep(
  { text, fileName = "the kernel" }: TunedFile,
  typed?: string,
): Sweep {
  const constants = constantsIn(text);
  const names = [...new Set(constants.map(({ name }) => name))];
  const listed = constants.flatMap(({ name, end }): [string, number[]][] => {
    const values = /^.*\/\/\s*tune:([\d, ]+)/.exec(text.slice(end))?.[1].match(/\d+/g);
    return values ? [[name, values.map(Number)]] : [];
  });
  const sweep = typed === undefined || !names.length ? new Map(listed) : parseSweep(typed, names);
  if (sweep.size === 0) {
    throw new InvalidArgumentError(
      `${fileName} has nothing to sweep. Mark a constant: constexpr int ${
        names[0] ?? "BM"
      } = 64;  // tune: 32 64 128`,
    );
  }
  combinations(sweep);
  return sweep;
}

/** The text with its constants changed to `settings`, such as "BM=64 BK=8". */
export function withSettings(text: string, settings: string): string {
  const values = new Map(settings.split(" ").map((item) => item.split("=") as [string, string]));
  return constantsIn(text).reduceRight(
    (edited, { name, start, end }) =>
      values.has(name) ? edited.slice(0, start) + values.get(name) + edited.slice(end) : edited,
    text,
  );
}

async function eachCandidate(
  sweep: Sweep,
  stage: Parameters<Progress>[0],
  assess: (settings: string) => Promise<Candidate>,
  onProgress?: Progress,
): Promise<Candidate[]> {
  const [all, candidates] = [combinations(sweep), [] as Candidate[]];
  for (const settings of all) {
    // Settings can make a bare kernel's launch impossible, which costs only their own row.
    candidates.push(
      await assess(settings).catch((error) => {
        if (error instanceof CompileError) {
          return { settings, status: "invalid", reason: reasonOf(error) };
        }
        if (error instanceof InvalidArgumentError) {
          return { settings, status: "invalid", reason: error.message };
        }
        throw error;
      }),
    );
    onProgress?.(stage, candidates.length, all.length);
  }
  return candidates;
}

/** Only compiles, which needs no GPU. */
export function compileFile(
  file: TunedFile,
  sweep: Sweep,
  capability: number,
  onProgress?: Progress,
): Promise<Candidate[]> {
  readSource(file.text, file);
  return eachCandidate(sweep, "compiled", async (settings) => {
    using scratch = scratchDir();
    await compileSource(
      readSource(withSettings(file.text, settings), file),
      capability,
      scratch.path,
    );
    return { settings, status: "compiled" };
  }, onProgress);
}

export async function tuneFile(
  file: TunedFile,
  sweep: Sweep,
  shape: Shape,
  gpu: Gpu,
  onProgress?: Progress,
): Promise<Tuning> {
  const { fileName } = readSource(file.text, file);
  const assess = async (settings: string): Promise<Candidate> => {
    const options = { ...file, shape, device: gpu.index, beside: [] };
    const { status, diagnostics, failure, notes, rows } = await attemptKernel(
      withSettings(file.text, settings),
      options,
    );
    if (status === "compile-error") throw new CompileError(diagnostics);
    if (failure) {
      return {
        settings,
        status: failure.cause === "cannot-launch" ? "invalid" : "failed",
        reason: failure.evidence,
      };
    }
    const gflops = rows.find(({ kernel }) => kernel === YOUR_KERNEL)?.gflops;
    return gflops
      ? { settings, status: "ok", gflops }
      : { settings, status: "unsupported", reason: notes.at(-1) };
  };
  const fastest = (all: Candidate[]) =>
    all.filter(({ gflops }) => gflops).sort((x, y) => y.gflops! - x.gflops!);
  const candidates = await eachCandidate(sweep, "measured", assess, onProgress);
  const again: Candidate[] = [];
  for (const { settings } of fastest(candidates).slice(0, FINALISTS)) {
    again.push(await assess(settings));
  }
  const [best] = fastest(again);
  const winner = best && { settings: best.settings, gflops: best.gflops! };
  return { rung: fileName, shape, gpu: gpu.name, sweep, candidates, winner };
}
