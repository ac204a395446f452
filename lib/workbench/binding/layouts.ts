// Which product a wrong result is nearest to.
import type { Inspection } from "../../emulate/inspect.ts";
import { indexOf, type Matrix, type Problem } from "../../emulate/problem.ts";

export interface Reading {
  /** For A, B and C: whether the code reads or writes the transpose of what it was given. */
  isTransposed: boolean[];
  /** It adds the product to C. */
  isAccumulated: boolean;
  /** The fraction of the sampled elements that it explains. */
  agreement: number;
}

const SAMPLE_COUNT = 300;
/** Coprime to every side, so the sample is spread over all rows and columns. */
const SAMPLE_STEP = 7919;

/** No transposition comes first, and then that of all three, which is column-major storage. */
export const LAYOUTS: boolean[][] = [0, 7, 2, 1, 3, 4, 5, 6]
  .map((bits) => [0, 1, 2].map((bit) => Boolean(bits >> bit & 1)));

/** The reading that explains most of C. Only a square problem can show a transposition. */
export function findBestReading(problem: Problem, { got }: Inspection): Reading {
  const { m, n, k, arena } = problem;
  const load = (matrix: Matrix, isTransposed: boolean, row: number, col: number) =>
    arena[isTransposed ? indexOf(matrix, col, row) : indexOf(matrix, row, col)];
  const sampleCount = Math.min(SAMPLE_COUNT, m * n);
  const readings = LAYOUTS.slice(0, m === n && n === k ? undefined : 1).flatMap((isTransposed) => {
    const counts = [0, 0];
    for (let sample = 0; sample < sampleCount; sample++) {
      const index = sample * SAMPLE_STEP % (m * n);
      const [row, col] = [Math.floor(index / n), index % n];
      let sum = 0;
      for (let depth = 0; depth < k; depth++) {
        sum += load(problem.a, isTransposed[0], row, depth) *
          load(problem.b, isTransposed[1], depth, col);
      }
      const value = got[isTransposed[2] ? col * n + row : index];
      counts[0] += Number(value === sum && sum !== 0);
      counts[1] += Number(value === sum + load(problem.c, isTransposed[2], row, col));
    }
    return counts.map((count, index) => ({
      isTransposed,
      isAccumulated: index === 1,
      agreement: count / sampleCount,
    }));
  });
  return readings.reduce((best, each) => each.agreement > best.agreement ? each : best);
}
