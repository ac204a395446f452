import assert from "node:assert/strict";
import { square } from "../../base/shapes.ts";
import { isTimed, loadPublished } from "../../results/mod.ts";
import { SUITES } from "../verify/suites.ts";
import { budgetOn, callsWithin, CELL_SECONDS, trialsOf } from "./budget.ts";

const [H100_PCIE, H100, T4] = [114, 132, 40].map((smCount) => ({ smCount }));

Deno.test("an allowance only ever shortens a run, and never below five calls", () => {
  const budget = { allowance: 2.5, cap: Infinity };
  assert.deepEqual(callsWithin(budget, 0), { runs: 100, warmups: 10 });
  assert.deepEqual(callsWithin(budget, 100), { runs: 25, warmups: 3 });
  assert.deepEqual(callsWithin(budget, 50_000), { runs: 5, warmups: 1 });
});

Deno.test("all the calls of a cell fit in the cap, on a large GPU and a small one", () => {
  for (const gpu of [H100, T4]) {
    for (let ms = 1; ms <= 15_000; ms += 7) {
      const { runs, warmups } = callsWithin(budgetOn(gpu), ms);
      assert.ok(runs >= 1 && (3 + warmups + runs) * ms <= 1000 * CELL_SECONDS, `${ms} ms`);
    }
  }
  assert.deepEqual(callsWithin(budgetOn(T4), 250), { runs: 20, warmups: 2 });
  assert.deepEqual(callsWithin(budgetOn(T4), 9000), { runs: 2, warmups: 1 });
});

Deno.test("an H100 keeps every call of the published run, even at two thirds of its speed", () => {
  const rows = loadPublished().filter(isTimed).filter(({ suite }) => suite in SUITES);
  assert.ok(rows.some(({ kernel, suite }) => kernel === "v0_naive" && suite === "default"));
  for (const row of rows) {
    const { secondsPerKernel } = SUITES[row.suite];
    const uncapped = { allowance: secondsPerKernel ?? Infinity, cap: Infinity };
    const ms = 1.5 * row.medianMs;
    assert.deepEqual(
      callsWithin(budgetOn(H100_PCIE, secondsPerKernel), ms),
      callsWithin(uncapped, ms),
    );
    assert.deepEqual(trialsOf(row, H100_PCIE), []);
  }
});

Deno.test("a trial is shallower than its problem, and as ragged", () => {
  const depths = (size: number) => trialsOf(square(size), T4).map(({ spec }) => spec.k);
  assert.deepEqual([4096, 8192, 8195].map(depths), [[], [512], [771]]);
});
