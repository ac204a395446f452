/** Inputs built to defeat splitting and scaling. */
import assert from "node:assert/strict";
import { type Call, formatShape, type Shape } from "../../../lib/base/shapes.ts";
import { Problem } from "../../../lib/native/problem.ts";
import type { Kernel } from "../../../lib/native/registry.ts";
import {
  assertRight,
  each,
  type KernelTest,
  tabulate,
  takesEveryCall,
  takesEveryShape,
} from "../support.ts";

/** `x` is uniform(−1, 1); `line` is the row of A or the column of B; `p` runs along K. */
type Element = (x: number, line: number, p: number, k: number) => number;

interface Attack {
  a: Element;
  b: Element;
  alpha?: number;
}

const FLT_MAX = (2 - 2 ** -23) * 2 ** 127;
const same: Element = (x) => x;
const times = (factor: number): Element => (x) => x * factor;
const at = (place: number, value: number): Element => (x, _, p) => p === place ? value : x;
/** In [1, 2), with `low` as the 13 bits that FP16 and TF32 both drop. */
const endingIn = (low: number): Element => (x) =>
  1 + Math.floor(Math.abs(x) * 1023) / 1024 + low * 2 ** -23;
/** `x` times 2^`size`, rounded to a multiple of 2^`step`. */
const onGrid = (x: number, size: number, step: number) =>
  Math.round(x * 2 ** (size - step)) * 2 ** step;

