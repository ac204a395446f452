// Finds why a probe failed: from what the emulator saw, from the wrong numbers, and by experiment.
import { type Shape, shapeLabel, square } from "../../base/shapes.ts";
import { explainSeen, explainStop } from "../../emulate/faults.ts";
import { damage, identical, Mark, summary } from "../../emulate/inspect.ts";
import type { Outcome, Run } from "../../emulate/machine.ts";
import { makeProblem, type Problem, withInitialC } from "../../emulate/problem.ts";
import { padded, type ProblemSpec } from "../../native/problem.ts";
import type { Cause, Finding } from "./causes.ts";
import { allMarked, misplacedSums, unwrittenBand, wrongFormula } from "./patterns.ts";
import type { Probe, Shapes } from "./probes.ts";
import { COMMON_SIDE, fitsASquare, lcm, SURVEY_SHAPE } from "./tiling.ts";

/** A probe that failed, and the means to experiment. */
export interface Case {
  probe: Probe;
  problem: Problem;
  outcome: Exclude<Outcome<Run>, { kind: "refused" }>;
  shapes: Shapes;
  fileName: string;
  /** Whether it ran on the emulator, which sees every race. */
  emulated: boolean;
  /** The first problem that it got right, and the last result. */
  known?: Problem;
  previous?: Float32Array;
  run(problem: Problem): Promise<Outcome<Run>>;
}

type Done = Extract<Outcome<Run>, { kind: "done" }>;

/** These follow from many mistakes, so a deeper cause is looked for. */
const SYMPTOMS: Partial<Record<Cause, string>> = {
  "read-out-of-bounds": " That is a read out of bounds.",
  "write-out-of-bounds": " That is a write out of bounds.",
  "unwritten-memory": "",
};

async function passes({ run }: Case, problem: Problem): Promise<boolean> {
  const outcome = await run(problem);
  return outcome.kind === "done" && outcome.passed;
}

const varied = ({ probe }: Case, changes: Partial<ProblemSpec>) =>
  makeProblem({ ...probe.spec, ...changes });
const listed = (words: string[]) =>
  new Intl.ListFormat("en-GB", { type: "disjunction" }).format(words);

/** The cause, and a sentence to add to what was seen. */
type Lead = { cause: Cause; evidence: string } | undefined;

/** Something other than the inputs decides the result. */
async function carriedOver(at: Case, found: Done): Promise<Lead> {
  const { problem, known, previous, probe } = at;
  for (let again = 0; again < 3 && !at.emulated; again++) {
    const outcome = await at.run(problem);
    if (outcome.kind === "done" && problem.exact && !identical(outcome.got, found.got)) {
      return { cause: "race", evidence: "The same inputs then gave a different C." };
    }
  }
  if (known && !await passes(at, known)) {
    return {
      cause: "first-calls-only",
      evidence: "A problem that it got right at first now fails too.",
    };
  }
  if (probe.startsAs && previous && identical(previous, found.got)) {
    return { cause: "stale-result", evidence: "C is the result of the call before." };
  }
  if (
    !known && allMarked(found, Mark.unwritten) && await passes(at, withInitialC(problem, () => NaN))
  ) {
    return { cause: "stale-result", evidence: "It stores a result only where C holds NaN." };
  }
}

function transposition(cube: Problem, outcome: Outcome<Run>): Lead {
  const formula = outcome.kind === "done" ? wrongFormula(cube, outcome) : undefined;
  if (formula?.cause !== "transposed") return undefined;
  return { ...formula, evidence: `At ${shapeLabel(cube)}: ${formula.evidence}` };
}

/**
 * A transposed A looks to the survey like a share of k, so the square of whole tiles can be too
 * large for a slow CPU to finish. A transposition that shows on a smaller one is just as certain.
 */
async function onSmallSquare(at: Case): Promise<Lead> {
  const { tiling, cube } = at.shapes;
  const side = lcm(tiling.m, tiling.n, COMMON_SIDE);
  if (!at.emulated || tiling.stepKnown || side >= Math.min(cube.k, SURVEY_SHAPE.k)) {
    return undefined;
  }
  const small = varied(at, square(side));
  return transposition(small, await at.run(small));
}

