// The judge's problems, level by level. Each adds one difficulty to those before it.
import { type Shape, square } from "../../base/shapes.ts";
import type { Call } from "../../emulate/call.ts";
import { padded, type ProblemSpec } from "../../native/problem.ts";
import type { Cause } from "./causes.ts";
import { given, type Level } from "./levels.ts";
import { COMMON_SIDE, lcm, type Tiling, toSquareTiling } from "./tiling.ts";

export interface Probe {
  about: string;
  /** What a failure here means, given that the earlier probes passed. */
  suspect?: Cause;
  spec: ProblemSpec;
  /** C starts as the answer to the probe before: all of it, or with a few elements changed. */
  startsAs?: "last answer" | "nearly last answer";
}

/** What C holds when β is 0, until the BLAS rules make it NaN. No sum of integers equals it. */
export const BLANK = 1000.5;
/** Calls with one problem, to outlast a kernel that is right only at first. */
const REPEATS = 6;
/** Tiles smaller than this are taken several at a time. */
const LEAST_SIDE = 32;
/** Enough for a pipeline to fill, in K tiles and in columns of A. */
const DEEP = { tiles: 4, columns: 256 };

const above = (size: number, side: number) => side * (Math.floor(size / side) + 1);

/** Shapes for one kernel. All but `small` and `cube` have m, n and k different. */
export class Shapes {
  readonly tiling: Tiling;
  /** One tile of C, and enough K tiles for a pipeline. */
  readonly small: Shape;
  readonly cube: Shape;

  constructor(tiling: Tiling) {
    this.tiling = tiling;
    const [m, n] = [tiling.m, tiling.n].map((side) => above(LEAST_SIDE - 1, side));
    const tiles = Math.max(2, Math.min(DEEP.tiles, Math.floor(DEEP.columns / tiling.k)));
    const k = tiling.stepKnown
      ? above(Math.max(LEAST_SIDE, tiles * tiling.k) - 1, tiling.k)
      : tiling.k;
    this.cube = square(above(Math.max(m, n, k - 1), lcm(m, n, tiling.k)));
    const side = lcm(m, n, tiling.k);
    const smallSquare = side < COMMON_SIDE ? this.cube : square(side);
    this.small = tiling.fixed ?? (tiling.square ? smallSquare : { m, n, k });
  }

  /** Deeper than `least`, in an even or an odd count of K tiles, and unlike `other`. */
  #depth(least: number, parity: number, other: number): number {
    const { k: step, stepKnown } = this.tiling;
    let k = Math.max(above(least, step), this.small.k);
    while (k === other || (stepKnown && k / step % 2 !== parity)) k += step;
    return k;
  }

  /** Two tiles on the shorter side of C, unless one is long enough, and a k beyond that side. */
  #oblong(shorter: number, longer: number, parity: number): [number, number, number] {
    if (shorter > DEEP.columns) {
      const long = (2 * longer === shorter ? 3 : 2) * longer; // to exceed it would take too long
      return [shorter, long, this.#depth(0, parity, long)];
    }
    const short = shorter < DEEP.columns ? 2 * shorter : shorter;
    const long = above(Math.max(short, longer), longer);
    return [short, long, this.#depth(short, parity, long)];
  }

  get wide(): Shape {
    if (this.tiling.square || this.tiling.fixed) return this.tiling.fixed ?? this.cube;
    const [m, n, k] = this.#oblong(this.small.m, this.small.n, 0);
    return { m, n, k };
  }

  get tall(): Shape {
    if (this.tiling.fixed) return this.small;
    if (this.tiling.square) {
      return square(this.cube.k + lcm(this.tiling.m, this.tiling.n, this.tiling.k));
    }
    const [n, m, k] = this.#oblong(this.small.n, this.small.m, 1);
    return { m, n, k };
  }

  /** As many blocks as are quick to run, with k the least size. */
  get shallow(): Shape | undefined {
    const { small } = this;
    const shapes = [[9, 5], [5, 3], [3, 2], [2, 1]].map(([down, across]) => {
      const n = Math.max(across * small.n, above(small.k, small.n));
      return { m: Math.max(down * small.m, above(n, small.m)), n, k: small.k };
    });
    const within = (work: number) => shapes.find(({ m, n, k }) => m * n * k <= work);
    return this.tiling.square ? undefined : within(2 ** 25) ?? within(2 ** 27);
  }
}

function probe(about: string, suspect: Cause | undefined, spec: ProblemSpec): Probe {
  return { about, suspect, spec: { inputs: "integers", blank: BLANK, ...spec } };
}

export const firstProbe = ({ wide }: Shapes): Probe => probe("whole tiles", undefined, wide);

/** A fixed size may be large, so it gets one call for each kind of mistake. */
function listFixedProbes(shape: Shape): Probe[] {
  const real = probe("real numbers", "precision", { ...shape, inputs: "uniform" });
  const stale = probe("new inputs, the last result still in C", "stale-result", {
    ...shape,
    seed: 1,
  });
  return [
    probe("its only size", undefined, shape),
    { ...stale, startsAs: "last answer" },
    real,
    real,
  ];
}