const ATTACKS: Record<string, Attack> = {
  "an outlier in A meets zeros": { a: at(0, 2 ** 60), b: at(0, 0) },
  "an outlier in B meets zeros": { a: at(1, 0), b: at(1, -(2 ** 60)) },
  "outliers of every size meet zeros": {
    a: (x, row, p) => p === 0 ? 2 ** (row % 48) : p === 1 ? 0 : x,
    b: (x, col, p) => p === 1 ? 2 ** (col % 48) : p === 0 ? 0 : x,
  },
  "one outlier, in the last place": {
    a: (x, row, p, k) => row === 128 && p === k - 1 ? 2 ** 50 : x,
    b: (x, _, p, k) => p === k - 1 ? 0 : x,
  },
  "the scales overflow though the product does not": {
    a: (x, _, p) => p === 0 ? 2 ** 120 : p === 1 ? 0 : x,
    b: (x, _, p) => p === 1 ? 2 ** 120 : p === 0 ? 0 : x,
  },
  "magnitudes cancel between A and B": {
    a: (x, _, p) => x * 2 ** (p * 37 % 121 - 60),
    b: (x, _, p) => x * 2 ** (60 - p * 37 % 121),
  },
  "magnitudes cancel across FP16's subnormals": {
    a: (x, _, p) => x * 2 ** -(p % 30),
    b: (x, _, p) => x * 2 ** (p % 30),
  },
  // Under a peak of 1, FP16's subnormals hold multiples of 2⁻³⁸ in one operand and 2⁻³⁶ in the other.
  "small values with a bit or two too many": {
    a: (x, row, p) => p % 32 === 0 ? 1 : p % 32 === 1 ? 0 : onGrid(x, -26, -36 - row % 5),
    b: (x, col, p) => p % 32 === 0 ? 0 : p % 32 === 1 ? 1 : onGrid(x, -26, -36 - col % 5),
  },
  "A picks single elements of a wide B": {
    a: (x, row, p, k) => p === row % k ? x : 0,
    b: (x, col, p) => x * 2 ** ((7 * p + col) % 80 - 40),
  },
  "every split is a tie": { a: endingIn(0x1000), b: endingIn(0x1000) },
  "every low half is as large as it can be": { a: endingIn(0x0fff), b: endingIn(0x0fff) },
  "truncation loses the most": { a: endingIn(0x1fff), b: endingIn(0x1fff) },
  "the maximum rounds up to a power of two": { a: at(0, 2 - 2 ** -23), b: at(1, 2 ** -23 - 2) },
  "one large term, then many small ones": {
    a: (x, _, p) => p === 0 ? 1 : Math.abs(x) * 2 ** -9,
    b: (x, _, p) => p === 0 ? 1 : Math.abs(x) * 2 ** -9,
  },
  "the terms cancel exactly": {
    a: (_, row, p) => (p % 2 ? -1 : 1) * (row + 0.1),
    b: (_, col) => col / 7,
  },
  "FP32's largest value": { a: (x) => Math.sign(x) * FLT_MAX, b: times(2 ** -20) },
  "subnormal A, huge B": { a: times(2 ** -130), b: times(2 ** 120) },
  "huge A, low halves of B subnormal": { a: times(2 ** 120), b: times(2 ** -120) },
  "the products are subnormal": { a: times(2 ** -70), b: times(2 ** -68) },
  "a tiny alpha": { a: times(2 ** 55), b: times(2 ** 55), alpha: 2 ** -120 },
  "a huge alpha": { a: times(2 ** -50), b: times(2 ** -50), alpha: 2 ** 120 },
  "tiny values come and go along a few columns of B": {
    a: (x, _, p) => p % 96 < 40 ? x * 2 ** 58 : x * 2 ** -58,
    b: (x, col, p) => p % 96 >= 40 ? x * 2 ** -9 : col % 50 === 3 ? x * 2 ** -125 : 0,
  },
  "tiny values come and go along a few rows of A": {
    a: (x, row, p) => p % 96 < 40 ? x : row % 50 === 3 ? x * 2 ** -125 : 0,
    b: (x, _, p) => p % 96 < 40 ? x * 2 ** -67 : x * 2 ** 58,
  },
  "B grows along k, and A picks its start": {
    a: (x, _, p) => p < 40 ? x * 2 ** -78 : 0,
    b: (x, _, p, k) => x * 2 ** Math.floor(150 * p / k - 40),
  },
  "B creeps up along k": { a: same, b: (x, col, p) => x * 2 ** ((p >> 5) * (col % 4) % 60) },
  "A shrinks along k, and B picks its end": {
    a: (x, _, p, k) => x * 2 ** Math.floor(40 - 150 * p / k),
    b: (x, _, p, k) => p >= k - 40 ? x : 0,
  },
  "all zeros": { a: times(0), b: same },
  "NaN in one row and one column": {
    a: (x, row, p) => row === 5 && p === 2 ? NaN : x,
    b: (x, col, p) => col === 130 && p === 0 ? NaN : x,
  },
  "Inf meets zero, tiny and ordinary values": {
    a: (x, row, p) => row % 50 === 0 && p === 1 ? Infinity : x,
    b: (x, col, p) => p === 1 ? [0, 2 ** -100, x][col % 3] : x,
  },
  "Inf meets −Inf": {
    a: Math.abs,
    b: (x, col, p) => col % 64 === p && p < 2 ? Infinity : col === 0 && p === 2 ? -Infinity : x,
  },
};

function attacked(shape: Call, beta: number, { a, b, alpha = 1 }: Attack): Problem {
  const { m, n, k } = shape;
  const problem = new Problem({ ...shape, alpha, beta });
  const [noiseA, noiseB] = [problem.read("a"), problem.read("b")];
  problem.write("a", tabulate(m, k, (row, p) => a(noiseA[row * k + p], row, p, k)));
  problem.write("b", tabulate(k, n, (p, col) => b(noiseB[p * n + col], col, p, k)));
  return problem;
}

