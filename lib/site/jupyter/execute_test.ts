import assert from "node:assert/strict";
import { notebookOf } from "../../../tests/fixtures/notebook.ts";
import { Sandbox } from "../../../tests/fixtures/sandbox.ts";
import { projectPath } from "../../base/paths.ts";
import { execute } from "./execute.ts";
import { formatNotebook, textOf } from "../../present/ipynb.ts";

async function executed(...code) {
  using box = new Sandbox();
  const text = formatNotebook(notebookOf(...code));
  const path = box.write("cells.ipynb", text);
  const outcome = await execute(path);
  assert.equal(Deno.readTextFileSync(path), text);
  return outcome;
}

Deno.test("outputs come back without timestamps or the project's folder", async () => {
  const { notebook, problems } = await executed(`console.log("${projectPath("lib")}");`);
  assert.deepEqual(problems, []);
  assert.deepEqual(notebook.cells[0].metadata, {});
  assert.equal(textOf(notebook.cells[0].outputs[0].text), "lib\n");
});

const FAILURES = {
  "a throw": ['throw new RangeError("bad");', /cell 2: RangeError: bad/],
  "a promise left at the end": ["Promise.resolve(1)", /cell 2: .*not awaited/],
  "a rejection that nothing awaits": [
    `import "${import.meta.resolve("../../notebook/rejections.ts")}";
     Promise.reject(new Error("lost"));
     await new Promise((done) => setTimeout(done, 200));`,
    /cell 2: .*lost/,
  ],
  "a throw while a value is displayed": [
    '({ [Symbol.for("Jupyter.display")]() { throw new Error("hidden"); } })',
    /cell 2: .*hidden/s,
  ],
  "a kernel that dies": ["Deno.exit(3)", /jupyter execute failed/],
};

for (const [name, [code, expected]] of Object.entries(FAILURES)) {
  Deno.test(`${name} fails the notebook`, async () => {
    assert.match((await executed("const fine = 1;", code)).problems.join(), expected);
  });
}
