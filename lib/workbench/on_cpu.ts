// The emulator's part of an attempt, which it has with or without a GPU.
import { type Shape, shapeLabel } from "../base/shapes.ts";
import { machineWidths } from "../emulate/compile.ts";
import type { Emulator } from "../emulate/emulator.ts";
import { explainSeen, explainStop, type Fault } from "../emulate/faults.ts";
import type { Played } from "../emulate/gpus.ts";
import { trace } from "../emulate/trace.ts";
import type { BoundKernel } from "./binding/bind.ts";
import { getTimeoutSeconds } from "./binding/prober.ts";
import { count, type Counts } from "./explain/counts.ts";
import { type Brief, type Failure, judge, type Verdict } from "./judge/judge.ts";
import { isUntiled, lcm, SURVEY_SHAPE, tilingOf, UNTILED } from "./judge/tiling.ts";

const SAMPLE = { blocks: 2, seconds: 3 };
const MOST_SAMPLED_SIDE = 4096;
/** These can come of the blocks that a sample leaves out, or of its time limit. */
const INCONCLUSIVE: Fault["cause"][] = [
  ...["unchecked", "endless", "uninitialised", "unwritten-memory", "assertion", "fault"] as const,
];

export interface Emulated {
  verdict: Verdict;
  /** Repeats the survey with the machine code's widths, if it ran to its end. */
  counted(): Promise<Counts | undefined>;
  printed: string;
}

/** Watches two blocks to learn the kernel's tiles, and then judges it. */
export async function judgeOnCpu(
  { compiled, emulator, emulatedShape, exchangesOperands, passedSide, isOrderUnknown }: BoundKernel,
  gpu: Played,
  brief: Omit<Brief, "tiling" | "emulated">,
  seconds: number,
): Promise<Emulated> {
  const shape = emulatedShape ?? SURVEY_SHAPE;
  // A survey has a process of its own, so that the judge sees the file's first call.
  const survey = async (widths?: Map<number, number>) => {
    await using machine = emulator(Math.min(seconds, SAMPLE.seconds), widths);
    const outcome = await trace(machine, shape, SAMPLE.blocks);
    return { finished: outcome.kind === "done", launches: outcome.launches ?? [] };
  };
  const { finished, launches } = await survey();
  const observed = !finished && launches.some(isUntiled) ? UNTILED : tilingOf(
    finished ? launches : [],
    "bare" in compiled ? compiled.bare : undefined,
    passedSide,
  );
  const side = lcm(observed.m, observed.n);
  const tiling = emulatedShape
    ? { ...shape, stepKnown: false, fixed: shape }
    : { ...observed, ...exchangesOperands && { m: side, n: side } };
  await using machine = emulator(emulatedShape ? getTimeoutSeconds(shape, seconds) : seconds);
  const full = { ...brief, tiling, emulated: true };
  const onSquares = isOrderUnknown && await judge(machine, { ...full, levels: ["squares"] });
  const verdict = onSquares && onSquares.failure ? onSquares : await judge(machine, full);
  const counted = async () => {
    const again = finished && await survey(await machineWidths(compiled));
    if (!again || !again.finished || !again.launches.length) return undefined;
    return count(again.launches, shape, gpu, brief.source.fileName);
  };
  return { verdict, counted, printed: machine.printed };
}

/** Runs two blocks of the timed problem, where a launch or a path may be one that small ones lack. */
export async function sampleFullSize(
  emulator: Emulator,
  shape: Shape,
  fileName: string,
): Promise<Failure | undefined> {
  if (Math.max(shape.m, shape.n, shape.k) > MOST_SAMPLED_SIDE) return undefined;
  await using machine = emulator(SAMPLE.seconds);
  const outcome = await trace(machine, shape, SAMPLE.blocks);
  if (outcome.kind === "refused") return undefined;
  const fault = outcome.kind !== "done"
    ? explainStop(outcome, fileName)
    : outcome.finding?.certain && explainSeen(outcome.finding, fileName);
  if (!fault || INCONCLUSIVE.includes(fault.cause)) return undefined;
  return { ...fault, problem: `${shapeLabel(shape)} (full size)`, level: "squares" };
}
