import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { run, Sandbox } from "../../../tests/fixtures/sandbox.ts";
import {
  createZip,
  defineGemm,
  GEMM,
  inspectClass,
  inspectInput,
} from "../../../tests/workbench/grade_classes.ts";
import { OutputDirectory } from "../../base/output_directory.ts";

const NOTEBOOK = JSON.stringify({ cells: [{ cell_type: "code", source: `%%cuda\n${GEMM}` }] });

Deno.test("each file or directory is a student, whose answer is found or its lack explained", async () => {
  using box = new Sandbox();
  for (
    const name of [
      ...["a.CU", "b/deep/er/x.cu", "b/__MACOSX/x.cu", "c/v1.cu", "c/V2_smem.cu", "d/kernel.cu"],
      ...["e/z.cu", "f/2.cu", "g/report.pdf", "roster.csv", "given.cuh"],
    ]
  ) box.write(name, "__global__ void k() {}");
  box.write("d/main.cu", "int main() {}");
  box.write("e/new.cu", "// imitates: v2_smem\n__global__ void k() {}");
  box.write("f/10.cu", "__global__ void other() {}");
  symlinkSync("..", box.path("b/loop"));
  new OutputDirectory("grade", box.path("last week")).writeFiles(new Map());
  const { rows, notes, ignored } = await inspectInput(box.dir);
  assert.deepEqual(rows, {
    a: "a.CU",
    b: "b/deep/er/x.cu",
    c: "c/V2_smem.cu",
    d: "d/kernel.cu",
    e: "e/new.cu",
    f: "f/10.cu",
    g: "The submission has no file with a CUDA kernel; it holds report.pdf.",
  });
  assert.deepEqual([notes.f, ignored], ["Judged 10.cu. Not judged: 2.cu.", ["roster.csv"]]);
  const { a, f, d } = (await inspectInput(box.dir, "2.cu")).rows;
  assert.deepEqual([a, f], ["a.CU", "f/2.cu"]);
  assert.equal(d, "The submission has no 2.cu; it holds kernel.cu, main.cu.");
});

Deno.test("the answer is the file with the GEMM kernel, or the source that includes it", async () => {
  const add = "__global__ void add(float* a) { a[0] += 1; }";
  const cases = {
    "src/main.cu": { "src/main.cu": '#include "k.cuh"', "include/k.cuh": GEMM },
    "k.cuh": { "main.cu": '#include "k.cuh"', "k.cuh": `// call: f(A)\n${GEMM}` },
    "k.cu": { "main.cu": '#include "k.cu"', "k.cu": GEMM },
    "a.cpp": { "a.cpp": GEMM, "z.cu": add, "zz.cu": `/* ${GEMM} */` },
    "a.txt": { "a.txt": GEMM, "notes.txt": "Mark it __global__ first.", "CMakeLists.txt": "" },
    "a.md": { "a.md": `# It's done\n\`\`\`cuda\n${GEMM}\`\`\`` },
    "a.ipynb": { "a.ipynb": NOTEBOOK, ".ipynb_checkpoints/z.ipynb": NOTEBOOK },
    "a.cu": { "a.cu": GEMM, "README.md": defineGemm("b"), "old/z.cu": GEMM, "test_z.cu": GEMM },
    "b.cu": { "b.cu": GEMM, "build/z.cu": GEMM, "x/CMakeFiles/z.cu": GEMM },
    "c.cu": { "c.cu": GEMM, "x/CMakeCache.txt": "", "x/z.cu": GEMM, "cutlass/z.cuh": GEMM },
    "build/d.cu": { "build/d.cu": GEMM },
    "e.cu": { "e.cu": GEMM, "z.zip": await createZip({ "z.cu": GEMM }) },
  };
  for (const [expected, files] of Object.entries(cases)) {
    const contents = Object.entries(files).map(([name, text]) => [`ann/${name}`, text]);
    const { rows } = await inspectClass({ ...Object.fromEntries(contents), "bo.cu": GEMM });
    assert.equal(rows.ann, `ann/${expected}`);
  }
});