function wholeTiles(shapes: Shapes): Probe[] {
  const { wide, tall, shallow, small } = shapes;
  const fresh = { ...wide, seed: 1 };
  if (shapes.tiling.fixed) return listFixedProbes(small);
  return [
    firstProbe(shapes),
    {
      ...probe("new inputs, the last result still in C", "stale-result", fresh),
      startsAs: "last answer",
    },
    {
      ...probe("most of the answer already in C", "stale-result", fresh),
      startsAs: "nearly last answer",
    },
    probe("whole tiles", undefined, tall),
    ...shallow ? [probe("whole tiles", undefined, shallow)] : [],
    probe("real numbers", "precision", { ...wide, inputs: "uniform" }),
    ...Array<Probe>(REPEATS).fill(
      probe("real numbers, repeated", undefined, { ...small, inputs: "uniform" }),
    ),
  ];
}

/** Multiples of 4 come first, so that a ragged edge is not mistaken for a misaligned one. */
function anyShape({ small, tiling }: Shapes): Probe[] {
  const { m, n, k } = small;
  if (tiling.square) {
    return [m + 20, m + 3, 1].map((size) => probe("ragged", "ragged-edge", square(size)));
  }
  const fewTiles = [1, 2, 3].filter((tiles) => tiling.stepKnown && tiles * tiling.k < k);
  return [
    probe("m and n ragged", "ragged-edge", { m: m + 20, n: n + 12, k }),
    probe("k ragged", "last-k-tile", { m, n, k: k + 4 }),
    ...fewTiles.map((tiles) => probe("few K tiles", "k-tile-count", { m, n, k: tiles * tiling.k })),
    probe("all ragged", "ragged-edge", { m: m + 4, n: n + 28, k: k + tiling.k + 12 }),
    probe("m and n odd", "ragged-edge", { m: m + 3, n: 37, k }),
    probe("k odd", "last-k-tile", { m, n, k: k + 5 }),
    probe("all odd", "ragged-edge", { m: 2 * m - 1, n: 2 * n - 3, k: k - 5 }),
    probe("two past a multiple of 4", "ragged-edge", { m: m + 2, n: n + 6, k: k + 2 }),
    probe("one element", "ragged-edge", square(1)),
  ];
}

/** Whole tiles, and ragged ones with and without float4s: a kernel may store each its own way. */
function threeWays({ small, tiling }: Shapes): Shape[] {
  const { m, n, k } = small;
  if (tiling.fixed) return [small];
  const grown = [[0, 0, 0], [20, 12, 4], [3, 5, 7]];
  return grown.map(([dm, dn, dk]) =>
    tiling.square ? square(m + dm) : { m: m + dm, n: n + dn, k: k + dk }
  );
}

function scalars(call: Call | undefined, alpha: number, beta: number) {
  return { alpha: given(call, "alpha") ? alpha : 1, beta: given(call, "beta") ? beta : 0 };
}

function scalarProbe(suspect: Cause, spec: ProblemSpec, more = ""): Probe {
  return probe(`α = ${spec.alpha}, β = ${spec.beta}${more}`, suspect, spec);
}

function alphaAndBeta(shapes: Shapes, call?: Call): Probe[] {
  const { small } = shapes;
  return [
    ...threeWays(shapes).map((shape) =>
      scalarProbe("scaling", { ...shape, ...scalars(call, -0.5, 2) })
    ),
    scalarProbe("scaling", { ...small, ...scalars(call, 2, 0) }),
    scalarProbe("scaling", { ...small, ...scalars(call, 1, 1) }),
    probe("real α and β", "precision", {
      ...small,
      inputs: "uniform",
      ...scalars(call, 1.25, -0.75),
    }),
  ];
}

function strides(shapes: Shapes, call?: Call): Probe[] {
  const [whole, ragged, odd] = threeWays(shapes);
  const apart = (shape: Shape, padding: number[]) => {
    const taken = (["lda", "ldb", "ldc"] as const).map((name, i) =>
      given(call, name) ? padding[i] : 0
    );
    return { ...shape, ...padded(shape, taken) };
  };
  const toFours = [odd.k, odd.n, odd.n].map((size) => 4 - size % 4);
  return [
    probe("padded rows", "strides", apart(whole, [4, 8, 12])),
    probe("ragged, padded rows", "strides", {
      ...apart(ragged, [4, 8, 12]),
      ...scalars(call, 1, 2),
    }),
    probe("odd sizes in rows of whole float4s", "ragged-edge", apart(odd, toFours)),
    // One at a time, since a kernel may test the alignment of only some.
    ...[[1, 0, 0], [0, 3, 0], [0, 0, 5]].flatMap((by) => [
      probe("an odd stride", "misaligned", apart(whole, by)),
      probe("an odd address", "misaligned", {
        ...whole,
        offsetA: by[0],
        offsetB: by[1],
        offsetC: by[2],
      }),
    ]),
  ];
}

/** The library serves α = 0 for our own two forms, which never see it. */
function blasRules(shapes: Shapes, call?: Call): Probe[] {
  const inNan = threeWays(shapes).map((shape) =>
    probe("β = 0, NaN in C", "reads-c", { ...shape, blank: undefined })
  );
  if (!call || !given(call, "alpha")) return inNan;
  const spec = { ...shapes.small, ...scalars(call, 0, 2) };
  return [...inNan, scalarProbe("reads-inputs", spec, ", NaN in A and B")];
}

export const PROBES: Record<Level, (shapes: Shapes, call?: Call) => Probe[]> = {
  "squares": ({ tiling }) => wholeTiles(new Shapes(toSquareTiling(tiling))),
  "whole-tiles": wholeTiles,
  "any-shape": anyShape,
  "alpha-beta": alphaAndBeta,
  "strides": strides,
  "blas": blasRules,
};
