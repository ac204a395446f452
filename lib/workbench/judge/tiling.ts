// What "whole tiles" means for one kernel, found by watching its first block.
import { type Shape, square } from "../../base/shapes.ts";
import type { Launch } from "../../emulate/trace.ts";

/** Each size is a whole number of tiles when it is a multiple of its side here. */
export interface Tiling extends Shape {
  /** Whether `k` is the kernel's own step, so that K tiles can be counted. */
  stepKnown: boolean;
  /** It takes nothing but m = n = k. */
  square?: boolean;
  /** It takes nothing but this shape. */
  fixed?: Shape;
}

/** Large enough to hold any tile, and small enough that a block takes a moment. */
export const SURVEY_SHAPE: Shape = square(512);
/** Stands in for a side that was not seen. Nearly every kernel's tile divides it. */
export const COMMON_SIDE = 128;

const gcd = (x: number, y: number): number => y ? gcd(y, x % y) : x;
export const lcm = (...sizes: number[]): number => sizes.reduce((x, y) => x / gcd(x, y) * y, 1);

export const uniformTiling = (side: number): Tiling => ({ ...square(side), stepKnown: false });

/** Whether a square of whole tiles is small enough to run. One of 125×113×32 tiles is not. */
export const fitsASquare = ({ m, n, k }: Tiling): boolean => lcm(m, n, k) <= SURVEY_SHAPE.k;

export const toSquareTiling = (tiling: Tiling): Tiling => ({
  ...fitsASquare(tiling) ? tiling : uniformTiling(COMMON_SIDE),
  square: true,
});

/** A lone block that works through C row by row is too slow for the survey, and for large probes. */
export const isUntiled = ({ blocks, footprint }: Launch): boolean =>
  blocks === 1 && footprint.rows > 0;
export const UNTILED: Tiling = uniformTiling(32);

/** `declared` is a bare kernel's BM and BN, and `knownSide` a whole number of its tiles. */
export function tilingOf(
  launches: readonly Launch[],
  declared?: { bm: number; bn: number },
  knownSide = COMMON_SIDE,
): Tiling {
  const isUnseen = launches.every(({ footprint }) =>
    footprint.rows % SURVEY_SHAPE.m === 0 || footprint.cols === SURVEY_SHAPE.n
  );
  if (isUnseen && !declared && knownSide !== COMMON_SIDE) return uniformTiling(knownSide);
  const whole = SURVEY_SHAPE.k;
  const footprints = launches.map(({ footprint }) => footprint);
  const side = (which: "rows" | "cols") => {
    const seen = footprints.map((each) => each[which]).filter((size) => size > 0 && size < whole);
    // With several launches, the one that multiplies may write only to a workspace.
    const all = lcm(...seen, seen.length && footprints.length === 1 ? 1 : COMMON_SIDE);
    return all <= whole ? all : COMMON_SIDE;
  };
  const [m, n] = declared ? [declared.bm, declared.bn] : [side("rows"), side("cols")];
  const [{ step = 0, depth = 0 } = {}] = footprints;
  if (footprints.length === 1 && step > 1 && depth + step > whole) {
    return { m, n, k: step, stepKnown: true };
  }

  // Where blocks share out k, either their number or each one's depth may be fixed.
  const shares = footprints.filter(({ depth }) => depth > 0 && depth < whole && whole % depth === 0)
    .flatMap(({ step, depth }) => [depth, step * whole / depth || 1]);
  return { m, n, k: Math.min(lcm(COMMON_SIDE, ...shares), whole), stepKnown: false };
}

/** The nearest shape that is a whole number of tiles. */
export function inWholeTiles(shape: Shape, tiling: Tiling): Shape {
  const nearest = (size: number, side: number) => side * Math.max(1, Math.round(size / side));
  if (tiling.square) return square(nearest(shape.n, lcm(tiling.m, tiling.n, tiling.k)));
  const [m, n, k] = (["m", "n", "k"] as const).map((size) => nearest(shape[size], tiling[size]));
  return { m, n, k };
}
