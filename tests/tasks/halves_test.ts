// The stand-in for the library plays the GPU. Of the rungs with halves, it has v6b and v8b.
import assert from "node:assert/strict";
import { readRun } from "../../lib/results/stored.ts";
import { Sandbox } from "../fixtures/sandbox.ts";
import { task } from "../workbench/task.ts";

Deno.test("bench measures the halves in their own suite only, and a lesson can read them", () => {
  using box = new Sandbox();
  const flags = ["--suite", "default,halves", "--runs", "1", "--pause", "0", "--out", "out"];
  const { status, stderr } = task(box, "v8b_cluster:unavailable", "bench", ...flags);
  assert.equal(status, 0, stderr);
  const halves = readRun(box.path("out")).rows.filter(({ kernel }) => kernel.endsWith("_half"));
  assert.deepEqual(
    halves.map(({ kernel, suite, tuning, status }) => [kernel, suite, tuning, status]),
    [["v6b_ptx_half", "halves", "BN=128 TM=16", "ok"]],
  );
});
