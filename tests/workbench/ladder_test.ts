// `ladder` as a command. The CPU stand-in for the library plays the GPU, with made-up times.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { readProfiles, readResults } from "../../lib/results/mod.ts";
import { fakeNcu } from "../fixtures/fake_programs.ts";
import { denoRun, run, Sandbox } from "../fixtures/sandbox.ts";
import { ladderStep } from "../judge/subjects.ts";
import { fakeEnv } from "../support/fake_library.ts";

const [FIRST, WRONG, EMPTY, LAST] = ["2 naïve.cu", "3 <b>race.cu", "4_notes.cu", "10 =last.cu"];

Deno.test("a folder becomes a ladder, and stays one as its author works on it", async (t) => {
  using box = new Sandbox();
  box.write(`my kernels/${FIRST}`, `\uFEFF${ladderStep("1_naive").replaceAll("\n", "\r\n")}`);
  box.write(`my kernels/${WRONG}`, ladderStep("4_one_barrier"));
  box.write(`my kernels/${EMPTY}`, "// to do");
  box.write(`my kernels/${LAST}`, `#include "my.h"\n${ladderStep("2_coalesced")}`);
  box.write("my kernels/my.h", "// a header\n");
  const out = (name = "") => box.path("my kernels", "ladder", name);
  const post = () => readFileSync(out("post.md"), "utf8");
  const tools = { ...fakeEnv(), ...fakeNcu(box) };
  const ladder = (env = {}, flags = ["--shape", "128"]) => {
    const command = denoRun("scripts/ladder.ts", "my kernels", "--json", ...flags);
    const ended = run(command, { cwd: box.dir, env: { ...tools, ...env } });
    assert.equal(ended.status, 0, ended.stderr);
    const redone = [...ended.stderr.matchAll(/^\[.+?\] (.+?): (?!.*\(unchanged\))/gm)];
    return { steps: JSON.parse(ended.stdout), redone: redone.map(([, name]) => name) };
  };

  await t.step("each step is judged, and those that are right are timed and profiled", () => {
    assert.deepEqual(
      ladder().steps.map((step) => [step.file, step.status, step.nearest_rung, step.gflops > 0]),
      [
        [FIRST, "correct", "v0_naive", true],
        [WRONG, "wrong", undefined, false],
        [EMPTY, "unusable", undefined, false],
        [LAST, "correct", "v1_coalesce", true],
      ],
    );
    const rows = readResults(out());
    assert.deepEqual(rows.map(({ kernel, parent, status }) => [kernel, parent, status]), [
      ...[[FIRST, "", "ok"], [WRONG, FIRST, "failed"], [EMPTY, FIRST, "failed"]],
      ...[[LAST, FIRST, "ok"], ["cublas", "", "ok"], ["v0_naive", "", "ok"]],
      ["v1_coalesce", "v0_naive", "ok"],
    ]);
    assert.equal(new Set(rows.map((row) => row.run)).size, 1);
    assert.deepEqual(readProfiles(out()).map(({ kernel }) => kernel), [FIRST, LAST]);
    for (const name of ["hero.png", "roofline.png"]) {
      assert.equal(readFileSync(out(name)).toString("latin1", 1, 4), "PNG");
      assert.ok(post().includes(`](${name})`));
    }
    assert.match(readFileSync(out("diffs/10_last.diff"), "utf8"), /^\+\/\/ a header$/m);
    assert.match(
      post(),
      /Measured by ncu[^]*Likely cause: a race[^]*From 2 naïve\.cu, 5 lines added/,
    );
    assert.doesNotMatch(post().replace(/^```[^]*?^```/gm, ""), /<b>|Counted on the CPU emulator/);
  });

  await t.step("a changed header redoes one step, which keeps its own cuBLAS", () => {
    box.write("my kernels/ladder/post.md", post().replace(/\*Say what you changed.*/, "My words."));
    box.write("my kernels/my.h", "// changed\n");
    assert.deepEqual(ladder({ FAKE_NCU: "denied" }).redone, [LAST]);
    const runsOf = (...kernels) =>
      readResults(out()).filter(({ kernel }) => kernels.includes(kernel)).map((row) => row.run);
    assert.deepEqual(runsOf("cublas"), [...new Set(runsOf(FIRST, LAST))]);
    assert.equal(runsOf("cublas").length, 2);
    assert.match(post(), /My words\.[^]*\+\/\/ changed/);
  });

  await t.step("where ncu is forbidden, the post has explain's counts and the remedy", () => {
    assert.match(post(), /\| Counted on the CPU emulator \|[^]*is not ncu's[^]*RestrictProfiling/);
  });

  await t.step("on a machine with no GPU, the times are kept, whatever the flags", () => {
    const times = () => readResults(out()).filter(({ status }) => status === "ok");
    const before = times();
    assert.deepEqual(ladder(fakeEnv("gpu:absent"), ["--again"]).redone.sort(), [WRONG, EMPTY]);
    assert.deepEqual(times(), before);
    assert.equal(before.length, 6);
  });

  await t.step("with no step profiled there is no roofline", () => {
    Deno.removeSync(box.path("my kernels", FIRST));
    assert.deepEqual(ladder(fakeEnv("gpu:absent"), []).redone, []);
    assert.deepEqual([existsSync(out("roofline.png")), post().includes("roofline.png")], [
      false,
      false,
    ]);
    assert.match(post(), /My words\./);
  });
});

Deno.test("bad input to ladder or grade is refused before anything is written", () => {
  using box = new Sandbox();
  box.write("empty/kernel.cuh", "");
  box.write("one/a.cu", ladderStep("1_naive"));
  for (
    const [words, message] of [
      [
        "ladder empty",
        /empty has no \.cu file or header with a matrix product; it holds kernel\.cuh/,
      ],
      ["ladder one --require everything", /unknown level/],
      ["ladder one --cpu --out one/a.cu", /cannot write to one\/a\.cu/],
      ["grade one", /required option '--rung <RUNG>'/],
      ["grade one --rung v2", /did you mean v2_smem/],
    ]
  ) {
    const [task, ...args] = words.split(" ");
    const { status, stderr } = run(denoRun(`scripts/${task}.ts`, ...args), { cwd: box.dir });
    assert.equal(status, 2, words);
    assert.match(stderr, message);
  }
  assert.deepEqual([...Deno.readDirSync(box.path("one"))].length, 1);
});
