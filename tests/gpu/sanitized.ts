/**
 * What compute-sanitizer runs: the kernels in SGEMM_TEST_KERNELS on a few small problems. Each
 * matrix is an allocation of its exact size, because a guard zone would hide a stray read.
 */
import assert from "node:assert/strict";
import { formatShape, parseShapes, type Shape } from "../../lib/base/shapes.ts";
import { multiply } from "../../lib/mod.ts";
import { kernels, tabulate, takesEveryShape } from "./support.ts";

/** Whole and ragged tiles, and enough K for every pipeline to wrap around. */
const ALIGNED = parseShapes("1x4x4, 132x260x68, 36x40x456");
const RAGGED = parseShapes("1, 33x35x37");
const SPLIT_ALONG_K = parseShapes("12x16x2052");
/** Enough of a shallow product for each block to pass X round its teams. */
const SHALLOW = parseShapes("6000x700x36");

function check(kernel: string, shape: Shape, hard: boolean): void {
  const { m, n, k } = shape;
  console.log(`running ${kernel} ${formatShape(shape)}${hard ? " with hard inputs" : ""}`);
  const a = tabulate(m, k, (row, p) => hard && p === 0 ? 2 ** 60 : (row + 2 * p) % 5 - 2);
  const b = tabulate(k, n, (p, col) => hard && p === 0 ? 0 : (p + 3 * col) % 7 - 3);
  // An infinity takes the other road to the repair.
  if (hard) a[1] = Infinity;
  const c = tabulate(m, n, (row, col) => row - col);
  const expected = tabulate(m, n, (row, col) => {
    let sum = c[row * n + col];
    for (let p = 0; p < k; p++) sum += a[row * k + p] * b[p * n + col];
    return sum;
  });
  const got = multiply(a, b, { ...shape, kernel, beta: 1, c });
  const wrong = got.findIndex((x, i) => x !== expected[i] && !Object.is(x, expected[i]));
  assert(wrong < 0, `${kernel} gave ${got[wrong]} for ${expected[wrong]} at element ${wrong}`);
}

assert(kernels.length > 0, "there are no kernels to run");
for (const kernel of kernels) {
  const shapes = [
    ...ALIGNED,
    ...(takesEveryShape(kernel) ? RAGGED : []),
    ...(kernel.autoCandidate ? SPLIT_ALONG_K : []),
    ...(kernel.name === "v9d_blockscale" ? SHALLOW : []),
  ];
  for (const shape of shapes) check(kernel.name, shape, false);
  if (kernel.precision === "fp32-split") check(kernel.name, ALIGNED[1], true);
}
