// An attempt in words, for the terminal and the notebook alike.
import { formatNumber, formatPercent } from "../base/numbers.ts";
import { shapeLabel } from "../base/shapes.ts";
import { formatDiagnostic, quoteLine } from "../emulate/diagnostics.ts";
import { CPU_NOTICE } from "../emulate/emulate.ts";
import type { Source } from "../emulate/source.ts";
import { type Gate, withoutComments } from "../native/rungs.ts";
import { SUMMARY_TITLES, summaryRows } from "../present/profile_table.ts";
import { inLadderOrder } from "../present/select.ts";
import { textTable } from "../present/table.ts";
import type { Row } from "../results/mod.ts";
import { type Attempt, YOUR_KERNEL } from "./attempt.ts";
import { asNamed, type Block } from "./blocks.ts";
import { compilerAdvice } from "./compiler_advice.ts";
import { shortfallBlocks, shortForm } from "./explain/report.ts";
import { CAUSES } from "./judge/causes.ts";
import type { Failure } from "./judge/judge.ts";
import { isAbove, LEVELS, levelsOf, squareOnly } from "./judge/levels.ts";
import { openTodos, starter, starterNames } from "./starters.ts";

const MOST_DIAGNOSTICS = 8;
const MOST_PRINTED_LINES = 20;

/** A learner writes under a starter's TODO, and need not delete it. */
function leftToWrite({ text, todos, imitates = "" }: Source): number[] {
  return starterNames().includes(imitates) ? openTodos(text, starter(imitates)) : todos;
}

export function compilerBlocks(
  { diagnostics, source }: Pick<Attempt, "diagnostics" | "source">,
): Block[] {
  // A starter is full of variables that only its missing lines use.
  const isWritten = leftToWrite(source).length === 0;
  const shown = diagnostics.filter(({ severity }) => severity === "error" || isWritten);
  const lines = shown.slice(0, MOST_DIAGNOSTICS)
    .map((each) => formatDiagnostic(each, source.fileName, source.text));
  if (shown.length > lines.length) lines.push(`and ${shown.length - lines.length} more`);
  if (lines.length === 0) return [];
  const prose = compilerAdvice(shown, source);
  return [{ fixed: lines.join("\n") }, ...prose ? [{ prose }] : []];
}

/** For one or more lines. */
export function todoSentence(todos: number[]): string {
  const [lines, say] = todos.length === 1 ? ["Line", "says"] : ["Lines", "say"];
  return `${lines} ${todos.join(", ")} still ${say} TODO.`;
}

