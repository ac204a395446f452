// One attempt at a kernel: compile it, have it judged, and on a GPU time it beside its rung.
import { InvalidArgumentError, ToolError } from "../base/errors.ts";
import { checkInteger } from "../base/integers.ts";
import { scratchDir } from "../base/scratch.ts";
import { sameShape, type Shape, square, toShape } from "../base/shapes.ts";
import { CompileError } from "../emulate/diagnostics.ts";
import { ASSUMED_GPU } from "../emulate/gpus.ts";
import { Machine } from "../emulate/machine.ts";
import { readSource, type SourceOptions } from "../emulate/source.ts";
import { profileCommand } from "../measure/profile/command.ts";
import { type Gpu, whyNoGpu } from "../native/device.ts";
import { rungNames } from "../native/rungs.ts";
import type { Row } from "../results/mod.ts";
import { bindKernels, type BindOptions, type BoundKernel } from "./binding/bind.ts";
import { nearestRung } from "./explain/nearest.ts";
import { describeGpu, gpuHost, kernelFileIn, prepareForGpu } from "./gpu.ts";
import { isAbove, type Level, levelNamed, levelsOf } from "./judge/levels.ts";
import { BLANK } from "./judge/probes.ts";
import { judgeOnCpu, sampleFullSize } from "./on_cpu.ts";
import { confirm, time, timeAhead } from "./on_gpu.ts";
import {
  addCounts,
  type Attempt,
  combineAttempts,
  conclude,
  fail,
  resourcesOf,
  timedShape,
  withdrawBlame,
} from "./outcome.ts";

export type { Attempt };

/** What the user's kernel is called in tables and plots. */
export const YOUR_KERNEL = "your_kernel";
export const DEFAULT_SHAPE: Shape = square(2048);
export const DEFAULT_SECONDS = 10;
export const MOST_SECONDS = 3600;

export interface AttemptOptions extends SourceOptions, BindOptions {
  /** Sentences on where the text comes from, for the report. */
  notes?: string[];
  /** The problem to time, 2048³ by default. */
  shape?: Shape | number | string;
  /** The level that an ordinary file must reach. By default, whole tiles. */
  require?: string;
  /** How many seconds one small problem may take before the kernel is killed. */
  timeLimit?: number;
  /** Also run it under ncu. */
  profile?: boolean;
  /** Use the CPU emulator alone, even if there is a GPU. */
  cpu?: boolean;
  device?: number;
  /** The rungs to time beside it. By default, the spine up to the rung that it imitates. */
  beside?: string[] | "nearest";
  /** Time it for as long as a lesson would, and measure the GPU's ceilings too. */
  careful?: boolean;
  /** Called while the compiler works, if there is a GPU. */
  onWaiting?: () => void;
  /** Called when the kernel has passed the judge and its timing starts. */
  onTiming?: () => void;
}

/** The spine of the ladder below a rung, and the rung itself. */
export function ladderUpTo(rung: string | undefined): string[] {
  const spine = rungNames().filter((name) => /^v\d+_/.test(name) && name <= (rung ?? "v7"));
  return rung ? [...new Set([...spine, rung])] : spine;
}

async function addProfile(attempt: Attempt, gpu: Gpu, folder: string): Promise<void> {
  const { shape } = attempt;
  try {
    attempt.profile = await profileCommand({
      ...gpuHost({ device: gpu.index, kernelFile: kernelFileIn(folder), profile: shape }),
      isUserCode: true,
      label: YOUR_KERNEL,
      shape,
      computeCapability: gpu.computeCapability,
    });
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    attempt.notes.push(`Not profiled: ${error.message}.`);
  }
}

interface Bench {
  gpu?: Gpu;
  machine?: Machine;
  kernelFile: string;
  ladder: string[];
  /** The machine is free once this has settled. */
  ahead: Promise<Row[]>;
}

