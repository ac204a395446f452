// `ladder` and `grade` on a real GPU. No speed is asserted.
import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { projectPath } from "../../lib/base/paths.ts";
import { readProfiles } from "../../lib/results/mod.ts";
import { denoRun, run, Sandbox } from "../fixtures/sandbox.ts";
import { gpuTest } from "./support.ts";

function recordsOf(box, task, ...flags) {
  cpSync(projectPath("examples", "ladder"), box.dir, { recursive: true });
  const ended = run(denoRun(`scripts/${task}.ts`, box.dir, "--shape", "1024", "--json", ...flags));
  assert.equal(ended.status, 0, ended.stderr);
  return JSON.parse(ended.stdout);
}

const TIMED = [true, true, true, false, true];

gpuTest("ladder times each right step beside cuBLAS and its nearest rung", () => {
  using box = new Sandbox();
  const steps = recordsOf(box, "ladder");
  assert.deepEqual(
    steps.map((step) => step.percent_of_cublas > 0 && step.over_nearest_rung > 0),
    TIMED,
  );
  const isProfiled = readProfiles(box.path("ladder")).length > 0;
  assert.equal(existsSync(box.path("ladder", "roofline.png")), isProfiled);
});

gpuTest("grade gives each right answer a speed", () => {
  using box = new Sandbox();
  const marks = recordsOf(box, "grade", "--rung", "v2_smem");
  assert.deepEqual(
    marks.map((mark) => mark.percent_of_cublas > 0 && mark.percent_of_rung > 0),
    TIMED,
  );
});
