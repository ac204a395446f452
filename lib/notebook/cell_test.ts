// Calls as a cell makes them: with no type checker, no GPU and a recorded run.
import assert from "node:assert/strict";
import { sampleRun } from "../../tests/fixtures/sample_run.ts";
import { denoRun, run, Sandbox } from "../../tests/fixtures/sandbox.ts";
import { fakeEnv } from "../../tests/support/fake_library.ts";
import { writeResults } from "../results/mod.ts";

/** What each of `cells` shows, or the whole of what Jupyter would print of its error. */
function outputs(cells: string[]): string[] {
  using box = new Sandbox();
  writeResults(box.path("raw.csv"), sampleRun());
  const script = box.write(
    "cells.js",
    `import * as notebook from "${import.meta.resolve("./mod.ts")}";
     import * as workbench from "${import.meta.resolve("../workbench/notebook.ts")}";
     let shown = "";
     Deno.jupyter = { display: (bundle) => shown += bundle["text/markdown"] ?? "" };
     Object.assign(globalThis, notebook, workbench);
     const [lesson, course] = [await openLesson("v1_coalesce"), await openCourse()];
     const outputs = [];
     for (const cell of [${cells.map((cell) => `async () => ${cell}`).join(",\n")}]) {
       shown = "";
       outputs.push(await cell().then((value) => shown || String(value), (error) => error.stack));
     }
     console.log(JSON.stringify(outputs));`,
  );
  const env = { ...fakeEnv("gpu:absent"), SGEMM_RUN: box.dir };
  const { stdout, stderr } = run(denoRun(script), { env });
  assert.equal(stderr, "");
  return JSON.parse(stdout);
}

function expect(cases: [cell: string, expected: RegExp][]): string[] {
  const found = outputs(cases.map(([cell]) => cell));
  for (const [i, [cell, expected]] of cases.entries()) {
    assert.match(found[i], expected, `${cell} gave ${found[i]}`);
  }
  return found;
}

Deno.test("a bad argument is named in one line, with the nearest name", () => {
  const errors = expect([
    ['lesson.bench({ shape: ["512"] })', /bench: unknown option "shape"; did you mean shapes\?/],
    ["lesson.bench({ shapes: 512 })", /shapes must be an array with at least one item, not 512/],
    ['lesson.bench({ shapes: ["5x5"] })', /bad shape "5x5"/],
    ['lesson.bench({ kernels: ["v2_smen"] })', /did you mean v2_smem\?/],
    ['course.samples({ inputs: ["sofmax"] })', /did you mean softmax\?/],
    ['lesson.metrics("dramByte")', /metrics: unknown metric "dramByte"; did you mean dramBytes\?/],
    ['lesson.bottleneck("registers", "typo")', /unknown metric "typo"/],
    ["lesson.metrics()", /lead is missing/],
    ['course.result("v0_naiv")', /did you mean v0_naive\?/],
    ['(await course.standings())("cublass")', /did you mean cublas\?/],
    ["lesson.ladder({ shapes: [512] })", /ladder: it takes no arguments/],
    ['lesson.instructions("LDS")', /opcodes must be a pattern/],
    ["lesson.sass({ lines: -1 })", /lines must be a whole number/],
    ['lesson.diff({ from: "v0" })', /did you mean v0_naive\?/],
    ['lesson.source({ file: "v2_smen.cu" })', /did you mean v2_smem.cu\?/],
    ['lesson.constants(["kThread"])', /did you mean kThreads\?/],
    ['lesson.predict("sectorPerLoad", 4)', /did you mean sectorsPerLoad\?/],
    ['lesson.predict("sectorsPerLoad", "4")', /guess must be a number/],
    ['lesson.explain("shard")', /did you mean shared\?/],
    ['puzzle("gird", "")', /did you mean grid\?/],
    ["openLesson()", /rung is missing/],
    ['dropin.program("mpl.py")', /did you mean mlp.py\?/],
    ["say`${lesson.result()}`", /a promise; is an await missing\?/],
    ['table(["One"], [[1, 2]])', /rows\[0\] has 2 cells, and the header only 1/],
    ["picture(draw.grid({ rows: 1, cols: 1 }))", /description must be text/],
    ["draw.grid({ rows: 1, cols: 1, colour: () => 0 })", /did you mean color\?/],
    ['draw.chain({ steps: [{ name: "A", detial: "" }] })', /did you mean detail\?/],
    ['tryKernel(starter("v0_naive"), { timelimit: 1 })', /did you mean timeLimit\?/],
    ['tune("v4_2dtile", { sweeps: "BM=64" })', /did you mean sweep\?/],
    ['explainKernel("int x = 1;")', /has no __global__ function/],
    ['edited(solution("v0_naive"), "__syncthreads", "")', /the source has no "__syncthreads"/],
  ]);
  for (const error of errors) assert.match(error, /^InvalidArgumentError: .*$/);
});

Deno.test("every function that cells can reach refuses a first argument that it cannot take", () => {
  const [listed] = outputs([
    `Object.entries({ "": { ...notebook, ...workbench }, "draw.": draw, "dropin.": dropin,
                      "lesson.": lesson, "course.": course })
      .flatMap(([prefix, owner]) => Object.getOwnPropertyNames(owner)
        .filter((name) => typeof owner[name] === "function").map((name) => prefix + name))`,
  ]);
  const names = listed.split(",");
  for (const name of ["say", "tune", "draw.hue", "lesson.constants", "course.sizes"]) {
    assert.ok(names.includes(name), name);
  }
  expect(
    names.flatMap((name) =>
      ["null", "Symbol()", "{ odd: null }"].map((odd): [string, RegExp] => [
        `${name}(${odd})`,
        new RegExp(`^InvalidArgumentError: ${name.replace(/^(lesson|course)\./, "")}: .*$`),
      ])
    ),
  );
});

Deno.test("what is not recorded is named, with what is", () => {
  const [, partly, whole] = expect([
    ['lesson.bench({ shapes: ["4000"] })', /Not recorded:.* at 4000³.*nearest first: 4096³/],
    ["lesson.bench({ shapes: [4096, 1000] })", /\| `v1_coalesce`[^]*Not recorded:.* at 1000³/],
    ["lesson.bench({ shapes: [4096] })", /At 4096³, `v1_coalesce` runs at/],
    ['lesson.bench({ inputs: ["huge"] })', /on huge inputs. The recorded inputs are uniform/],
    ["course.halves()", /^\*\*The changes have not been timed apart[^|]*--suite halves[^|]*$/],
    ['lesson.stalls(["v2_smem"])', /Not profiled:\*\* `v2_smem`/],
  ]);
  assert.equal(partly.match(/Not recorded/g)?.length, 1);
  assert.doesNotMatch(whole, /Not recorded/);
});

Deno.test("a source with no kernel gets a verdict, and right calls pass the checks", () => {
  expect([
    ['tryKernel("int twice(int x) { return 2 * x; }")', /^\*\*Nothing was run[^]*has no \S+global/],
    ['tryKernel("")', /^\*\*Nothing was run[^]*has no \S+global/],
    ['edited("a b a", /b/, "$&")', /^a \$& a$/],
    ["[1024, 2048].map(bytes)", /^1 KiB,2 KiB$/],
    ['draw.tiles([{ name: "Tile", rows: 2, cols: 2, threads: 4 }]).body', />Tile</],
  ]);
});
