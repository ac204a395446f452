// Judges an answer to one of the primer's puzzles.
import { InvalidArgumentError } from "../../base/errors.ts";
import { explainSeen, explainStop, type Fault } from "../../emulate/faults.ts";
import { ASSUMED_GPU } from "../../emulate/gpus.ts";
import type { Machine } from "../../emulate/machine.ts";
import { indexOf, makeProblem } from "../../emulate/problem.ts";
import { calledSource, readSource, type Source } from "../../emulate/source.ts";
import { trace } from "../../emulate/trace.ts";
import { withoutComments } from "../../native/rungs.ts";
import { DEFAULT_SECONDS } from "../attempt.ts";
import { type Block, nothingRun } from "../blocks.ts";
import { count } from "../explain/counts.ts";
import { faultLines, printedBlocks, todoSentence } from "../report.ts";
import { openTodos, puzzleStarter } from "../starters.ts";
import { type Puzzle, PUZZLES, type Size } from "./puzzles.ts";
import { compiledAnd, faultBlocks, YOUR_FILE } from "./run.ts";

/** What C holds beforehand. The answers are whole numbers, so none can equal it. */
const UNWRITTEN = -12345.5;

const shapeOf = ({ rows, cols = 1 }: Size) => ({ m: rows, n: cols, k: cols });

function label({ rows, cols, padding }: Size): string {
  if (cols === undefined) return `n = ${rows}`;
  return `${rows} rows of ${cols}${padding ? ", with gaps between the rows" : ""}`;
}

/** The emulator knows an array as a matrix of one column, and the reader by a small letter. */
function inReadersNames(evidence: string, { cols }: Size): string {
  const named = evidence.replace(/\b[AC](?=\[| is \d)/g, (name) => name.toLowerCase());
  if (cols !== undefined) return named;
  return named.replaceAll("][0]", "]").replace(/is (\d+)×1\b/, "has $1 elements");
}

/** Why the answer is wrong at this size, if it is. */
async function mistakeAt(
  size: Size,
  puzzle: Puzzle,
  source: Source,
  machine: Machine,
): Promise<Block[] | undefined> {
  const { m, n, k } = shapeOf(size), { padding = 0 } = size;
  const strides = { lda: k + padding, ldc: n + 2 * padding };
  const problem = makeProblem({ m, n, k, ...strides, inputs: "integers", blank: UNWRITTEN });
  const opening = `Wrong with ${label(size)}.`;
  const because = (fault: Fault) => {
    const evidence = inReadersNames(fault.evidence, size);
    return faultBlocks(opening, { ...fault, evidence }, source, puzzle.advice);
  };
  const run = await machine.run(problem, "fp32");
  if (run.kind === "refused") return because({ cause: "unchecked", evidence: run.reason });
  if (run.kind !== "done") return because(explainStop(run, YOUR_FILE));
  if (run.finding) return because(explainSeen(run.finding, YOUR_FILE));
  if (!run.kernelNames?.length) {
    return [
      { prose: `${opening} Cause: no kernel was launched.`, lead: true },
      { prose: "A launch looks like this: kernel<<<blocks, threads>>>(arguments);" },
    ];
  }

  const a = (row: number, col: number) => problem.arena[indexOf(problem.a, row, col)];
  const bad = [...run.got].map((got, i) => {
    const [row, col] = [Math.floor(i / n), i % n];
    const place = inReadersNames(`C[${row}][${col}]`, size);
    return { place, got, expected: puzzle.expected(a, row, col) };
  }).filter(({ got, expected }) => got !== expected);
  if (bad.length === 0) return undefined;
  const wrong = bad.find(({ got }) => got !== UNWRITTEN);
  const share = `${bad.length} of ${m * n} elements`;
  const [cause, evidence, advice] = wrong
    ? [
      "wrong values",
      `${share} differ: ${wrong.place} is ${Number(wrong.got.toPrecision(7))} and ` +
      `should be ${wrong.expected}.`,
      puzzle.wrong,
    ]
    : [
      "unwritten output",
      `Nothing wrote ${share}, starting at ${bad[0].place}.`,
      puzzle.unwritten,
    ];
  return [
    { prose: `${opening} Cause: ${cause}.`, lead: true },
    { prose: evidence },
    { prose: puzzle.slip?.(withoutComments(source.text)) || advice },
  ];
}

async function shortfallOf(
  { lacks, sizes }: Puzzle,
  source: Source,
  machine: Machine,
): Promise<Block[] | undefined> {
  if (!lacks) return undefined;
  const shape = shapeOf(sizes[0]);
  const { launches } = await trace(machine, shape, Number.MAX_SAFE_INTEGER);
  if (!launches?.length) return [{ prose: "Not checked: it could not be counted.", lead: true }];
  const missing = lacks(count(launches, shape, ASSUMED_GPU, YOUR_FILE));
  return missing && [
    { prose: "Not solved yet: the values are right, but the way to them is not.", lead: true },
    { prose: missing.evidence },
    ...faultLines(source, { line: missing.at?.line }),
    { prose: missing.advice },
  ];
}

async function verdictOf(puzzle: Puzzle, source: Source, machine: Machine): Promise<Block[]> {
  for (const size of puzzle.sizes) {
    const mistake = await mistakeAt(size, puzzle, source, machine);
    if (!mistake) continue;
    return source.todos.length ? [...mistake, { prose: todoSentence(source.todos) }] : mistake;
  }
  return await shortfallOf(puzzle, source, machine) ?? [
    { prose: "Correct.", lead: true },
    { prose: `It ran on the CPU emulator with ${puzzle.sizes.map(label).join("; ")}.` },
  ];
}

/** The verdict in words. A wrong answer is not an error. */
export async function judgePuzzle(name: string, text: string): Promise<Block[]> {
  const puzzle = PUZZLES[name];
  let source: Source;
  try {
    source = puzzle.call
      ? calledSource(text, YOUR_FILE, puzzle.call)
      : readSource(text, { fileName: YOUR_FILE });
  } catch (error) {
    if (!(error instanceof InvalidArgumentError)) throw error;
    return nothingRun(error.message);
  }
  source.todos = openTodos(source.text, puzzleStarter(name));
  return await compiledAnd(source, async (emulator) => {
    await using machine = emulator(DEFAULT_SECONDS);
    return [...await verdictOf(puzzle, source, machine), ...printedBlocks(machine)];
  });
}
