// `grade` on the export of a learning platform.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { OutputDirectory } from "../../lib/base/output_directory.ts";
import { run, Sandbox } from "../fixtures/sandbox.ts";
import { ladderStep } from "../judge/subjects.ts";
import { createZip, GEMM, writeContents } from "./grade_classes.ts";
import { makeGradeCommand, readGrades, runGrade } from "./grading.ts";

Deno.test("a zipped export is graded in the sandbox, and its verdicts are reused", async () => {
  using box = new Sandbox();
  const source = `#include "tile.h"\n#include "given.h"\n#if !(OWN && GIVEN)\n#error\n#endif\n` +
    ladderStep("2_coalesced");
  const zip = await createZip({
    "hw/ann_101_501_matmul-1.cu": source,
    "hw/ann_101_502_tile-1.h": "#define OWN 1",
    "hw/ann_101_503_old.cu": GEMM,
    "hw/bo_LATE_102_504_hw.zip": await createZip({ "hw/k.cu": '#include "tile.h"\n' + source }),
    "hw/cy_103_505_k.cu": "%PDF-1.7",
    "hw/given.h": "#define GIVEN 1",
  });
  box.write("class.zip", zip);
  const command = makeGradeCommand().map((word) => word === "class" ? "class.zip" : word);
  box.write("tmp/.keep", "");
  const gradeArchive = () => run(command, { cwd: box.dir, env: { TMPDIR: box.path("tmp") } });
  const { status, stderr } = gradeArchive();
  assert.equal(status, 0, stderr);
  const rows = readGrades(box, "class-grades");
  assert.deepEqual(
    rows.map(({ student, status }) => [student, status]),
    [["ann", "correct"], ["bo", "compile-error"], ["cy", "unusable"]],
  );
  const pages = rows.map(({ feedback }) =>
    readFileSync(box.path("class-grades", feedback), "utf8")
  );
  for (const text of [rows[0].detail, pages[0]]) assert.match(text, /Not judged: .*old\.cu/);
  assert.ok(![stderr, JSON.stringify(rows), ...pages].join().includes(box.path("tmp")));
  assert.match(gradeArchive().stderr, /matmul-1\.cu: correct.* \(unchanged\)/);
  assert.deepEqual(readdirSync(box.path("tmp")), [".keep"]);
});

Deno.test("grades whose rows were named after an export's entries are of the same class", () => {
  using box = new Sandbox();
  writeContents(box, { "ann_101_501_k.cu": "%PDF-", "Bo_12_assignsubmission_file_/a.pdf": "" });
  const pages = ["ann_101_501_k", "Bo_12_assignsubmission_file_"]
    .map((name) => [`feedback/${name}.html`, "page"]);
  new OutputDirectory("grade", box.path("class/grades"))
    .writeFiles(new Map([["grades.csv", "rows"], ...pages]));
  runGrade(box);
  assert.deepEqual(readdirSync(box.path("class/grades/feedback")).sort(), ["Bo.html", "ann.html"]);
});

Deno.test("each member of a group gets the group's verdict", () => {
  using box = new Sandbox();
  const metadata = "submission_1:\n  :submitters:\n  - :name: Ann\n  - :name: Bo\n";
  writeContents(box, { "submission_1/k.cu": "%PDF-", "submission_metadata.yml": metadata });
  assert.match(runGrade(box).stderr, /\[1\/1\]/);
  assert.deepEqual(
    readGrades(box).map(({ status, feedback }) => [status, feedback]),
    [["unusable", "feedback/Ann.html"], ["unusable", "feedback/Bo.html"]],
  );
});