export function adversarialTests(kernel: Kernel, test: KernelTest): void {
  // A plain FP32 rung takes them too, which shows that the attacks are fair.
  if (kernel.precision !== "fp32-split" && kernel.name !== "v6b_ptx") return;

  const shallow = { m: 130, n: 132, k: takesEveryShape(kernel) ? 3 : 4 };
  const shapes: Call[] = kernel.kind === "auto"
    ? [{ m: 1536, n: 1536, k: 512 }]
    : [shallow, { m: 260, n: 264, k: 200 }];
  if (takesEveryCall(kernel)) shapes.push({ m: 133, n: 1100, k: 300, layout: "TT" });
  if (kernel.name === "v9d_blockscale") shapes.push({ m: 1500, n: 1300, k: 100, layout: "NT" });
  for (const shape of shapes) {
    test(`meets the FP32 bound on hostile inputs with k = ${shape.k}`, () => {
      // A repair that reads C after the fast path has written it only shows when beta is not 0.
      const cases = Object.keys(ATTACKS).flatMap((name) =>
        [0, 0.5].map((beta) => ({ name, beta }))
      );
      each(cases, ({ name, beta }) => `${name}, beta=${beta}`, ({ name, beta }) => {
        using problem = attacked(shape, beta, ATTACKS[name]);
        const { hash } = assertRight(problem, kernel);
        if (beta === 0) assert.equal(problem.verify(kernel.name).hash, hash, "the bits changed");
      });
    });
  }

  if (kernel.name === "v9b_fp16x3") repairTests(kernel, test);
  if (kernel.kind === "rung" && kernel.precision === "fp32-split" && takesEveryCall(kernel)) {
    stripTests(kernel, test);
  }
  if (kernel.name === "v9c_fused") hardStageTests(kernel, test);
}

/** Checks with and without beta, twice each, and returns the share that was recomputed. */
function shareRecomputed(kernel: Kernel, shape: Shape, attack: Attack): number {
  const [share, shareWithBeta] = [0, 0.5].map((beta) => {
    using problem = attacked(shape, beta, attack);
    const { hash, recomputed } = assertRight(problem, kernel);
    assert.equal(problem.verify(kernel.name).hash, hash, "the bits changed");
    return recomputed;
  });
  // Beta can change the tile, and with it what is recomputed.
  if (!takesEveryCall(kernel)) assert.equal(shareWithBeta, share);
  return Math.max(share, shareWithBeta);
}

function repairTests(kernel: Kernel, test: KernelTest): void {
  // The first has more tiles than an H100 has SMs, so some are shared along K and some are not.
  const shapes = [{ m: 2177, n: 2305, k: 400 }, { m: 520, n: 1028, k: 1000 }];
  /** The guard rejects just where every `rows`-th row crosses every 97th column. */
  const crossings = (rows: number): Attack => ({
    a: (x, row, p) => p === 0 && row % rows === 0 ? 2 ** 50 : Math.sign(x) + x,
    b: (x, col, p) => p === 0 && col % 97 === 0 ? 0 : Math.sign(x) + x,
  });

  test("repairs a few elements of a tile one by one", () => {
    each(shapes, formatShape, (shape) => {
      const { m, n } = shape;
      const repaired = shareRecomputed(kernel, shape, crossings(37)) * m * n;
      assert.equal(Math.round(repaired), Math.ceil(m / 37) * Math.ceil(n / 97));
    });
  });

  test("repairs whole tiles, of which the guard has finished a part", () => {
    each(shapes, formatShape, (shape) => {
      const share = shareRecomputed(kernel, shape, crossings(5));
      assert(share > 0.9 && share <= 1, `the share is ${share}`);
    });
  });
}

