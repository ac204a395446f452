// The judge: it climbs the levels until a probe fails, on the emulator or on a GPU.
import { shapeLabel } from "../../base/shapes.ts";
import { identical } from "../../emulate/inspect.ts";
import type { Machine, Outcome, Run } from "../../emulate/machine.ts";
import { makeProblem, type Problem, withInitialC } from "../../emulate/problem.ts";
import type { Source } from "../../emulate/source.ts";
import type { Gate } from "../../native/rungs.ts";
import type { Finding } from "./causes.ts";
import { diagnose } from "./diagnose.ts";
import { type ErrorMap, mapOf } from "./error_map.ts";
import { isAbove, type Level, squareOnly } from "./levels.ts";
import { firstProbe, type Probe, PROBES, Shapes } from "./probes.ts";
import { type Tiling, toSquareTiling, uniformTiling } from "./tiling.ts";

export interface Failure extends Finding {
  /** The problem that failed, such as "133×141×128 (m and n ragged)". */
  problem: string;
  level: Level;
  map?: ErrorMap;
}

export interface Verdict {
  /** The last level that it passed, and why it passed no more. The cause may be "unchecked". */
  reached?: Level;
  failure?: Failure;
  tiling: Tiling;
  /** The bound that it kept to. */
  gate: Gate;
  /** How many problems it got right, and how many lay outside its own shape rule. */
  passed: number;
  refused: number;
  /** Why it last refused one. */
  refusal?: string;
  /** Its atomic additions can come in any order. */
  varies: boolean;
}

export interface Brief {
  source: Source;
  levels: readonly Level[];
  tiling: Tiling;
  emulated: boolean;
  /** Whether its code has atomics, without which two calls must give the same bits. */
  atomics: boolean;
  /** The bounds to hold it to, in turn, if it misses the source's. */
  reducedGates: readonly Gate[];
}

/** The host code turned the shape down, so the kernel's tiles may be larger than they looked. */
function declined(outcome: Outcome<Run>): boolean {
  if (outcome.kind === "done") return !outcome.passed && outcome.kernelNames?.length === 0;
  if (outcome.kind !== "fault") return outcome.kind === "refused";
  return outcome.finding?.cause === "host-crash" ||
    /is empty/.test(outcome.finding?.evidence ?? "");
}

/** With integers up to this, every partial sum is exact even in the accumulators of these gates. */
export const getMaxInteger = (gates: readonly Gate[]): number =>
  gates.some((gate) => gate.endsWith("-accumulate")) ? 1 : 8;

class Trial {
  readonly #machine: Machine;
  readonly #brief: Brief;
  readonly #verdict: Verdict;
  readonly #maxInteger: number;
  /** The first problem that it got right, and the last. */
  #known: Problem | undefined;
  #previous: { probe: Probe; found: Run } | undefined;

  constructor(machine: Machine, brief: Brief) {
    this.#machine = machine;
    this.#brief = brief;
    const square = brief.tiling.square || squareOnly(brief.source.call);
    const tiling = square ? toSquareTiling(brief.tiling) : { ...brief.tiling, square };
    this.#maxInteger = getMaxInteger([brief.source.gate, ...brief.reducedGates]);
    this.#verdict = { tiling, gate: brief.source.gate, passed: 0, refused: 0, varies: false };
  }

  #run = (problem: Problem): Promise<Outcome<Run>> =>
    this.#machine.run(problem, this.#verdict.gate);

  /** Widens the tiles until the first probe is taken, and returns what came of that probe. */
  async #settleTiling(): Promise<Outcome<Run>> {
    const tryFirst = (tiling: Tiling) => this.#run(this.#problemOf(firstProbe(new Shapes(tiling))));
    const { square, fixed } = this.#verdict.tiling;
    const first = await tryFirst(this.#verdict.tiling);
    const wider = [64, 128, 256].map((side) => ({ ...uniformTiling(side), square }));
    if (first.kind === "refused") wider.push({ ...uniformTiling(128), square: true });
    for (const tiling of declined(first) && !fixed ? wider : []) {
      const outcome = await tryFirst(tiling);
      if (declined(outcome)) continue;
      this.#verdict.tiling = tiling;
      return outcome;
    }
    return first;
  }

  #problemOf({ spec, startsAs }: Probe): Problem {
    const last = this.#previous?.found.expected;
    const problem = makeProblem(spec, this.#maxInteger);
    if (!startsAs || !last) return problem;
    const spoilt = (i: number) => startsAs === "nearly last answer" && i % 97 === 50;
    return withInitialC(problem, (i) => last[i] + Number(spoilt(i)));
  }

