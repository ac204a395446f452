import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { sampleRow } from "../../tests/fixtures/sample_run.ts";
import { notebookPath } from "../base/paths.ts";
import { HALVES, stepsOf } from "../measure/verify/halves.ts";
import { rungSource } from "../native/rungs.ts";
import { halvesTable } from "./halves.ts";

const [half] = HALVES;
const timed = (kernel, gflops) => sampleRow({ kernel, gflops, suite: "halves" });

Deno.test("each change's gain is over the step before it", () => {
  const rows = stepsOf(half).map((kernel, i) => timed(kernel, [1000, 1500, 6000][i]));
  assert.deepEqual(halvesTable(half, rows).match(/[\d.]+×/g), ["1.50×", "4.00×"]);
});

Deno.test("a half that was not measured is credited with no gain, and neither is its rung", () => {
  const [parent, , rung] = stepsOf(half);
  for (const rows of [[], [timed(parent, 1000), timed(rung, 6000)]]) {
    assert.doesNotMatch(halvesTable(half, rows), /×/);
  }
});

Deno.test("every rung that has a half shows it in its lesson", () => {
  for (const { rung } of HALVES) {
    assert.ok(readFileSync(notebookPath(rung), "utf8").includes("await lesson.halves()"), rung);
  }
});

// The compiler ignores a setting that names no tunable, and the half would then be the whole.
Deno.test("every setting of a half changes a tunable of its rung", () => {
  for (const { rung, settings } of HALVES) {
    for (const [name, value] of settings.split(" ").map((setting) => setting.split("="))) {
      assert.match(rungSource(rung), new RegExp(`tunable\\("${name}", (?!${value}\\))`), name);
    }
  }
});
