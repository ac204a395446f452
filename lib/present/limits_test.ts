import assert from "node:assert/strict";
import { projectPath, PUBLISHED_DIR } from "../base/paths.ts";
import { readProfiles } from "../results/profile/store.ts";
import { limitsChart, limitsDescription, nearestLimit } from "./limits.ts";

const profile = (metrics, rest = {}) => ({
  ...{ kernel: "mine", gpu: "A GPU", metrics, stalls: {}, launches: [] },
  ...rest,
});

Deno.test("the busiest unit is named, and arithmetic is the busier pipe", () => {
  const metrics = { dramThroughputPct: 30, l1ThroughputPct: 85, fmaPipePct: 5, tensorPipePct: 91 };
  assert.match(nearestLimit(profile(metrics)), /\*\*the tensor pipe, at 91%\*\*/);
  assert.match(
    nearestLimit(profile({ ...metrics, tensorPipePct: 1 })),
    /\*\*shared memory and L1, at 85%\*\*/,
  );
});

Deno.test("with no unit near its peak, the commonest stall is given", () => {
  const stalls = { wait: 1, not_selected: 20, long_scoreboard: 9 };
  assert.match(
    nearestLimit(profile({ l2ThroughputPct: 79, fmaPipePct: 20 }, { stalls })),
    /No limit is near.*the L2 cache, at 79%.*long_scoreboard/,
  );
});

Deno.test("a rung with several launches is shown by its longest", () => {
  const launches = [
    { metrics: { durationNs: 25, dramThroughputPct: 95, fmaPipePct: 4 }, stalls: {} },
    { metrics: { durationNs: 75, dramThroughputPct: 10, fmaPipePct: 88 }, stalls: {} },
  ];
  const whole = profile({ durationNs: 100, dramThroughputPct: 31, fmaPipePct: 67 }, { launches });
  assert.match(nearestLimit(whole), /FP32 pipe, at 88%.*2 launches, which takes 75%/);
  assert.match(limitsDescription([whole]), /DRAM 10%/);
});

Deno.test("a counter that was not measured is not drawn as zero", () => {
  const { body } = limitsChart([profile({ dramThroughputPct: 40 })]);
  assert.deepEqual(body.match(/>\d+%/g), [">40%"]);
  assert.match(nearestLimit(profile({})), /none of these counters/);
});

Deno.test("published and released profiles make charts that fit a phone unscaled", () => {
  for (const dir of [PUBLISHED_DIR, projectPath("tests", "released", "stored")]) {
    const profiles = readProfiles(dir);
    assert.ok(profiles.length > 1);
    for (let i = 1; i < profiles.length; i++) {
      const { width, body } = limitsChart(profiles.slice(i - 1, i + 1), true);
      assert.ok(width <= 340, `${profiles[i].kernel}: ${width} px`);
      assert.doesNotMatch(body, /font-size="(\d|1[01])"/);
      assert.match(nearestLimit(profiles[i]), /, at \d+%/);
    }
  }
});
