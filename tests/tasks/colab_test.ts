// The Python notebook for Colab, executed here with no GPU, on this checkout and its toolchain.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { projectPath, ROOT } from "../../lib/base/paths.ts";
import { readNotebook, textOf } from "../../lib/present/ipynb.ts";
import { run, Sandbox } from "../fixtures/sandbox.ts";
import { FULL } from "../support/full.ts";

function execute(box, name) {
  const { status, stderr } = run(["jupyter", "execute", "--inplace", name], { cwd: box.dir });
  assert.equal(status, 0, stderr);
  return readNotebook(box.path(name)).cells.flatMap(({ outputs = [] }) => outputs);
}

Deno.test("the Colab notebook runs try, ladder and bench", { ignore: !FULL }, () => {
  using box = new Sandbox();
  const source = JSON.stringify(`SOURCE = ${JSON.stringify(ROOT)}`).slice(1, -1);
  const notebook = readFileSync(projectPath("examples", "colab.ipynb"), "utf8");
  box.write("colab.ipynb", notebook.replace('SOURCE = \\"\\"', () => source));
  const outputs = execute(box, "colab.ipynb");
  assert.match(
    outputs.map(({ text }) => textOf(text)).join(""),
    /Correct: my\.cu[^]*4_one_barrier\.cu +wrong[^]*post\.md[^]*v9b_fp16x3/,
  );
  assert.equal(outputs.filter(({ data }) => data?.["image/png"]).length, 3);
  // The notebook that ladder wrote runs too.
  assert.deepEqual(execute(box, "my_kernels/ladder/ladder.ipynb"), []);
});
