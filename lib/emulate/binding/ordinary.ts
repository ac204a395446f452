// An ordinary file, compiled with fixed sizes that the emulator can run.
import { listTreeDependencies } from "../dependencies.ts";
import { CompileError } from "../diagnostics.ts";
import type { Source } from "../source.ts";
import { architecture } from "../toolkit.ts";
import { type Analysis, analyze, reanalyze } from "./analysis.ts";
import { type Build, build } from "./build.ts";
import type { Candidate } from "./candidate.ts";
import { scaleFixedSizes } from "./fixed_sizes.ts";

export interface OrdinaryBuild extends Build {
  analysis: Analysis;
  /** The size that the source fixes, given the one that was compiled in its place. */
  getOriginalSize(size: number): number;
  /** The candidate as the source has it, given the one that was compiled. */
  getOriginalCandidate(candidate: Candidate): Candidate;
  /** The file with its own sizes. */
  buildOriginal(): Promise<Build>;
}

/** Throws a CompileError. `onDependencies` is called whether it compiles or not. */
export async function buildOrdinary(
  source: Source,
  capability: number,
  scratch: string,
  onDependencies?: (paths: string[] | undefined) => void,
  usesSibling = true,
): Promise<OrdinaryBuild> {
  const target = architecture(capability, source.text);
  let analysis = await analyze(source, target, scratch, usesSibling);
  try {
    const originals = analysis.findTargets().flatMap(({ candidates }) => candidates);
    const scaled = scaleFixedSizes(analysis.program, originals);
    if (scaled.size) analysis = await reanalyze(analysis);
    const built = await build(analysis);
    let original: Promise<Build> | undefined;
    const getKey = ({ origin, callee, line }: Candidate) => [origin, callee?.name, line].join();
    return {
      ...built,
      analysis,
      getOriginalSize: (size) => scaled.entries().find(([, each]) => each === size)?.[0] ?? size,
      getOriginalCandidate: (candidate) =>
        scaled.size && candidate.origin !== "guess" &&
          originals.find((each) => getKey(each) === getKey(candidate)) || candidate,
      buildOriginal: () =>
        original ??= scaled.size
          ? analyze(source, target, scratch, usesSibling).then(build)
          : Promise.resolve(built),
    };
  } catch (error) {
    // The file is not blamed for an error in a source that was only searched for its launch.
    const file = error instanceof CompileError && error.diagnostics[0].file;
    if (!file || !analysis.siblingFileNames?.includes(file)) throw error;
    return await buildOrdinary(source, capability, scratch, undefined, false);
  } finally {
    onDependencies?.(listTreeDependencies(analysis));
  }
}