Deno.test("a loose file of any kind is a student, unless it is a handout or another's", async () => {
  const { rows, readable, ignored } = await inspectClass({
    "ann.cu": `#include "blocks.cuh"\n${GEMM}`,
    "ann.pdf": "",
    "ann_report.pdf": "",
    "ann_tile.h": "",
    "bo.cuh": GEMM,
    "cy.cpp": GEMM,
    "di.cu.txt": GEMM,
    "ed.ipynb": NOTEBOOK,
    "fay.pdf": "%PDF-",
    "blocks.cuh": GEMM,
    "reference.cuh": GEMM,
    "assignment 2.pdf": "",
    "README.md": GEMM,
  });
  assert.deepEqual(rows, {
    ann: "ann.cu",
    bo: "bo.cuh",
    cy: "cy.cpp",
    di: "di.cu.txt",
    ed: "ed.ipynb",
    fay: "The submission has no file with a CUDA kernel; it holds fay.pdf.",
  });
  assert.deepEqual(readable.cy, ["blocks.cuh", "cy.cpp", "reference.cuh"]);
  assert.ok(readable.ann.includes("ann_tile.h"));
  assert.deepEqual(ignored, ["assignment 2.pdf", "README.md"]);
});

Deno.test("a directory or archive around the class is not a student", async () => {
  const listStudents = async (contents) => Object.keys((await inspectClass(contents)).rows);
  const zip = await createZip({ "hw1/ann.cu": GEMM, "hw1/bo/k.cu": GEMM, "__MACOSX/._a": "" });
  assert.deepEqual(await listStudents({ "download.zip": zip, "README.md": "" }), ["ann", "bo"]);
  assert.deepEqual(await listStudents({ "a/submissions/ann.cu": GEMM }), ["ann"]);
  assert.deepEqual(
    await listStudents({ "gemm/hw1-ann/src/k.cu": GEMM, "gemm/hw1-bo/src/k.cu": GEMM }),
    ["hw1-ann", "hw1-bo"],
  );
  for (
    const names of [["naive.cu", "sgemm_fancy.cu"], ["part1/k.cu", "part2/k.cu"], [
      "a.cu",
      "b.cu",
      "build/k.cu",
    ]]
  ) {
    const contents = Object.fromEntries(names.map((name) => [`fay/${name}`, GEMM]));
    assert.deepEqual(await listStudents(contents), ["fay"]);
  }
});

Deno.test("a student whose name is not in UTF-8 still gets a row", async () => {
  using box = new Sandbox();
  run(["sh", "-c", String.raw`mkdir "$(printf 'Andr\351')"`], { cwd: box.dir });
  assert.match((await inspectInput(box.dir)).rows.André, /not in UTF-8; rename it/);
});

Deno.test("grades written into the directory itself are no submissions", async () => {
  using box = new Sandbox();
  new OutputDirectory("grade", box.dir).writeFiles(
    new Map([["grades.csv", ""], ["feedback/a.html", ""]]),
  );
  await assert.rejects(inspectInput(box.dir), /has no submission; it is empty/);
});

Deno.test("a link gives no student another's file, but may lead to their own elsewhere", async () => {
  using box = new Sandbox();
  for (const name of ["class/ann.cu", "class/bo/notes.txt", "home/di.cu", "home/ed/k.cu", "key"]) {
    box.write(name, "");
  }
  box.write("class/gus/k.zip", await createZip({ "k.cu": GEMM }));
  const links = {
    "bo/k.cu": "class/ann.cu",
    "cy.cu": "class/ann.cu",
    "di.cu": "home/di.cu",
    "ed": "home/ed",
    "fay.cu": "key",
    "gus/copy.h": "class/ann.cu",
  };
  for (const [name, target] of Object.entries(links)) {
    symlinkSync(box.path(target), box.path("class", name));
  }
  const { rows, readable } = await inspectInput(box.path("class"));
  const refused = Object.keys(rows).filter((student) => rows[student].includes("is a link"));
  assert.deepEqual([refused, readable.gus], [["bo", "cy", "fay"], ["gus/k.zip/k.cu"]]);
});
