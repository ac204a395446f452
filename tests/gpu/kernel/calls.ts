/** Transposed operands and batches. */
import assert from "node:assert/strict";
import { UnsupportedError } from "../../../lib/base/errors.ts";
import { LAYOUTS, parseCalls } from "../../../lib/base/shapes.ts";
import { padded, Problem } from "../../../lib/native/problem.ts";
import { type Kernel, listFamilies } from "../../../lib/native/registry.ts";
import { assertRight, eachProblem, type KernelTest, takesEveryCall } from "../support.ts";

/** Each leads the models to another tile, or another way of cutting up the work. */
const CALLS = parseCalls(`
  2048x2048x512, 3072x1024x320, 1400x2500x260, 40x4000x2000, 4000x90x1000, 150x3000x1500,
  100x100x20000, 1x3000x1000, 3000x7x700, 640x640x640, 1000x900x24,
  390x260x3000, 300x500x9001, 3072x2592x64, 3001x2503x96, 640x608x64 batch 20,
  4000x4003x128, 9000x700x33, 520x9000x50, 2100x2300x32,
  256x256x64 batch 40, 197x64x197 batch 24, 33x20x50 batch 500, 1x130x64 batch 30`);

const everyLayout = (calls: typeof CALLS) =>
  calls.flatMap((call) => LAYOUTS.map((layout) => ({ ...call, layout })));

export function callTests(kernel: Kernel, test: KernelTest): void {
  if (!takesEveryCall(kernel)) {
    return test("refuses transposed operands and batches", () => {
      for (const call of parseCalls("128 NT, 128 batch 2")) {
        using problem = new Problem(call);
        assert.throws(() => problem.verify(kernel.name), UnsupportedError);
      }
    });
  }

  test("is exact in every layout, aligned or not", () => {
    const specs = everyLayout(CALLS).flatMap((call, i) => [
      { ...call, beta: i % 3 ? 0 : 1 },
      {
        ...call,
        beta: i % 3 ? -0.5 : 0,
        alpha: 2,
        ...padded(call, [1, 2, 3]),
        offsetA: i % 2,
        offsetC: i % 4,
      },
      { ...call, beta: 1, alpha: -1, ...padded(call, [0, 0, i % 5]), offsetC: i % 3 },
    ]);
    eachProblem(
      specs.map((spec) => ({ ...spec, inputs: "integers" })),
      (problem) => assertRight(problem, kernel),
    );
  });

  test("meets the gate on every family in every layout, with the same bits each time", () => {
    const calls = everyLayout(CALLS);
    const specs = listFamilies().flatMap(({ name }, family) =>
      calls.filter((_, i) => i % 7 === family % 7)
        .map((call, i) => ({ ...call, inputs: name, seed: i, beta: [0.5, 0, 1][i % 3] }))
    );
    eachProblem(specs, (problem) => {
      const { hash } = assertRight(problem, kernel);
      assert.equal(problem.verify(kernel.name).hash, hash, "the bits changed");
    });
  });

  test("gives the same bits each time where some strips of a deep tile are rejected", () => {
    const specs = everyLayout(parseCalls("320x320x20000, 768x760x8200, 1700x2480x3600"))
      .flatMap((call) => ["wide", "lognormal", "sparse"].map((inputs) => ({ ...call, inputs })));
    eachProblem(specs, (problem) => {
      const { hash } = assertRight(problem, kernel);
      assert.equal(problem.verify(kernel.name).hash, hash, "the bits changed");
    });
  });

  if (kernel.kind !== "auto") return;
  test("has at most 1.5 times cuBLAS's error on ordinary data", () => {
    const thin = [1, 2, 3, 4, 6, 8, 12, 16, 32].map((m) => ({ m, n: 5120, k: 5120 }));
    const calls = everyLayout([
      ...CALLS,
      ...thin,
      ...thin.map(({ m }) => ({ m: 4096, n: m, k: 1024 })),
    ]);
    eachProblem(calls.map((call) => ({ ...call, inputs: "normal" })), (problem) => {
      const { frobenius, baseline, ran } = assertRight(problem, kernel, true);
      const ratio = frobenius! / baseline!.frobenius!;
      assert(ratio <= 1.5, `${ran} has ${ratio.toFixed(2)} times cuBLAS's error`);
    });
  });
}
