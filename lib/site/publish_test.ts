import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { sampleRow, sampleRun } from "../../tests/fixtures/sample_run.ts";
import { Sandbox } from "../../tests/fixtures/sandbox.ts";
import { projectPath } from "../base/paths.ts";
import { formatResults, readResults, sourcesDigest, writeResults } from "../results/mod.ts";
import { readProfiles, writeProfiles } from "../results/profile/store.ts";
import { formatPrograms } from "../results/programs.ts";
import { gather, publish } from "./publish.ts";

const cublas = sampleRow();

Deno.test("times of other sources are warned about", () => {
  using box = new Sandbox();
  const isStale = (sources: string) =>
    gather([box.write("run.csv", formatResults([sampleRow({ sources })]))])
      .warnings.some((warning) => warning.includes("kernels/"));
  assert.deepEqual([isStale("sha256:other"), isStale(sourcesDigest())], [true, false]);
});

Deno.test("publishing replaces the folder, keeps the old one, and after a failure changes nothing", async () => {
  using box = new Sandbox();
  const [dir, backups] = [box.path("results"), box.path("runs")];
  writeResults(box.path("results", "raw.csv"), [cublas]);
  box.write("results/old.png", "");
  writeResults(box.path("bench", "raw.csv"), sampleRun());
  const provenance = { gpu: cublas.gpu, date: "", commit: "", ncu: "" };
  writeProfiles(box.path("profile", "ncu.csv"), [
    { kernel: "cublas", ...provenance, metrics: {}, stalls: {}, launches: [] },
  ]);
  const publication = gather([box.path("bench"), box.path("profile")]);

  await assert.rejects(publish(publication, box.dir, backups), /README.md is missing/);
  assert.deepEqual(readdirSync(dir).sort(), ["old.png", "raw.csv"]);
  assert.deepEqual(readResults(dir), [cublas]);

  for (const page of ["README.md", "docs/results.md", "docs/accelerate.md"]) {
    cpSync(projectPath(page), box.write(page, ""));
  }
  const run = { program: "mlp", steps: 9, error: 1e-6, software: "", run: "r", gpu: "A GPU" };
  const programs = formatPrograms([{ ...run, mode: "plain", stepMs: 6 }, {
    ...run,
    mode: "accelerated",
    stepMs: 2,
  }]);
  box.write("results/programs.csv", programs);
  const backup = await publish(publication, box.dir, backups);
  assert.equal(readFileSync(box.path("results/programs.csv"), "utf8"), programs);
  assert.match(readFileSync(box.path("README.md"), "utf8"), /MLP, training \| 6.000 \| 3.00× /);
  assert.deepEqual(readdirSync(dir).sort(), [
    "auto.png",
    "error.png",
    "hero.png",
    "ncu.csv",
    "programs.csv",
    "raw.csv",
    "sweep.png",
  ]);
  assert.deepEqual(readResults(dir), sampleRun());
  assert.equal(readProfiles(dir)[0].kernel, "cublas");
  assert.deepEqual(readResults(backup), [cublas]);
});