  async #attempt(probe: Probe, problem: Problem): Promise<Outcome<Run>> {
    const { reducedGates } = this.#brief;
    const outcome = await this.#run(problem);
    const missed = outcome.kind === "done" && !outcome.passed && probe.suspect === "precision";
    const looserGate = reducedGates.at(reducedGates.indexOf(this.#verdict.gate) + 1);
    if (!missed || !looserGate) return outcome;
    this.#verdict.gate = looserGate;
    return await this.#attempt(probe, problem);
  }

  async #examine(
    probe: Probe,
    shapes: Shapes,
    done?: Outcome<Run>,
  ): Promise<Omit<Failure, "level"> | undefined> {
    const [verdict, previous] = [this.#verdict, this.#previous];
    const { source: { fileName }, emulated, atomics } = this.#brief;
    const problem = this.#problemOf(probe);
    const label = `${shapeLabel(problem)} (${probe.about})`;
    const outcome = done ?? await this.#attempt(probe, problem);
    if (outcome.kind === "refused") {
      verdict.refused++, verdict.refusal = outcome.reason;
      return undefined;
    }
    if (outcome.kind !== "done" || !outcome.passed) {
      const history = { known: this.#known, previous: previous?.found.got };
      const finding = await diagnose({
        probe,
        problem,
        outcome,
        shapes,
        fileName,
        emulated,
        ...history,
        run: this.#run,
      });
      return {
        ...finding,
        problem: label,
        map: outcome.kind === "done" ? mapOf(problem, outcome) : undefined,
      };
    }
    const differs = previous?.probe === probe && !identical(previous.found.got, outcome.got);
    if (differs && !atomics) {
      const evidence = "Two calls were both close, but differed in their bits.";
      return { cause: emulated ? "first-calls-only" : "race", evidence, problem: label };
    }
    verdict.varies ||= differs || Boolean(outcome.addsAtomically);
    verdict.passed++;
    this.#known ??= problem;
    this.#previous = { probe, found: outcome };
  }

  async #runProbes(
    probes: Probe[],
    shapes: Shapes,
    first?: Outcome<Run>,
  ): Promise<Omit<Failure, "level"> | undefined> {
    for (const [index, probe] of probes.entries()) {
      const failure = await this.#examine(probe, shapes, index === 0 ? first : undefined);
      if (failure) return failure;
    }
  }

  /** Whole tiles include squares, so squares get all their probes only when whole tiles fail. */
  async #judgeFirstLevels(): Promise<Failure | undefined> {
    const { levels, source: { call } } = this.#brief;
    const squaresOnly = !levels.includes("whole-tiles");
    if (squaresOnly) this.#verdict.tiling = toSquareTiling(this.#verdict.tiling);
    const first = await this.#settleTiling();
    const shapes = new Shapes(this.#verdict.tiling);
    const { square, fixed } = shapes.tiling;
    const failure = await this.#runProbes(PROBES["whole-tiles"](shapes), shapes, first);
    if (!failure && this.#verdict.passed) {
      this.#verdict.reached = squaresOnly ? "squares" : "whole-tiles";
    }
    if (!failure) return undefined;
    if (!call || square || fixed || ["unchecked", "endless"].includes(failure.cause)) {
      return { ...failure, level: "squares" };
    }
    const passedCount = this.#verdict.passed;
    const onSquares = await this.#runProbes(PROBES["squares"](shapes), shapes);
    if (onSquares || this.#verdict.passed === passedCount) {
      // A mistake that shows itself on a square does not depend on the order of the sizes.
      const isClearer = onSquares?.line !== undefined && onSquares.cause !== failure.cause;
      return { ...isClearer ? onSquares : failure, level: "squares" };
    }
    this.#verdict.reached = "squares";
    return { ...failure, level: "whole-tiles" };
  }

  async verdict(): Promise<Verdict> {
    const { levels, source: { call } } = this.#brief;
    const failure = levels.length ? await this.#judgeFirstLevels() : undefined;
    if (failure) return { ...this.#verdict, failure };
    const shapes = new Shapes(this.#verdict.tiling);
    for (const level of levels.filter((each) => isAbove(each, "whole-tiles"))) {
      const failure = await this.#runProbes(PROBES[level](shapes, call), shapes);
      if (failure) return { ...this.#verdict, failure: { ...failure, level } };
      if (this.#verdict.passed) this.#verdict.reached = level;
    }
    return this.#verdict;
  }
}

export function judge(machine: Machine, brief: Brief): Promise<Verdict> {
  return new Trial(machine, brief).verdict();
}
