// Recognises a mistake from the numbers that it produced. The inputs are small integers, so each
// guess about what the kernel computed instead can be tested for exact equality.
import { type Inspection, Mark } from "../../emulate/inspect.ts";
import { indexOf, type Matrix, type Problem } from "../../emulate/problem.ts";
import type { Finding } from "./causes.ts";

/** A guess must explain this many wrong elements, spread over C. */
const WITNESSES = 48;
/** If one witness fits by chance no more often than this, all of them together do not. */
const LIKELIEST_MATCH = 0.7;

function witnessesAmong(bad: number[]): number[] {
  const count = Math.min(WITNESSES, bad.length);
  return Array.from({ length: count }, (_, i) => bad[Math.floor(i * bad.length / count)]);
}

/** A formula other than αAB + βC that gives the wrong elements exactly. `step` is a K tile. */
export function wrongFormula(
  problem: Problem,
  { bad, got }: Inspection,
  step = 0,
): Finding | undefined {
  const { m, n, k, alpha, beta, a, b, c, arena } = problem;
  if (!problem.exact || bad.length < 4) return undefined;
  const witnesses = witnessesAmong(bad);
  const explains = (formula: (row: number, col: number) => number) =>
    witnesses.every((i) => formula(Math.floor(i / n), i % n) === got[i]);

  const at = (matrix: Matrix, row: number, col: number, flip = false) =>
    arena[flip ? indexOf(matrix, col, row) : indexOf(matrix, row, col)];
  const dot = (
    row: number,
    col: number,
    {
      from = 0,
      to = k,
      flipA = false,
      flipB = false,
      depthA = k,
      depthB = k,
      skips = (_: number): boolean => false,
    } = {},
  ) => {
    let sum = 0;
    for (let i = from; i < to; i++) {
      sum += skips(i) ? 0 : at(a, row, i % depthA, flipA) * at(b, i % depthB, col, flipB);
    }
    return sum;
  };
  const old = (row: number, col: number) => beta === 0 ? 0 : beta * at(c, row, col);
  const using = (change: Parameters<typeof dot>[2]) =>
    explains((row, col) => alpha * dot(row, col, change) + old(row, col));

  if (beta === 0 && explains((row, col) => alpha * dot(row, col) + at(c, row, col))) {
    return { cause: "adds-to-c", evidence: "The result is AB added to what C held before." };
  }
  if (beta !== 0) {
    if (explains((row, col) => alpha * dot(row, col))) {
      return { cause: "beta-ignored", evidence: "The result is αAB, without βC." };
    }
    if (explains((row, col) => alpha * dot(row, col) + at(c, row, col))) {
      return { cause: "beta-ignored", evidence: "The result is αAB + C, as if β were 1." };
    }
    if (explains((row, col) => dot(row, col))) {
      return { cause: "beta-ignored", evidence: "The result is AB, with neither α nor βC." };
    }
  }
  if (alpha !== 1 && explains((row, col) => dot(row, col) + old(row, col))) {
    return { cause: "alpha-ignored", evidence: "The result is AB + βC, as if α were 1." };
  }
  if (m === n && n === k) {
    const product = using({ flipA: true })
      ? "AᵀB"
      : using({ flipB: true })
      ? "ABᵀ"
      : using({ flipA: true, flipB: true })
      ? "AᵀBᵀ"
      : explains((row, col) => alpha * dot(col, row) + old(row, col)) && "(AB)ᵀ";
    if (product) return { cause: "transposed", evidence: `The result is ${product}, not AB.` };
  }
  if (explains(old)) return { cause: "no-sums", evidence: "Their sums are all zero." };
  for (let cut = 1; cut < k; cut++) {
    if (using({ to: cut })) {
      const evidence = `Each sum stops after ${cut} of its ${k} terms`;
      if (k % step && cut === k - k % step) {
        return { cause: "last-k-tile", evidence: `${evidence}.` };
      }
      const size = cut === m ? `, and m is ${m}` : cut === n ? `, and n is ${n}` : "";
      return { cause: "sum-stops-short", evidence: `${evidence}${size}.` };
    }
    if (using({ from: cut })) {
      const evidence = `Each sum holds only the last ${k - cut} of its ${k} terms.`;
      return { cause: cut >= k / 2 ? "sum-restarted" : "sum-skips-terms", evidence };
    }
  }
  for (let every = 2; every < k; every++) {
    for (const [which, place] of [["first", 0], ["last", every - 1]] as const) {
      if (!using({ skips: (i) => i % every === place })) continue;
      const evidence = `Each sum lacks the ${which} of every ${every} terms.`;
      return { cause: "sum-skips-terms", evidence };
    }
  }
  for (let depth = 1; depth <= k / 2; depth++) {
    for (
      const [stuck, depthA, depthB] of [["A", depth, k], ["B", k, depth], [
        "A and of B",
        depth,
        depth,
      ]] as const
    ) {
      if (!using({ depthA, depthB })) continue;
      const evidence =
        `The sums use only the first ${depth} of the ${k} values along k of ${stuck}, again and again.`;
      return { cause: "k-stands-still", evidence };
    }
  }
}

/** Whether the wrong elements hold the sums of other elements in their row, or in their column. */
export function misplacedSums(
  { m, n, exact }: Problem,
  { bad, got, expected }: Inspection,
): Finding | undefined {
  if (!exact || bad.length < WITNESSES) return undefined;
  const witnesses = witnessesAmong(bad);
  const lines = {
    column: (at: number) => Array.from({ length: n }, (_, col) => at - at % n + col),
    row: (at: number) => Array.from({ length: m }, (_, row) => row * n + at % n),
  };
  for (const [other, lineOf] of Object.entries(lines)) {
    const matched = (shift: number) =>
      witnesses.filter((at) => lineOf(at).some((i) => expected[i] === got[at] + shift)).length;
    // A line that holds most of the numbers nearby would match by chance.
    if (matched(0) < WITNESSES || matched(1) > LIKELIEST_MATCH * WITNESSES) continue;
    const evidence = `The wrong elements hold the right sums of other ${other}s.`;
    return { cause: "misplaced-sums", evidence };
  }
}

/** Such as "Columns 64 to 95", if the last rows or columns of C are all that is unwritten. */
export function unwrittenBand({ m, n }: Problem, found: Inspection): string | undefined {
  if (!allMarked(found, Mark.unwritten)) return undefined;
  const { 0: first, length } = found.bad;
  if (first % n === 0 && length === m * n - first) return `Rows ${first / n} to ${m - 1}`;
  return first < n && length === m * (n - first) ? `Columns ${first} to ${n - 1}` : undefined;
}

export function allMarked(
  { bad, marks }: Inspection,
  mark: typeof Mark[keyof typeof Mark],
): boolean {
  return bad.length > 0 && bad.every((i) => marks[i] === mark);
}
