import assert from "node:assert/strict";
import {
  createZip,
  defineGemm,
  GEMM,
  inspectClass,
} from "../../../tests/workbench/grade_classes.ts";

const PDF_ONLY = /no file with a CUDA kernel; it holds .*report\.pdf/;

Deno.test("Canvas: one row for each student, with their files' own names", async () => {
  const { rows: { cy, ...rows }, readable, notes, ignored } = await inspectClass({
    "ann_101_501_matmul.cu": defineGemm("first"),
    "ann_101_502_matmul-1.cu": `#include "inc/My Tile.h"\n#include "size-16.h"\n${GEMM}`,
    "ann_101_503_my_tile-2.h": "",
    "ann_101_504_size-16.h": "",
    "bo_LATE_102_505_hw-1.zip": await createZip({ "hw/src/k.cu": GEMM }),
    "bo_LATE_102_506_report.pdf": "",
    "cy_103_507_report.pdf": "",
    "di_104_508_k.cuh": GEMM,
    "di_105_509_k.cu": GEMM,
    "given.h": "",
    "submissions.zip": "",
  });
  assert.deepEqual(rows, {
    "ann": "ann_101_502_matmul-1.cu",
    "bo": "bo_LATE_102_505_hw-1.zip/hw/src/k.cu",
    "di (104)": "di_104_508_k.cuh",
    "di (105)": "di_105_509_k.cu",
  });
  assert.match(cy, PDF_ONLY);
  assert.deepEqual(readable.ann, ["given.h", "inc/My Tile.h", "matmul.cu", "size-16.h"]);
  assert.deepEqual(readable["di (105)"], ["given.h", "k.cu"]);
  assert.ok(readable.bo.includes("hw.zip/hw/src/given.h"));
  assert.equal(notes.ann, "ann_101_501_matmul.cu was replaced by a later upload.");
  assert.deepEqual(ignored, ["submissions.zip"]);
});

Deno.test("names that only resemble Canvas's are kept", async () => {
  for (const names of [["hw_2026_10_ann", "hw_2026_10_bo"], ["ann_1_2_k", "bo_2026_01_k"]]) {
    const contents = Object.fromEntries(names.map((name) => [`${name}.cu`, GEMM]));
    assert.deepEqual(Object.keys((await inspectClass(contents)).rows), names);
  }
});

Deno.test("Moodle: in directories or flat", async () => {
  const { rows, readable } = await inspectClass({
    "Ann A_11_assignsubmission_file_/k.cu": GEMM,
    "Ann A_11_assignsubmission_onlinetext_/onlinetext.html": "",
    "Bo B_12_assignsubmission_file/hw.zip": await createZip({ "k.cu": GEMM }),
    "Cy C_13_assignsubmission_file_k.cu": GEMM,
    "Cy C_13_assignsubmission_file_my_tile.h": "",
  });
  assert.deepEqual(rows, {
    "Ann A": "Ann A_11_assignsubmission_file_/k.cu",
    "Bo B": "Bo B_12_assignsubmission_file/hw.zip/k.cu",
    "Cy C": "Cy C_13_assignsubmission_file_k.cu",
  });
  assert.deepEqual(readable["Cy C"], ["k.cu", "my_tile.h"]);
});

Deno.test("Blackboard: the last attempt with a kernel, and a row for a receipt alone", async () => {
  const getName = (user, day, rest) => `Lab_2_${user}_attempt_2026-10-0${day}-09-00-00${rest}`;
  const header = getName("ann_a", 2, "_a1b2.h");
  const { rows, readable, notes, ignored } = await inspectClass({
    [getName("ann_a", 1, "_z.cu")]: GEMM,
    [getName("ann_a", 2, ".txt")]:
      `Name: Ann A (ann_a)\r\n\tOriginal filename: tile.h\r\n\tFilename: ${header}\r\n`,
    [getName("ann_a", 2, "_k.cu")]: GEMM,
    [header]: "",
    [getName("bo_a", 1, "_k.txt")]: GEMM,
    [getName("bo_a", 2, "_report.pdf")]: "",
    [getName("cy", 1, ".txt")]: "Name: Cy C (cy)",
  });
  assert.deepEqual(rows, {
    ann_a: getName("ann_a", 2, "_k.cu"),
    bo_a: getName("bo_a", 1, "_k.txt"),
    cy: "The submission has no file with a CUDA kernel; it is empty.",
  });
  assert.deepEqual([readable.ann_a, ignored], [["k.cu", "tile.h"], []]);
  assert.equal(notes.bo_a, "This is attempt 1 of 2, the last with a kernel.");
});

Deno.test("Gradescope: a row for each submitter, named from the metadata", async () => {
  const metadata = `---
submission_1:
  :submitters:
  - :name: Ann A
    :sid: '01'
  - :name: !binary |-
      Wm/DqyBa
    :email: zoe@example.com
  :created_at: 2026-10-01 09:00:00.000000000 Z
submission_2:
  :submitters:
  - :name: Bo B
`;
  const contents = { "export/submission_1/k.cu": GEMM, "export/submission_3/k.cu": GEMM };
  const inspectWith = (text) =>
    inspectClass({ ...contents, "export/submission_metadata.yml": text });
  assert.deepEqual((await inspectWith(metadata)).rows, {
    "Ann A": "export/submission_1/k.cu",
    "Bo B": "The submission has no file with a CUDA kernel; it is empty.",
    "submission_3": "export/submission_3/k.cu",
    "Zoë Z": "export/submission_1/k.cu",
  });
  const { rows, ignored } = await inspectWith("{ [");
  assert.deepEqual(Object.keys(rows), ["submission_1", "submission_3"]);
  assert.deepEqual(ignored, ["submission_metadata.yml"]);
});