function stripTests(kernel: Kernel, test: KernelTest): void {
  const shapes = [{ m: 2177, n: 2305, k: 400 }, { m: 2304, n: 2304, k: 128 }];

  test("recomputes a lone element alone", () => {
    // Whichever operand is split in registers, 2⁵⁰ costs its neighbours their bits. Only where it
    // meets a zero does that matter.
    const attack: Attack = {
      a: (x, row, p) => p === 0 && row === 700 ? 2 ** 50 : Math.sign(x) + x,
      b: (x, col, p) => p === 0 && col === 1000 ? 0 : Math.sign(x) + x,
    };
    each(shapes, formatShape, (shape) => {
      const elements = shareRecomputed(kernel, shape, attack) * shape.m * shape.n;
      assert(elements > 0 && elements < 1.001, `it redid ${elements} elements`);
    });
  });

  test("recomputes nothing where a ReLU's gradients miss its rarely active units", () => {
    // Many sums are exactly 0, and some values are small only as the differences of larger ones.
    const sparse = (parity: number): Element => (x, line, p) =>
      line % 2 && p % 2 === parity
        ? 0
        : (p + line) % 29 === 0
        ? onGrid(x, -19, -24)
        : Math.sign(x) + x;
    each(shapes, formatShape, (shape) => {
      assert.equal(shareRecomputed(kernel, shape, { a: sparse(0), b: sparse(1) }), 0);
    });
  });

  if (kernel.name === "v9d_blockscale") {
    test("recomputes little where magnitudes drift along a deep k that blocks share", () => {
      // One scale for a whole line would flush its smaller end.
      const drift = (sign: number): Element => (x, _, p, k) => x * 2 ** (sign * 42 * p / k);
      const share = shareRecomputed(kernel, { m: 768, n: 760, k: 8200 }, {
        a: drift(1),
        b: drift(-1),
      });
      assert(share < 0.05, `the share is ${share}`);
    });
  }

  test("with beta = 1, keeps a subnormal in C to which it adds nothing", () => {
    // Shallow and large, so that L2 would do the adding. TMA can describe only the first C.
    each([{ m: 3072, n: 2592, k: 64 }, { m: 3001, n: 2503, k: 96 }], formatShape, (shape) => {
      const { m, n } = shape, subnormal = 2 ** -140;
      const a: Element = (x, row) => row % 100 ? x : 0;
      using problem = attacked(shape, 1, { a, b: same });
      problem.write("initial", new Float32Array(m * n).fill(subnormal));
      assertRight(problem, kernel);
      const c = problem.read("c");
      for (let row = 0; row < m; row += 100) {
        assert(c.subarray(row * n, (row + 1) * n).every((x) => x === subnormal), `row ${row}`);
      }
    });
  });

  test("recomputes only the strips that a NaN reaches", () => {
    const a: Element = (x, row, p) => row === 700 && p === 3 ? NaN : x;
    each(shapes, formatShape, (shape) => {
      const rows = shareRecomputed(kernel, shape, { a, b: same }) * shape.m;
      assert(rows > 0 && rows < 256.01, `it redid ${rows} rows`);
    });
  });

  test("recomputes scattered strips of a tall, shallow and ragged C, and no others", () => {
    const a: Element = (x, row, p) => row % 1072 === 9 && p === 3 ? Infinity : x;
    const b: Element = (x, col, p) => col % 1072 === 20 && p === 5 ? NaN : x;
    const share = shareRecomputed(kernel, { m: 3051, n: 3110, k: 70 }, { a, b });
    assert(share > 0 && share < 0.3, `the share is ${share}`);
  });
}

function hardStageTests(kernel: Kernel, test: KernelTest): void {
  // Blocks take several tiles each. TMA can read the first, and cannot read the second.
  const shapes = [{ m: 2176, n: 2304, k: 320 }, { m: 2177, n: 2305, k: 321 }];

  test("multiplies in FP32 only the stages that hold a hard value", () => {
    each(shapes, formatShape, (shape) => {
      const b: Element = (x, col, p) => col === 1000 && p === 200 ? Infinity : x;
      // One stage of 32, in a warp's 16 columns or in the tile's 128.
      const columns = shareRecomputed(kernel, shape, { a: same, b }) * shape.n * shape.k / 32;
      assert(columns > 15.99 && columns < 128.01, `it redid ${columns} columns of a stage`);
    });
  });

  test("goes back and forth between hard and easy stages", () => {
    const names = Object.keys(ATTACKS).filter((name) => name.includes("come and go"));
    const cases = [...shapes, { m: 24, n: 300, k: 40000 }, { m: 60, n: 61, k: 40001 }]
      .flatMap((shape) => names.map((name) => ({ shape, name })));
    each(cases, ({ shape, name }) => `${name}, ${formatShape(shape)}`, ({ shape, name }) => {
      const share = shareRecomputed(kernel, shape, ATTACKS[name]);
      assert(share > 0 && share < 0.8, `the share is ${share}`);
    });
  });
}
