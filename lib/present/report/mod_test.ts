import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { sampleProfiles } from "../../../tests/fixtures/sample_profile.ts";
import { sampleRow, sampleRun, untimedRow } from "../../../tests/fixtures/sample_run.ts";
import { Sandbox } from "../../../tests/fixtures/sandbox.ts";
import { projectPath } from "../../base/paths.ts";
import { writeResults } from "../../results/mod.ts";
import { writeProfiles } from "../../results/profile/store.ts";
import { plain } from "../markdown.ts";
import { markers } from "./blocks.ts";
import { checkReport, writeReport } from "./mod.ts";
import { headline } from "./readme.ts";
import { conditions, hard } from "./results_page.ts";

const BLOCKS = ["headline", "programs", "groups", "sustained", "ladder", "ncu", "gpus"];
const README = ["Before.", ...BLOCKS.flatMap(markers), "After."]
  .join("\n");

function project(): Sandbox {
  const box = new Sandbox();
  box.write("README.md", README);
  for (const page of ["docs/results.md", "docs/accelerate.md"]) {
    box.write(page, readFileSync(projectPath(page)));
  }
  writeResults(box.path("results", "raw.csv"), sampleRun());
  writeProfiles(box.path("results", "ncu.csv"), sampleProfiles());
  return box;
}

Deno.test("the report follows results/, and the check notices each way of drifting", async () => {
  using box = project();
  const read = (name: string) => readFileSync(box.path(name), "utf8");
  await writeReport(box.dir);
  assert.deepEqual(checkReport(box.dir), []);
  const readme = read("README.md");
  assert.match(
    readme,
    /^Before\.\n[^]*3\.98× the speed[^]*2\.0e-7 against cuBLAS's 1\.0e-6[^]*\nAfter\.$/,
  );
  assert.match(readme, /% of cuBLAS TF32[^]*`v8c_fp16` \| 491,067 \| 125% \| 3\.0e-4/);
  assert.match(readme, /`v0_naive` \| – \| – \| – \| 75\.5% .* long_scoreboard 75%/);
  assert.match(read("docs/results.md"), /\| wide \| 39,942 \| 0\.80× .* 100% \|/);
  assert.match(read("docs/results.md"), /`v7_wmma` .*not supported/);

  box.write("README.md", readme.replace("3.98×", "4.50×"));
  assert.match(checkReport(box.dir).join("\n"), /^the "headline" block of README\.md disagrees.*$/);
  box.write("README.md", readme);

  const slower = sampleRun().map((row, i) =>
    i ? row : sampleRow({ kernel: "v0_naive", gflops: 400 })
  );
  writeResults(box.path("results", "raw.csv"), slower);
  const problems = checkReport(box.dir).join("\n");
  for (const stale of [/"ladder"/, /hero\.png/, /roofline\.csv/]) assert.match(problems, stale);

  rmSync(box.path("results", "ncu.csv"));
  await writeReport(box.dir);
  assert.deepEqual(checkReport(box.dir), []);
  assert.ok(!existsSync(box.path("results", "roofline.png")));
});

Deno.test("a lost marker is an error that changes nothing", async () => {
  using box = project();
  const damaged = README.replace("<!-- /generated:ncu -->", "");
  box.write("README.md", damaged);
  await assert.rejects(writeReport(box.dir), /README\.md needs one pair of <!-- generated:ncu/);
  assert.equal(readFileSync(box.path("README.md"), "utf8"), damaged);
  assert.match(checkReport(box.dir)[0], /needs one pair/);
});

Deno.test("a top rung that failed gets no headline figure", () => {
  const rows = [sampleRow(), untimedRow("failed", "wrong", { kernel: "v9b_fp16x3" })];
  assert.match(headline(rows), /has no time/);
});

Deno.test("each shape is shown on the inputs that cost most against its own cuBLAS time", () => {
  const pair = (m: number, inputs: string, cublas: number, auto: number) => [
    sampleRow({ suite: "hard", m, inputs, gflops: cublas }),
    sampleRow({ suite: "hard", m, inputs, gflops: auto, kernel: "auto", class: "fp32-split" }),
  ];
  const page = hard([
    ...pair(64, "huge", 100, 50),
    ...pair(64, "nonfinite", 400, 100),
    ...pair(128, "huge", 100, 100),
    ...pair(128, "nonfinite", 100, 300),
  ]);
  assert.match(page, /from 1\.00× to \*\*4\.00×\*\* .* mean of 2\.00× over 2 shapes/);
  assert.match(page, /\| 64×.* nonfinite \| 4\.00× .*\n\| 128×.* huge \| 1\.00× /);
  assert.match(hard(sampleRun()), /does not include/);
});

Deno.test("each run is listed with the sources it measured and its suites", () => {
  const page = conditions([
    sampleRow({ run: "one", sources: "sha256:aa", suite: "default" }),
    sampleRow({ run: "one", sources: "sha256:aa", suite: "named" }),
    sampleRow({ run: "one", sources: "sha256:aa", suite: "named", m: 64 }),
    sampleRow({ run: "two", sources: "sha256:bb", suite: "hard" }),
  ]);
  assert.match(page, /sha256:aa .* \| default, named \|\n.*sha256:bb .* \| hard \|/);
});

Deno.test("text from a results file cannot become markup", () => {
  assert.doesNotMatch(plain("<!-- x --> | [a](b) *c* _d_ `e`\n# f"), /[<>|[\]*_`\n]/);
  assert.equal(plain("sw_power_cap"), "sw_power_cap");
});
