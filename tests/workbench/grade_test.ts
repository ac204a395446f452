// `grade` as a command.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";
import { solution } from "../../lib/workbench/starters.ts";
import { startWatched, waitUntil } from "../fixtures/processes.ts";
import { run, Sandbox } from "../fixtures/sandbox.ts";
import { doing, FLOODS, HOGS } from "../judge/grading.ts";
import { ladderStep } from "../judge/subjects.ts";
import { FULL } from "../support/full.ts";
import { makeGradeCommand, readGrades, readStatuses, runGrade } from "./grading.ts";
import { task } from "./task.ts";

const page = (box, { feedback }) =>
  new JSDOM(readFileSync(box.path("class/grades", feedback))).window.document;

/** A file that keeps the compiler waiting for ever, on a pipe that nobody writes to. */
function stall(box, name) {
  box.write(`class/${name}/answer.cu`, `#include "pipe.h"\n${ladderStep("3_shared")}`);
  run(["mkfifo", box.path("class", name, "pipe.h")]);
}

Deno.test("each student gets a row and a page, whatever their name and whatever they hand in", () => {
  using box = new Sandbox();
  box.write('class/=HYPERLINK("x",1).cu', solution("v2_smem"));
  box.write("class/Zoë O'Neil/src/my answer.cu", solution("v1_coalesce"));
  box.write("class/<img src=x>.cu", `// </pre><script>\n${ladderStep("4_one_barrier")}`);
  box.write("class/hog.cu", doing(HOGS));
  box.write("class/nothing/readme.txt", "");
  const { stderr } = runGrade(box, "--memory-limit", "1000");
  assert.match(stderr, /\[5\/5\]/);
  const rows = readGrades(box);
  assert.deepEqual(
    rows.map((row) => [row.student, row.status, row.level, row.technique, row.gflops]),
    [
      ["<img src=x>", "wrong", "none", "", ""],
      ['\'=HYPERLINK("x",1)', "correct", "blas", "yes", ""],
      ["hog", "memory-limit", "", "", ""],
      ["nothing", "missing", "", "", ""],
      ["Zoë O'Neil", "correct", "blas", "no", ""],
    ],
  );
  const [racing, , hog, , naive] = rows.map((row) => page(box, row));
  assert.equal(racing.title, "<img src=x>: v2_smem");
  assert.equal(racing.querySelectorAll("script, img").length, 0);
  assert.deepEqual(
    [...racing.querySelectorAll("mark")].map((line) => /tileB/.test(line.textContent)),
    [true, true],
  );
  assert.match(hog.body.textContent, /over the memory limit[^]*1000 MiB/);
  assert.match(naive.body.textContent, /my answer\.cu passed[^]*not this rung's technique/);
});

Deno.test("Ctrl-C leaves no process, and the same command goes on from there", async () => {
  using box = new Sandbox();
  box.write("class/a.cu", solution("v2_smem"));
  stall(box, "b");
  using grading = startWatched(box, makeGradeCommand("--jobs", "1"));
  await waitUntil(() =>
    grading.listProcesses().some((line) => line.includes("cc1plus")) &&
    readStatuses(box)[0] !== "pending"
  );
  grading.kill("SIGINT");
  assert.deepEqual(await grading.exited, [130, null]);
  await waitUntil(() => grading.listProcesses().length === 0);
  assert.deepEqual(grading.listTemporaryFiles(), []);
  assert.deepEqual(readStatuses(box), ["correct", "pending"]);

  assert.match(runGrade(box, "--time-limit", "1").stderr, /a\.cu: correct \(unchanged\)/);
  assert.deepEqual(readStatuses(box), ["correct", "time-limit"]);
  assert.match(runGrade(box, "--time-limit", "1").stderr, /time limit \(unchanged\)/);
  assert.match(runGrade(box, "--time-limit", "2").stderr, /time limit$/m);
});

Deno.test("with a GPU, a right answer has its speed", () => {
  using box = new Sandbox();
  box.write("class/a.cu", solution("v1_coalesce"));
  const ended = task(box, "", "grade", "class", "--rung", "v1_coalesce", "--shape", "128");
  assert.equal(ended.status, 0, ended.stderr);
  const [{ gflops, percent_of_cublas, percent_of_rung, shape }] = readGrades(box);
  // The stand-in's cuBLAS runs at 1,000 GFLOP/s, and its v1_coalesce at 100.
  const figures = [gflops / 10, gflops, percent_of_cublas, percent_of_rung].map(Math.round);
  assert.ok(gflops > 0);
  assert.deepEqual([...figures.slice(2), shape], [...figures.slice(0, 2), "128x128x128"]);
});

Deno.test("a flood of output, or a crash, costs only its own row", { ignore: !FULL }, () => {
  using box = new Sandbox();
  box.write("class/a.cu", doing(FLOODS));
  box.write("class/b.cu", doing("abort();"));
  box.write("class/c.cu", solution("v2_smem"));
  const { stdout, stderr } = runGrade(box);
  assert.deepEqual(readStatuses(box), ["wrong", "wrong", "correct"]);
  assert.doesNotMatch(stdout + stderr, /alert/);
  const flooded = page(box, readGrades(box)[0]);
  assert.equal(flooded.querySelector("script"), null);
  assert.ok(flooded.body.textContent.length < 10_000);
});
