// A reader with no GPU goes from the primer to their own v4, in Jupyter, with the pages' own cells.
import assert from "node:assert/strict";
import { projectPath } from "../../../lib/base/paths.ts";
import { execute } from "../../../lib/site/jupyter/execute.ts";
import { formatNotebook, textOf } from "../../../lib/present/ipynb.ts";
import { edited } from "../../fixtures/broken_kernels.ts";
import { notebookOf } from "../../fixtures/notebook.ts";
import { Sandbox } from "../../fixtures/sandbox.ts";
import { cellsOf, CORE_PATH, EXERCISES, typed } from "./pages.ts";

type Step = [cell: string, expected: RegExp];

const LIB = import.meta.resolve("../../../lib/");

/** Worked out with a pencil, from each page's question and hint. */
const PREDICTIONS = {
  v0_naive: "(32 + 1) / 2",
  v1_coalesce: "(1 + 4) / 2",
  v2_smem: "32 * 32 / (32 + 32)",
  v3_1dtile: "(1 + 8 / 2) / 8",
  v4_2dtile: "(8 + 8 / 2) / 64",
  v5_vectorize: "32 * 16 / 32",
  v6_warptile: "(16 + 8) / 4 * 2 / (16 * 8)",
  v7_wmma: "128 * 128 / (128 + 128)",
};

/** What the primer says of its programs, as they stand and with the edits that it suggests. */
function programs(): Step[] {
  const [hello, square, pass] = cellsOf("cuda_primer").filter((cell) =>
    cell.startsWith("await runProgram")
  );
  return [
    [
      edited(hello, ["<<<1, 1>>>", "<<<3, 4>>>"]),
      /^```text\n(I am thread \d of block \d\.\n){12}```/,
    ],
    [edited(square, ["threads = 256", "threads = 2048"]), /2048 threads is over the limit/],
    [edited(square, [">>>(device", ">>>(host"]), /cannot follow one to the host's memory/],
    [edited(square, ["if (i < n) ", ""]), /Cause: read out of bounds/],
    [pass, /Cause: a race/],
    [edited(pass, ["number;\n", "number;\n  __syncthreads();"]), /Thread 63 finds 42[^]*status 0/],
  ];
}

function stepsOn(page: string): Step[] {
  const cellWith = (text: string) => cellsOf(page).find((cell) => cell.includes(text))!;
  const opening: Step = [cellWith("import {").replace("../lib/", LIB), /^$|Nothing is timed/];
  const isPrimer = page === "cuda_primer";
  // lib/workbench/starters_test.ts judges the later solutions.
  const exercises = EXERCISES.filter((each) => each.page === page && page < "v5")
    .flatMap(({ name, cell, source }): Step[] => [
      [cell, /^\*\*Not solved yet[^]*still say TODO/],
      [edited(cell, [source, typed(name)]), isPrimer ? /^\*\*Correct\./ : /^\*\*Solved\./],
    ]);
  if (isPrimer) return [opening, ...programs(), ...exercises];
  const asked = cellWith("lesson.predict(");
  const guess = (text: string) => edited(asked, ["NaN", text]);
  return [
    opening,
    [asked, /No prediction yet/],
    [guess(`${PREDICTIONS[page]} * 1.2`), /is too high/],
    [guess(PREDICTIONS[page]), /Well predicted/],
    ...exercises,
  ];
}

Deno.test("a reader with no GPU goes from the primer to a judged and explained v4", async () => {
  using box = new Sandbox();
  for (const file of ["deno.json", "deno.lock"]) {
    Deno.copyFileSync(projectPath(file), box.path(file));
  }
  const steps = CORE_PATH.flatMap(stepsOn);
  const path = box.write(
    "reader.ipynb",
    formatNotebook(notebookOf(...steps.map(([cell]) => cell))),
  );
  const { notebook, problems } = await execute(path, { CUDA_VISIBLE_DEVICES: "" });
  assert.deepEqual(problems, []);
  const shown = notebook.cells.map(({ outputs }) =>
    outputs.map(({ data }) => textOf(data["text/markdown"] ?? data["image/svg+xml"])).join("\n")
  );
  for (const [i, [cell, expected]] of steps.entries()) {
    assert.match(shown[i], expected, `${cell}\ngave\n${shown[i]}`);
  }
  const v4 = shown.findLast((text) => text.startsWith("**Solved"));
  assert.match(v4, /What holds it back now[^]*float4/);
  assert.match(v4, /for each float from shared memory \| 4 \|[^]*<svg[^]*tileA[^]*tileB/);
});
