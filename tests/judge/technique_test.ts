// Each rung shows its own technique, and an earlier kernel handed in for it does not.
import assert from "node:assert/strict";
import { rungSource } from "../../lib/native/rungs.ts";
import { nearestRung } from "../../lib/workbench/explain/nearest.ts";
import { solution, starterNames } from "../../lib/workbench/starters.ts";
import { FULL } from "../support/full.ts";
import { correct } from "./correct.ts";
import { rungsUpToV7d } from "./subjects.ts";

/** The rungs whose own step no count tells apart. */
const COUNTED_AS = { v2b_bankfree: "v2_smem", v2c_doublebuffer: "v2_smem", v6c_streamk: "v6b_ptx" };
/** Small changes to a rung that is always tested. */
const VARIANTS = ["v1b_cacheblock", "v2b_bankfree", "v2c_doublebuffer", "v7b_wmma_tf32"];

for (const rung of rungsUpToV7d()) {
  // starters_test.ts judges the starters' solutions, and each lesson verifies its rung.
  const ignore = !FULL && (starterNames().includes(rung) || VARIANTS.includes(rung));
  Deno.test(`${rung} passes every level, and has its own technique`, { ignore }, async () => {
    const { level, technique, mend, report, source, counts } = await correct(rungSource(rung), {
      fileName: `${rung}.cu`,
      shape: 256,
    });
    assert.deepEqual([level, technique.shown], ["blas", true], report);
    assert.notEqual(mend.lesson, rung);
    const nearest = nearestRung({ ...source, imitates: undefined }, counts);
    assert.equal(nearest, COUNTED_AS[rung] ?? rung);
  });
}

for (
  const [handedIn, asked] of [
    ["v0_naive", "v1_coalesce"],
    ["v1_coalesce", "v6_warptile"],
    ["v2_smem", "v2c_doublebuffer"],
    ["v2_smem", "v3_1dtile"],
    ["v3_1dtile", "v4_2dtile"],
    ["v4_2dtile", "v5_vectorize"],
    ["v5_vectorize", "v6_warptile"],
    ["v6_warptile", "v7_wmma"],
  ]
) {
  Deno.test(`${handedIn} handed in as ${asked} is a right product, but not its technique`, async () => {
    const { technique, report, source, counts } = await correct(solution(handedIn), {
      imitates: asked,
      shape: 256,
    });
    assert.equal(technique.shown, false);
    assert.equal(nearestRung({ ...source, imitates: undefined }, counts), handedIn);
    assert.match(report, /a right product, but not this rung's technique/);
  });
}
