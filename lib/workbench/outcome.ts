// What an attempt found, and how a verdict becomes its status.
import { sameShape, type Shape, shapeLabel, square } from "../base/shapes.ts";
import { type Compiled, isNamed } from "../emulate/compile.ts";
import type { Diagnostic } from "../emulate/diagnostics.ts";
import type { Source } from "../emulate/source.ts";
import type { Profile, Row } from "../results/mod.ts";
import type { Counts } from "./explain/counts.ts";
import { mendFirst, missingTechnique, type Shortfall } from "./explain/shortfalls.ts";
import type { Failure, Verdict } from "./judge/judge.ts";
import { getLevelNumber, isAbove, type Level } from "./judge/levels.ts";
import { inWholeTiles, type Tiling, toSquareTiling } from "./judge/tiling.ts";

/** Of the judged kernel with the most registers. */
export interface Resources {
  architecture: string;
  registers: number;
  sharedBytes: number;
  spillBytes: number;
}

export interface Attempt {
  /** "unchecked" means that it compiled, but that nothing here can run it. */
  status: "correct" | "wrong" | "compile-error" | "unchecked";
  source: Source;
  /** The launcher or the kernel that it is about, in an ordinary file. */
  kernel?: string;
  /** That kernel's own code, if the file has several. */
  listing?: string;
  /** If the file has several kernels, the attempt at each. This one is the least good of them. */
  kernels?: Attempt[];
  /** The GPU's name, or undefined if there was only the CPU emulator. */
  gpu?: string;
  shape: Shape;
  diagnostics: readonly Diagnostic[];
  resources?: Resources;
  /** The last level that it passed, and the multiples of m, n and k that are whole tiles. */
  level?: Level;
  tiling?: Tiling;
  /** Why it is wrong. */
  failure?: Failure;
  /** Why a correct file passes no further level. */
  next?: Failure;
  /** How many small problems it got right. */
  passed: number;
  /** For a correct kernel: what a sample of its blocks did, and what to mend first. */
  counts?: Counts;
  mend?: Shortfall;
  /** Whether those counts show the technique of the rung that it imitates. */
  technique?: { shown: boolean; missing?: Shortfall };
  /** The kernel, the ladder up to its rung, and cuBLAS. Empty unless it was timed on a GPU. */
  rows: Row[];
  profile?: Profile;
  /** The start of what the kernel printed. */
  printed: string;
  notes: string[];
}

export function resourcesOf(
  { kernels, architecture }: Compiled,
  kernelNames: readonly string[],
): Resources | undefined {
  const [most] = kernels.filter(({ name }) => isNamed(name, kernelNames)).sort((x, y) =>
    y.registers - x.registers
  );
  return most &&
    {
      architecture,
      registers: most.registers,
      sharedBytes: most.sharedBytes,
      spillBytes: most.spillBytes,
    };
}

export function fail(attempt: Attempt, failure: Failure): void {
  if (failure.cause === "unchecked") {
    attempt.notes.push(`It could not be run: ${failure.evidence}.`);
  }
  const status = failure.cause === "unchecked" ? "unchecked" : "wrong";
  const level = failure.level === "squares" ? undefined : attempt.level;
  Object.assign(attempt, { status, level, next: undefined }, status === "wrong" && { failure });
}

/** The shape that was asked for, or the nearest that an ordinary file is right on. */
export function timedShape({ shape, source }: Attempt, { reached, tiling }: Verdict): Shape {
  if (source.call?.fixedShape) return source.call.fixedShape;
  if (reached === "squares") return inWholeTiles(shape, toSquareTiling(tiling));
  if (reached === "whole-tiles") return inWholeTiles(shape, tiling);
  return tiling.square && source.call ? square(shape.n) : shape;
}

/** Records a verdict, and fits the timed shape to it. */
export function conclude(attempt: Attempt, verdict: Verdict, required: Level): void {
  const { reached, failure, tiling, passed, refused, refusal, gate, varies } = verdict;
  Object.assign(attempt, { level: reached, tiling, passed, source: { ...attempt.source, gate } });
  attempt.status = passed ? "correct" : "unchecked";
  if (refused) attempt.notes.push(`It refused ${refused} of the judge's problems: ${refusal}.`);
  if (failure && !isAbove(failure.level, required)) return fail(attempt, failure);
  attempt.next = failure;
  if (varies) {
    attempt.notes.push("It adds with atomics, in any order, so its bits vary between runs.");
  }
  const { shape } = attempt;
  attempt.shape = timedShape(attempt, verdict);
  if (sameShape(shape, attempt.shape) || attempt.source.call?.fixedShape) return;
  attempt.notes.push(
    `It does not take ${shapeLabel(shape)}, so ${shapeLabel(attempt.shape)} stands in.`,
  );
}

/** A failure under a call that the judge guessed is not the kernel's. */
export function withdrawBlame(attempt: Attempt, doubt: string): void {
  const { status, next } = attempt;
  if (next) {
    attempt.next = {
      ...next,
      cause: "unchecked",
      evidence: "it fails under a call that its author did not write",
      map: undefined,
    };
  }
  if (status !== "wrong") return;
  Object.assign(attempt, { status: "unchecked", failure: undefined });
  attempt.notes.push(doubt);
}

const STATUS_ORDER: Attempt["status"][] = ["compile-error", "wrong", "unchecked", "correct"];

/**
 * The verdict on a file: that of its least good kernel, or of its last one if all are as good.
 * `guessed` kernels, whose call is not their author's, count only if there are no others.
 */
export function combineAttempts(attempts: Attempt[], guessed: Attempt[]): Attempt {
  if (attempts.length === 1) return attempts[0];
  const others = attempts.filter((each) => !guessed.includes(each));
  const [worst] = (others.length ? others : attempts).toReversed().sort((x, y) =>
    STATUS_ORDER.indexOf(x.status) - STATUS_ORDER.indexOf(y.status) ||
    getLevelNumber(x.level) - getLevelNumber(y.level)
  );
  return { ...worst, kernels: attempts };
}

export function addCounts(attempt: Attempt, counts: Counts): void {
  const { imitates } = attempt.source;
  const missing = imitates ? missingTechnique(counts, imitates) : undefined;
  Object.assign(attempt, { counts, mend: mendFirst(counts) });
  if (imitates) attempt.technique = { shown: !missing, missing };
}
