// Which of the published calls the drop-in would take, against how fast they really were.
import assert from "node:assert/strict";
import { formatShape } from "../../lib/base/shapes.ts";
import { forecast } from "../../lib/native/dropin/forecast.ts";
import { isTimed, loadPublished, sourcesDigest, withDerived } from "../../lib/results/mod.ts";

Deno.test({
  name: "no call is taken that was slower than cuBLAS, and none left that was twice as fast",
  sanitizeResources: false,
  fn() {
    const calls = withDerived(loadPublished())
      .filter((row) => row.kernel === "auto" && isTimed(row))
      .filter(({ inputs }) => inputs === "uniform" || inputs === "normal")
      .map((row) => {
        const speedUp = row.percentOfBaseline / 100, cublasSeconds = speedUp * row.medianMs / 1000;
        const { chose, sources } = row;
        return { call: formatShape(row), ...forecast(row), chose, sources, speedUp, cublasSeconds };
      });
    // A time says nothing about another kernel, which only other sources may choose.
    const digest = sourcesDigest();
    assert.deepEqual(calls.filter((c) => c.kernel !== c.chose && c.sources === digest), []);
    const timed = calls.filter(({ kernel, chose }) => kernel === chose);
    assert.ok(timed.length > 100 && timed.length > 0.95 * calls.length);
    assert.deepEqual(timed.filter(({ taken, speedUp }) => taken ? speedUp < 1 : speedUp > 2), []);
    assert.deepEqual(calls.filter((call) => call.limitSeconds > call.cublasSeconds), []);
  },
});

Deno.test({
  name: "large shallow calls are taken, though their fastest plan may be too slow on hard inputs",
  sanitizeResources: false,
  fn() {
    const sides = [3480, 5188, 6184, 15616];
    const calls = [1696, ...sides].flatMap((m) => sides.map((n) => ({ m, n })))
      .flatMap((c) => [64, 72, 80, 104, 128].map((k) => ({ ...c, k })))
      .flatMap((product) => ["NN", "NT", "TN"].map((layout) => ({ ...product, layout })));
    assert.deepEqual(calls.filter((call) => !forecast(call).taken).map(formatShape), []);
  },
});