function hintFor({ source }: Attempt, { cause, evidence }: Failure): string {
  const { text, entry } = source;
  const [, advice] = CAUSES[cause];
  const todos = leftToWrite(source);
  if (todos.length) return `${todoSentence(todos)} ${advice}`;
  if (cause === "race" && /writes C\[.* writes it/.test(evidence)) {
    return "Two threads store the same element of C. Unless they are meant to take turns, check " +
      "how each works out its row and its column.";
  }
  if (cause === "race-between-blocks" && entry && /writes C\[.* writes it/.test(evidence)) {
    return "Two blocks store the same element of C. Each has its own tile, so a thread's row and " +
      "column must start from the corner that blockCorner gives.";
  }
  return entry && /\b(?:threadIdx|blockIdx)\.[yz]\b/.test(withoutComments(text))
    ? "The grid and the block are one-dimensional, so the .y and .z of an index are always 0."
    : advice;
}

/** Quotes the line at fault, and a race's other line. */
export function faultLines(
  { fileName, text }: Source,
  { line, otherLine }: Pick<Failure, "line" | "otherLine">,
): Block[] {
  return [...new Set([line, otherLine])].filter((line) => line !== undefined)
    .map((line) => ({ fixed: `${fileName}:${line}\n${quoteLine(text, line)}` }));
}

function evidenceBlocks(attempt: Attempt, failure: Failure): Block[] {
  return [
    { prose: failure.evidence },
    ...faultLines(attempt.source, failure),
    { prose: hintFor(attempt, failure) },
  ];
}

const causeOf = ({ cause }: Failure) => `Likely cause: ${CAUSES[cause][0]}.`;

function levelsPassed({ source, level }: Attempt): string {
  return levelsOf(source.call).filter((each) => !isAbove(each, level!))
    .filter((each) => each !== "squares" || level === "squares")
    .map((each) => LEVELS[each].title).join("; ");
}

/** How far an ordinary file was judged. */
function scopeBlocks(attempt: Attempt): Block[] {
  const { source: { call }, next, level, tiling } = attempt;
  if (!call || !tiling) return [];
  const applying = levelsOf(call);
  const sentences = [
    `Levels passed: ${levelsPassed(attempt)}.`,
    level === "whole-tiles" && !call.fixedShape &&
    `Whole tiles are multiples of ${shapeLabel(tiling)}.`,
    squareOnly(call) && "The call does not take all of M, N and K, so only squares were tried.",
    !applying.includes("alpha-beta") && "It takes no α or β, so it must give C = AB.",
    !applying.includes("strides") && !call.fixedShape &&
    "It takes no strides, so the matrices were packed.",
  ];
  const scope = { prose: sentences.filter(Boolean).join(" ") };
  if (!next) return [scope];
  const opening = `The next level, ${LEVELS[next.level].title},`;
  if (next.cause === "unchecked") {
    return [scope, { prose: `${opening} was not checked: ${next.evidence}.` }];
  }
  return [
    scope,
    { prose: `${opening} fails at ${next.problem}. ${causeOf(next)}` },
    ...evidenceBlocks(attempt, next),
  ];
}

function describeBound(gate: Gate): string {
  const [format, isAccumulator] = gate.toUpperCase().split("-");
  if (format === "FP32") return "FP32's error bound";
  return `the bound for ${format} operands${isAccumulator ? " and accumulators" : ""}`;
}

/** Such as " up to any shape", for a kernel that is correct with a limit. */
export function describeExtent({ next, level, source }: Attempt): string {
  const fixedShape = source.call?.fixedShape;
  if (fixedShape) return ` at ${shapeLabel(fixedShape)}, its only size`;
  if (level === "squares") return " on squares only";
  return next ? ` up to ${LEVELS[level!].title}` : "";
}

function callBlocks({ source: { call }, status }: Attempt): Block[] {
  if (!call || status === "compile-error") return [];
  return [{ prose: "It was called as:" }, { fixed: `// call: ${call.statement}` }];
}

/** A note may hold `// call:` lines, which are there to be copied. */
const noteBlocks = (note: string): Block[] =>
  note.split("\n").map((line) => line.startsWith("// call:") ? { fixed: line } : { prose: line });

function verdictBlocks(attempt: Attempt): Block[] {
  const { status, source: { fileName, gate }, failure, passed, gpu, level } = attempt;
  if (status === "compile-error") return [{ prose: `${fileName} does not compile.`, lead: true }];
  if (status === "unchecked") return [{ prose: `${fileName} was not checked.`, lead: true }];
  if (failure) {
    const opening = level === "squares" ? "Squares pass, but it is wrong" : "Wrong";
    return [
      { prose: `${opening} at ${failure.problem}. ${causeOf(failure)}`, lead: true },
      ...evidenceBlocks(attempt, failure),
      ...level === "squares"
        ? [{ prose: "If squares are enough, pass --require squares." }]
        : level
        ? [{ prose: `Levels passed: ${levelsPassed(attempt)}.` }]
        : [],
    ];
  }
  const [bound, extent, where] = [
    describeBound(gate),
    describeExtent(attempt),
    gpu ? ` on ${gpu}` : "",
  ];
  return [
    {
      prose: `Correct${extent}: ${fileName} passed ${passed} checks${where}, within ${bound}.`,
      lead: true,
    },
    ...scopeBlocks(attempt),
  ];
}

function countBlocks({ counts, mend, technique, source }: Attempt): Block[] {
  if (!counts || !mend) return [];
  if (!technique?.missing) return shortForm(counts, mend, source);
  const opening = `It is a right product, but not this rung's technique (${source.imitates}).`;
  return shortfallBlocks(opening, technique.missing, source);
}

function speedSentence({ rows, shape, source }: Attempt): string | undefined {
  const speed = (kernel?: string) => rows.find((row) => row.kernel === kernel)?.gflops;
  const yours = speed(YOUR_KERNEL);
  if (!yours) return undefined;
  const baseline = source.gate === "fp32" ? "cublas" : "cublas_tf32";
  const shares = [source.imitates, baseline].filter(speed)
    .map((kernel) => `${formatPercent(100 * yours / speed(kernel)!, 0)} of ${kernel}`);
  const gflops = formatNumber(yours);
  return `${gflops} GFLOP/s at ${shapeLabel(shape)}${
    shares.length ? `: ${shares.join(", ")}` : ""
  }.`;
}

function resourceSentence({ resources }: Attempt): string | undefined {
  if (!resources) return undefined;
  const { architecture, registers, sharedBytes, spillBytes } = resources;
  return `Compiled for ${architecture}: ${registers} registers, ${sharedBytes} bytes of shared ` +
    `memory, ${spillBytes ? `${spillBytes} bytes spilled` : "no spills"}.`;
}

/** The start of what was printed, without control characters. */
export function printedLines(printed: string, most: number): string {
  const lines = printed.replace(/[^\P{Cc}\n\t]/gu, "").trimEnd().split("\n");
  const shown = lines.slice(0, most).map((line) => line.slice(0, 200));
  return [...shown, ...lines.length > most ? ["…"] : []].join("\n");
}

export function printedBlocks({ printed }: Pick<Attempt, "printed">): Block[] {
  const fixed = printedLines(printed, MOST_PRINTED_LINES);
  return fixed ? [{ prose: "The kernel printed:" }, { fixed }] : [];
}

/** Everything but the map, the ladder and the profile, which each medium draws its own way. */
export function describeAttempt(attempt: Attempt): Block[] {
  const { status, gpu, notes, kernels } = attempt;
  if (kernels) {
    // What holds for the whole file is said once.
    const shared = notes.filter((note) => kernels.every((each) => each.notes.includes(note)));
    const described = kernels.flatMap((each): Block[] => [
      { prose: `Kernel ${each.kernel}`, lead: true },
      ...describeKernel({ ...each, notes: each.notes.filter((note) => !shared.includes(note)) }),
    ]);
    const correctCount = kernels.filter((each) => each.status === "correct").length;
    return asNamed(attempt.source, [
      ...compilerBlocks(attempt),
      ...described,
      {
        prose:
          `${correctCount} of ${kernels.length} kernels are correct. --kernel NAME judges one alone.`,
        lead: true,
      },
      ...[...shared, ...gpu ? [] : [CPU_NOTICE]].flatMap(noteBlocks),
    ]);
  }
  const hasRun = status === "correct" || status === "wrong";
  return asNamed(attempt.source, [
    ...compilerBlocks(attempt),
    ...describeKernel({ ...attempt, notes: hasRun && !gpu ? [...notes, CPU_NOTICE] : notes }),
  ]);
}

function describeKernel(attempt: Attempt): Block[] {
  const sentences = [
    speedSentence(attempt),
    attempt.status !== "wrong" && resourceSentence(attempt),
  ];
  return [
    ...printedBlocks(attempt),
    ...verdictBlocks(attempt),
    ...callBlocks(attempt),
    ...[...sentences, ...attempt.notes].flatMap((note) => note ? noteBlocks(note) : []),
    ...countBlocks(attempt),
  ];
}

export function profileTable({ profile }: Attempt): string | undefined {
  if (!profile) return undefined;
  const [[, ...cells]] = summaryRows([profile]);
  const rows = ["Time", ...SUMMARY_TITLES].map((title, i) => [title, cells[i]]);
  return textTable(["ncu", YOUR_KERNEL], rows, 1);
}

/** The published ladder with the user's kernel in its place, which has no time. */
export function recordedTable(rows: readonly Row[]): string {
  const cells = inLadderOrder(rows).map(({ kernel, gflops, reason, class: precision }) =>
    gflops
      ? [kernel, gflops, precision === "reduced" ? "reduced precision" : ""]
      : [kernel, reason ?? ""]
  );
  return `RECORDED on ${rows[0].gpu} at ${shapeLabel(rows[0])}, not measured here:\n` +
    textTable(["kernel", "GFLOP/s", ""], cells, 1);
}
