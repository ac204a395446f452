// A small product laid out in host memory, inside guard zones.
import type { Shape } from "../base/shapes.ts";
import type { ProblemSpec } from "../native/problem.ts";

/** Where a matrix lies in the arena. Its zone adds the guards before and after it. */
export interface Matrix {
  name: "A" | "B" | "C";
  rows: number;
  cols: number;
  stride: number;
  start: number;
  zoneStart: number;
  zoneEnd: number;
}

export interface Problem extends Shape {
  alpha: number;
  beta: number;
  /** It holds small integers, which multiply exactly, so no tolerance can hide a wrong term. */
  exact: boolean;
  a: Matrix;
  b: Matrix;
  c: Matrix;
  /** All three zones, as the kernel finds them. */
  arena: Float32Array;
}

/** A signalling NaN. Any arithmetic changes its bits, so even writing back β·C shows. */
const UNTOUCHED = 0x7fa5a5a5;
const ALIGNMENT = 64;
/** A kernel without bounds checks overshoots by less than a tile. */
const GUARD_ROWS = 256;

export const bitsOf = (floats: Float32Array): Uint32Array =>
  new Uint32Array(floats.buffer, floats.byteOffset, floats.length);

export const indexOf = (matrix: Matrix, row: number, col: number): number =>
  matrix.start + row * matrix.stride + col;

/** The matrix whose zone holds this float of the arena, and its place counted from that matrix. */
export function locate(
  problem: Problem,
  index: number,
): { matrix: Matrix; row: number; col: number } | undefined {
  const matrix = [problem.a, problem.b, problem.c]
    .find(({ zoneStart, zoneEnd }) => index >= zoneStart && index < zoneEnd);
  if (!matrix) return undefined;
  const row = Math.floor((index - matrix.start) / matrix.stride);
  return { matrix, row, col: index - indexOf(matrix, row, 0) };
}

function generator(seed: number, exact: boolean, maxInteger: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    const uniform = state / 2 ** 31;
    // Never zero, so that every term counts.
    return exact ? Math.sign(uniform) * Math.ceil(Math.abs(uniform) * maxInteger) : uniform;
  };
}

/**
 * Seeded "uniform" inputs, or "integers" up to `maxInteger`. All else is NaN, as is what α = 0 or
 * β = 0 leaves unread.
 */
export function makeProblem(spec: ProblemSpec, maxInteger = 8): Problem {
  const { m, n, k, seed = 0, blank } = spec;
  const strides = [spec.lda, spec.ldb, spec.ldc],
    offsets = [spec.offsetA, spec.offsetB, spec.offsetC];
  const [alpha, beta] = [spec.alpha ?? 1, spec.beta ?? 0].map(Math.fround);
  const exact = spec.inputs === "integers";
  let end = 0;
  const [a, b, c] = ([["A", m, k], ["B", k, n], ["C", m, n]] as const).map(
    ([name, rows, cols], i): Matrix => {
      const stride = strides[i] ?? cols;
      const zoneStart = end;
      const start = zoneStart + 4 * ALIGNMENT + (offsets[i] ?? 0);
      const guard = Math.min(GUARD_ROWS * (stride + 1), 2 ** 18);
      end = Math.ceil((start + rows * stride + guard) / ALIGNMENT) * ALIGNMENT;
      return { name, rows, cols, stride, start, zoneStart, zoneEnd: end };
    },
  );
  const arena = new Float32Array(end);
  bitsOf(arena).fill(UNTOUCHED);
  const next = generator(seed, exact, maxInteger);
  for (const matrix of [...alpha === 0 ? [] : [a, b], ...beta === 0 ? [] : [c]]) {
    for (let row = 0; row < matrix.rows; row++) {
      for (let col = 0; col < matrix.cols; col++) arena[indexOf(matrix, row, col)] = next();
    }
  }
  const problem = { m, n, k, alpha, beta, exact, a, b, c, arena };
  return beta === 0 && blank !== undefined ? withInitialC(problem, () => blank) : problem;
}

/** The same problem with other values in C beforehand, which must not matter when β is 0. */
export function withInitialC(problem: Problem, value: (packedIndex: number) => number): Problem {
  const arena = problem.arena.slice();
  for (let row = 0; row < problem.m; row++) {
    for (let col = 0; col < problem.n; col++) {
      arena[indexOf(problem.c, row, col)] = value(row * problem.n + col);
    }
  }
  return { ...problem, arena };
}