/** It fails on whole tiles, so a square and another count of K tiles are tried. */
async function onWholeTiles(at: Case, found: Done): Promise<Lead> {
  const { problem, shapes: { tiling, cube } } = at;
  const right = (shape: Shape) => `It is right at ${shapeLabel(shape)}`;
  const isCube = problem.m === problem.n && problem.n === problem.k;
  const asCube = isCube ? problem : fitsASquare(tiling) ? varied(at, cube) : undefined;
  const outcome = isCube ? found : asCube && await at.run(asCube);
  const transposed = asCube && outcome && transposition(asCube, outcome);
  if (transposed) return transposed;
  const deeper = varied(at, { k: problem.k + tiling.k });
  if (tiling.stepKnown && !tiling.square && await passes(at, deeper)) {
    const tiles = problem.k / tiling.k;
    const evidence = `That is an ${tiles % 2 ? "odd" : "even"} number of K tiles, ${tiles} of ` +
      `${tiling.k}. ${right(deeper)}, which has ${tiles + 1}.`;
    return { cause: "k-tile-count", evidence };
  }
  if (outcome?.kind !== "done" || !outcome.passed) return undefined;
  const band = unwrittenBand(problem, found);
  if (band) return { cause: "grid", evidence: `${band} are unwritten. ${right(cube)}.` };
  return { cause: "sizes", evidence: `${right(cube)}, where m, n and k are equal.` };
}

/** Pads one matrix at a time. */
async function whichStrides(at: Case): Promise<Lead> {
  const packed = padded(at.problem, [0, 0, 0]);
  if (!await passes(at, varied(at, packed))) return undefined;
  const ignored: string[] = [];
  for (const name of ["lda", "ldb", "ldc"] as const) {
    if (!await passes(at, varied(at, { ...packed, [name]: at.probe.spec[name] }))) {
      ignored.push(name);
    }
  }
  const when = ignored.length
    ? `when ${listed(ignored)} is more than a row's length`
    : "when padded";
  return { cause: "strides", evidence: `It is right when packed, and wrong ${when}.` };
}

async function lead(at: Case, found: Done, symptom: Finding | undefined): Promise<Lead> {
  const { problem, probe: { suspect, about } } = at;
  const state = symptom ? undefined : await carriedOver(at, found);
  if (state) return state;
  if (suspect === "strides") return await whichStrides(at);
  const formula = symptom ? undefined : wrongFormula(problem, found, at.shapes.tiling.k);
  if (formula && !(suspect && formula.cause === "no-sums")) return formula;
  if (about !== "whole tiles") return undefined;
  return await onSmallSquare(at) ?? await onWholeTiles(at, found);
}

function plainly({ problem, probe: { suspect } }: Case, found: Done): NonNullable<Lead> {
  if (allMarked(found, Mark.unwritten)) {
    return { cause: suspect ?? "unwritten", evidence: "Nothing was stored there." };
  }
  const unwritten = found.bad.filter((i) => found.marks[i] === Mark.unwritten).length;
  if (!suspect && unwritten > found.bad.length / 4) {
    return { cause: "unwritten", evidence: `Nothing was stored in ${unwritten} of them.` };
  }
  const cause = suspect ?? (allMarked(found, Mark.nan) ? "nan" : "unknown");
  return cause === "unknown" && misplacedSums(problem, found) || { cause, evidence: "" };
}

export async function diagnose(at: Case): Promise<Finding> {
  const { outcome, problem, fileName, probe: { suspect } } = at;
  if (outcome.kind !== "done") return explainStop(outcome, fileName);
  const seen = outcome.finding ? explainSeen(outcome.finding, fileName) : damage(problem, outcome);
  if (seen && !(seen.cause in SYMPTOMS)) return seen;
  if (!seen && outcome.kernelNames?.length === 0 && allMarked(outcome, Mark.unwritten)) {
    return { cause: "no-launch", evidence: "The call returned without launching a kernel." };
  }
  const deeper = await lead(at, outcome, seen);
  if (!seen) {
    const { cause, evidence } = deeper ?? plainly(at, outcome);
    return { cause, evidence: `${summary(problem, outcome)} ${evidence}`.trim() };
  }
  const atAnEdge =
    (suspect === "ragged-edge" || suspect === "last-k-tile" || suspect === "k-tile-count") &&
    seen.cause !== "write-out-of-bounds";
  const cause = deeper?.cause ?? (atAnEdge ? suspect : seen.cause);
  const named = cause === seen.cause ? "" : SYMPTOMS[seen.cause];
  return { ...seen, cause, evidence: `${seen.evidence}${named} ${deeper?.evidence ?? ""}`.trim() };
}
