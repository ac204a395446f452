// Lessons run in a child process, against the stand-in library and synthetic runs.
import assert from "node:assert/strict";
import { fakeNcu } from "../../tests/fixtures/fake_programs.ts";
import { sampleRun } from "../../tests/fixtures/sample_run.ts";
import { denoRun, run, Sandbox } from "../../tests/fixtures/sandbox.ts";
import { fakeEnv } from "../../tests/support/fake_library.ts";
import { sourcesDigest, writeResults } from "../results/mod.ts";
import { writeProfiles } from "../results/profile/store.ts";

/** Runs `cell` in the lesson of v1_coalesce, with a stored run that has `stamp` on every row. */
function lesson(cell, { defects = "", stamp = {}, env = {} } = {}) {
  using box = new Sandbox();
  const rows = sampleRun().map((row) => ({ ...row, sources: sourcesDigest(), ...stamp }));
  writeResults(box.path("raw.csv"), rows);
  const counters = { metrics: { dramBytes: 1e9 }, stalls: {}, launches: [], ncu: "" };
  writeProfiles(
    box.path("ncu.csv"),
    rows.filter((row) => row.suite === "default").map((row) => ({
      ...row,
      shape: row,
      ...counters,
    })),
  );
  const script = box.write(
    "cell.ts",
    `import { openLesson } from "${import.meta.resolve("./mod.ts")}";
     Deno.jupyter = { display: (bundle) => console.log(bundle["text/markdown"] ?? "PLOT " +
       Object.keys(bundle).join(" ") + " " + bundle["text/plain"]) };
     const lesson = await openLesson("v1_coalesce");
     ${cell}`,
  );
  const variables = {
    SGEMM_RUN: box.dir,
    SGEMM_RECORDED: undefined,
    ...fakeNcu(box),
  };
  return run(denoRun(script), { env: { ...fakeEnv(defects), ...variables, ...env } });
}

const fakeGpu = () => /run on \*\*(.+?)\*\*/.exec(lesson("").stdout)[1];

Deno.test("with a GPU, the rung, its parent and cuBLAS are measured live", () => {
  const { stdout, stderr } = lesson("await lesson.verify(); await lesson.bench();");
  assert.equal(stderr, "");
  assert.deepEqual(stdout.match(/^\| `\w+`/gm), ["| `cublas`", "| `v0_naive`", "| `v1_coalesce`"]);
  assert.match(stdout, /511×513×1025 \| passed[^]*Measured as this notebook ran/);
  assert.doesNotMatch(stdout, /Recorded|Synthetic/);
});

Deno.test("the samples of each shape get a plot", () => {
  const { stdout } = lesson("await lesson.samples({ shapes: [64, 96] });");
  assert.deepEqual(stdout.match(/^PLOT .*/gm).map((line) => /\d+³/.exec(line)[0]), ["64³", "96³"]);
});

Deno.test("a wrong kernel fails its cell", () => {
  for (const [call, defect] of [["verify", "wrong"], ["bench", "late"]]) {
    const { status, stderr } = lesson(`await lesson.${call}();`, {
      defects: `v1_coalesce:${defect}`,
    });
    assert.equal(status, 1);
    assert.match(stderr, /v1_coalesce is wrong/);
  }
});

Deno.test("with no earlier profile, the rung and its parent are profiled live", () => {
  const { stdout, stderr } = lesson('await lesson.metrics("dramBytes"); await lesson.roofline();');
  assert.equal(stderr, "");
  assert.match(stdout, /DRAM traffic\*\* \| \*\*4.1 kB\*\* \| \*\*4.1 kB[^]*PLOT /);
  assert.equal(stdout.match(/Measured as this notebook ran/g).length, 2);
});

Deno.test("an earlier run is used only if it is of this GPU and these sources", () => {
  const gpu = fakeGpu();
  const ceiling = (stamp) => lesson("console.log((await lesson.ceilings()).copyGbps)", { stamp });
  const marked = { gpu, ceilingCopyGbps: 1234 };
  assert.match(ceiling(marked).stdout, /^1234$/m);
  for (const other of [{ gpu: "Another GPU" }, { sources: "sha256:0" }]) {
    assert.match(ceiling({ ...marked, ...other }).stdout, /^(?!1234$)\d+$/m);
  }
  const { stdout } = lesson("await lesson.roofline();", { stamp: { gpu } });
  assert.match(stdout, /PLOT application\/vnd.plotly.v1\+json image\/png[^]*From an earlier run/);
});

Deno.test("without permission to read counters, a lesson says so and goes on", () => {
  const cell = 'await lesson.metrics("dramBytes"); await lesson.roofline();';
  const { status, stdout } = lesson(cell, { env: { FAKE_NCU: "denied" } });
  assert.equal(status, 0);
  assert.match(stdout, /ncu could not be used: .*ERR_NVGPUCTRPERM/);
  assert.match(stdout, /In place of ncu's[^]*Counted on the CPU emulator \| `v0_naive` \| `v1_/);
  assert.doesNotMatch(stdout, /Measured as this notebook ran/);
});

Deno.test("with no GPU, or one that cannot run the rung, results are marked as recorded", () => {
  const cases = [
    { defects: "gpu:absent" },
    { defects: "v1_coalesce:unavailable" },
    { env: { SGEMM_RECORDED: "1" } },
  ];
  for (const options of cases) {
    const { stdout } = lesson('await lesson.bench(); await lesson.metrics("dramBytes");', options);
    assert.match(stdout, /Nothing is timed in this notebook/);
    assert.equal(stdout.match(/\*\*Recorded\*\*, not measured here: Synthetic GPU/g).length, 2);
  }
});

Deno.test("a recorded plot is marked in the picture, and old sources are pointed out", () => {
  const options = { defects: "gpu:absent", stamp: { sources: "sha256:0" } };
  const { stdout } = lesson("await lesson.ladder();", options);
  assert.match(stdout, /PLOT .*Recorded on another machine[^]*sources have changed since/);
});
