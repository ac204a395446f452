// A folder's verdicts as the steps of a ladder, and as rows of results.
import { formatShape, sameShape, type Shape } from "../../base/shapes.ts";
import type { RatedRow } from "../../present/select.ts";
import { problemKey } from "../../results/derived.ts";
import { isTimed, type Profile, type Row, speedup, withDerived } from "../../results/mod.ts";
import type { RunInfo } from "../../results/row.ts";
import { type Attempt, YOUR_KERNEL } from "../attempt.ts";
import type { Done } from "../batch/batch.ts";
import { attemptOf, type Judged, verdictWords } from "../batch/verdict.ts";
import { nearestRung } from "../explain/nearest.ts";

export interface Step extends Done {
  /** Only for a step that is right. */
  right?: Attempt;
  /** The last step before it that is right. */
  parent?: Step;
  nearest?: string;
  /** Its `kernel` is the file's name, which no rung can have. */
  row: RatedRow;
  /** The rows of cuBLAS and of its nearest rung, from the same run. */
  beside: RatedRow[];
  profile?: Profile;
}

const referenceKey = (row: Row) => `${row.kernel} ${formatShape(row)}`;

/**
 * Each file is timed in a process of its own. This makes one run of the verdicts that pass through
 * it, in which cuBLAS, each rung and the ceilings have the figures that were measured first.
 */
export function asOneRun(): (judged: Judged) => Judged {
  let first: Row | undefined;
  const references = new Map<string, Row>();
  const amend = (attempt: Attempt): Attempt => {
    const rows = attempt.rows.map((measured) => {
      const row = { ...measured, ...runOf(first ??= measured) };
      return row.kernel === YOUR_KERNEL ? row : references.getOrInsert(referenceKey(row), row);
    });
    return { ...attempt, rows, ...attempt.kernels && { kernels: attempt.kernels.map(amend) } };
  };
  return (judged) => "rows" in judged ? amend(judged) : judged;
}

/** A file with several kernels is a step for each, whose code is that kernel's own. */
export function splitKernels(done: Done): Done[] {
  return attemptOf(done.judged)?.kernels?.map((judged) => ({
    ...done,
    name: `${done.name}: ${judged.kernel}`,
    judged,
    file: done.file && { ...done.file, text: judged.listing ?? "", headers: new Map() },
  })) ?? [done];
}

const NO_RUN: RunInfo = {
  ...{ run: "", date: "", label: "", gpu: "", computeCapability: "", driver: "", cuda: "" },
  ...{ cublas: "", commit: "", sources: "", l2Flush: false },
};

function runOf(row: Row): RunInfo {
  const isOfRun = (key: string) => key in NO_RUN || key.startsWith("ceiling");
  return { ...NO_RUN, ...Object.fromEntries(Object.entries(row).filter(([key]) => isOfRun(key))) };
}

/** `like` is a timed row of the ladder, if it has one. */
function untimedRow(judged: Judged, shape: Shape, like: Row | undefined): Row {
  const attempt = attemptOf(judged);
  const { m, n, k } = like ?? shape;
  const isUnknown = ["correct", "unchecked"].includes(judged.status);
  return {
    ...like ? runOf(like) : NO_RUN,
    ...{ m, n, k },
    ...{ kernel: "", parent: "", suite: like?.suite ?? "custom", inputs: "uniform" },
    ...{ chose: "", tuning: "", throttle: "" },
    class: (attempt?.source.gate ?? "fp32") === "fp32" ? "fp32" : "reduced",
    status: isUnknown ? "unsupported" : "failed",
    reason: `${isUnknown ? "not timed: " : ""}${verdictWords(judged)}`,
  };
}

export function stepsOf(all: readonly Done[], shape: Shape): Step[] {
  const timed = all.flatMap(({ judged }) => attemptOf(judged)?.rows ?? []);
  const like = timed.find((row) => sameShape(row, shape)) ?? timed.at(0);
  const steps: Step[] = [];
  for (const done of all) {
    const { name, judged } = done;
    const right = judged.status === "correct" ? judged : undefined;
    const parent = steps.findLast((step) => step.right);
    const measured = withDerived(right?.rows ?? []);
    const own = measured.find(({ kernel }) => kernel === YOUR_KERNEL);
    const row = { ...own ?? untimedRow(judged, shape, like), kernel: name };
    steps.push({
      ...done,
      right,
      parent,
      nearest: right && nearestRung(right.source, right.counts),
      row: { ...row, parent: parent?.name ?? "", speedupOverParent: gain(row, parent?.row) },
      beside: measured.filter((row) => row !== own && isTimed(row)),
      profile: right?.profile && { ...right.profile, kernel: name },
    });
  }
  return steps;
}

function gain(row: Row, other: Row | undefined): number | undefined {
  return other && sameShape(row, other) && row.gpu === other.gpu ? speedup(row, other) : undefined;
}

/** Its speed over that of its nearest rung. */
export function overNearest({ row, beside, nearest }: Step): number | undefined {
  return gain(row, beside.find(({ kernel }) => kernel === nearest));
}

/** Every step, and then what was timed beside them, once for each run. */
export function rowsOf(steps: readonly Step[]): Row[] {
  const beside = steps.flatMap((step) => step.beside);
  const distinct = new Map(beside.map((row) => [problemKey(row) + row.kernel, row]));
  return [...steps.map(({ row }) => row), ...distinct.values()];
}

export const isAnyTimed = (steps: readonly Step[]): boolean =>
  steps.some(({ row }) => isTimed(row));
