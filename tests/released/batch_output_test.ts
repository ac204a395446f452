// What `ladder` and `grade` stored in release 1a971dc, with the stand-in's times, opens whole.
import assert from "node:assert/strict";
import { appendFileSync, globSync, readFileSync } from "node:fs";
import { readResults } from "../../lib/results/mod.ts";
import { run, Sandbox } from "../fixtures/sandbox.ts";
import { fakeEnv } from "../support/fake_library.ts";
import { exited, here, task } from "./support.ts";

function unpackOutputs() {
  const box = new Sandbox();
  exited(0, run(["tar", "-xf", here("stored/ladder_and_grade.tar.gz"), "-C", box.dir]));
  return box;
}

const listBackups = (box) => globSync("**/*.yours-*", { cwd: box.dir });

Deno.test("a stored ladder keeps its times, its title and its author's text", () => {
  using box = unpackOutputs();
  const readPost = () => readFileSync(box.path("kernels/ladder/post.md"), "utf8");
  appendFileSync(box.path("kernels/ladder/post.md"), "\nThe author's words.\n");
  const listSections = () => readPost().match(/<!-- ladder \S+/g);
  const sections = listSections();
  const rows = readResults(box.path("kernels/ladder"));
  const finished = task(box, "ladder kernels --shape 128", fakeEnv("gpu:absent"));
  assert.match(exited(0, finished), /2 of 2 had not changed/);
  assert.doesNotMatch(finished.stderr, /warning/);
  assert.deepEqual([readResults(box.path("kernels/ladder")), listBackups(box)], [rows, []]);
  assert.match(readPost(), /A stored ladder[^]*The author's words/);
  assert.deepEqual(listSections(), sections);
});

Deno.test("stored grades keep their speeds, and still refuse another class", () => {
  using box = unpackOutputs();
  const readGrades = () => readFileSync(box.path("class/grades/grades.csv"), "utf8").split("\n");
  const [header, timedRow] = readGrades();
  const gradeClass = (words) =>
    task(box, `grade ${words} --rung v1_coalesce`, fakeEnv("gpu:absent"));
  assert.match(gradeClass("kernels --out class/grades").stderr, /grades of another class/);
  exited(0, gradeClass("class"));
  assert.deepEqual([readGrades().slice(0, 2), listBackups(box)], [[header, timedRow], []]);
});
