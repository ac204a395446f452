import assert from "node:assert/strict";
import { notebookOf } from "../../../tests/fixtures/notebook.ts";
import { Sandbox } from "../../../tests/fixtures/sandbox.ts";
import * as notebook from "../../notebook/mod.ts";
import * as workbench from "../../workbench/notebook.ts";
import plugin from "./awaited_rule.ts";
import { checkCells } from "./check.ts";
import { formatNotebook } from "../../present/ipynb.ts";

async function check(code) {
  using box = new Sandbox();
  box.write("lib.ts", "export const say = (text: string) => Promise.resolve(text);");
  const notebook = notebookOf('import { say } from "../lib.ts";', code);
  return (await checkCells([box.write("in/n.ipynb", formatNotebook(notebook))])).join("\n");
}

Deno.test("sound cells pass", async () => {
  assert.equal(await check('await say("a");'), "");
});

Deno.test("a type error is reported at its cell and line", async () => {
  assert.match(await check("\nawait say(1);"), /not assignable[^]*n.ipynb, cell 2, line 2/);
});

Deno.test("a call without await, and ordinary lint, are reported", async () => {
  const report = await check('say("a");\nconst unused = 1;');
  assert.match(report, /n.ipynb, cell 2, line 1 .*needs an await/);
  assert.match(report, /n.ipynb, cell 2, line 2 .*no-unused-vars/);
});

Deno.test("the rule knows every call that gives a promise, and no other", async () => {
  const within = (prefix, owner) =>
    Object.entries(owner).map(([name, call]) => [prefix + name, call]);
  const calls = [
    ...within("", { ...notebook, ...workbench }),
    ...within("dropin.", notebook.dropin),
    ...within("draw.", notebook.draw),
  ].filter(([, call]) => typeof call === "function");
  const awaited = [];
  for (const [name, call] of calls) {
    // Each refuses this argument: by throwing, or by a promise that is rejected.
    let promise;
    await assert.rejects(async () => await (promise = call(Symbol())));
    const reports = (code) => Deno.lint.runPlugin(plugin, "cell.ts", code).length;
    assert.deepEqual(
      [reports(`${name}();`), reports(`await ${name}();`)],
      [promise ? 1 : 0, 0],
      name,
    );
    if (promise) awaited.push(name);
  }
  for (const name of ["tryKernel", "tune", "dropin.speeds", "puzzle"]) {
    assert.ok(awaited.includes(name), name);
  }
});