/** A kernel that the emulator finds wrong never reaches the GPU's `machine`. */
async function examine(
  attempt: Attempt,
  bound: BoundKernel,
  { gpu, machine, kernelFile, ladder, ahead }: Bench,
  required: Level,
  options: AttemptOptions,
): Promise<void> {
  const { source, notes } = attempt;
  const { timeLimit: seconds = DEFAULT_SECONDS } = options;
  const { emulator, emulatedShape, features: { atomics, tensorCores, reducedGates } } = bound;
  const asked = { source, levels: levelsOf(source.call), atomics, reducedGates };
  const [{ verdict: emulated, counted, printed }, kernel] = await Promise.all([
    judgeOnCpu(bound, gpu ?? ASSUMED_GPU, asked, seconds),
    machine && prepareForGpu(YOUR_KERNEL, bound, kernelFile),
  ]);

  const { failure, tiling, reached } = emulated;
  const wrong = failure && failure.cause !== "unchecked" && !isAbove(failure.level, required);
  const brief = { ...asked, tiling, emulated: false };
  // The GPU has the source's own size, which its timing verifies.
  const isScaled = emulatedShape && !sameShape(emulatedShape, source.call!.fixedShape!);
  const [verdict, atFullSize, counts] = wrong ? [emulated] : await Promise.all([
    machine && !isScaled ? ahead.then(() => confirm(machine, brief, emulated, notes)) : emulated,
    reached && !emulatedShape &&
    sampleFullSize(emulator, timedShape(attempt, emulated), source.fileName),
    counted(),
  ]);
  attempt.printed = printed || (machine?.printed ?? "");
  conclude(attempt, verdict, required);
  if (attempt.status !== "correct") return;
  if (atFullSize) return fail(attempt, atFullSize);

  if (machine && kernel) {
    options.onTiming?.();
    const guest = {
      kernel: { ...kernel, gate: verdict.gate },
      blank: verdict.reached === "blas" ? undefined : BLANK,
      varying: atomics,
      tensorCores,
    };
    const levels = asked.levels.filter((level) => !isScaled && !isAbove(level, verdict.reached!));
    const nearest = options.beside === "nearest" && nearestRung(attempt.source, counts);
    const timed = await time(machine, {
      guest,
      ladder: nearest ? [nearest] : ladder,
      careful: options.careful,
      ahead: await ahead,
      shape: attempt.shape,
      brief: { ...brief, levels },
      seconds,
    });
    if ("failure" in timed) return fail(attempt, timed.failure);
    attempt.rows = timed.rows;
    if (timed.note) notes.push(timed.note);
  }
  if (counts) addCounts(attempt, counts);
}

/**
 * Compiles, judges and, on a GPU, times a kernel. A kernel that is wrong, faults, never ends or does
 * not compile gives an Attempt that says so. Only bad options and missing tools throw.
 */
export async function attemptKernel(text: string, options: AttemptOptions = {}): Promise<Attempt> {
  if (typeof text !== "string") throw new InvalidArgumentError("the kernel must be a string");
  const { shape = DEFAULT_SHAPE, timeLimit = DEFAULT_SECONDS, profile = false, device } = options;
  checkInteger("the time limit", timeLimit, { min: 1, max: MOST_SECONDS });
  if (device !== undefined) checkInteger("device", device);
  const asked = levelNamed(options.require ?? "whole-tiles");
  const gpu = options.cpu || whyNoGpu() ? undefined : describeGpu(device);
  const source = readSource(text, options);
  const createAttempt = (): Attempt => ({
    status: "unchecked",
    source,
    gpu: gpu?.name,
    shape: toShape(shape),
    diagnostics: [],
    passed: 0,
    rows: [],
    printed: "",
    notes: [...options.notes ?? [], ...!gpu && profile ? ["Not profiled: that needs a GPU."] : []],
  });
  const initial = createAttempt();
  using scratch = scratchDir();
  const kernelFile = kernelFileIn(scratch.path);
  const host = gpu && gpuHost({ device: gpu.index, kernelFile });
  await using machine = host && new Machine(host, scratch.path, timeLimit);
  machine?.start();
  const { beside = ladderUpTo(source.imitates) } = options;
  const ladder = beside === "nearest" ? [] : beside;
  const ahead = machine ? timeAhead(machine, ladder, initial.shape) : Promise.resolve([]);
  if (gpu) options.onWaiting?.();
  const [attempts, guessed]: Attempt[][] = [[], []];
  try {
    for (const bound of await bindKernels(source, gpu ?? ASSUMED_GPU, scratch.path, options)) {
      const attempt = Object.assign(createAttempt(), {
        source: bound.source,
        kernel: bound.name,
        listing: bound.listing,
        diagnostics: bound.compiled.warnings,
        resources: resourcesOf(bound.compiled, bound.kernelNames),
      });
      attempt.notes.push(...bound.notes);
      attempts.push(attempt);
      if (bound.isGuessed) guessed.push(attempt);
      if (bound.isUnbound) continue;
      const bench = { gpu, machine, kernelFile, ladder, ahead };
      await examine(attempt, bound, bench, source.isOrdinary ? asked : "blas", options);
      if (bound.doubt) withdrawBlame(attempt, bound.doubt);
      // A process loads one kernel, and ncu needs the GPU to itself.
      await machine?.[Symbol.asyncDispose]();
      if (gpu && profile && attempt.rows.length) await addProfile(attempt, gpu, scratch.path);
    }
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return { ...initial, status: "compile-error", diagnostics: error.diagnostics };
  }
  return combineAttempts(attempts, guessed);
}
