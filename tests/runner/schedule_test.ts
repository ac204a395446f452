import assert from "node:assert/strict";
import { Sandbox } from "../fixtures/sandbox.ts";
import { check } from "./commands.ts";
import { runSteps } from "./schedule.ts";

const step = (name, script, beside?) => ({
  name,
  about: "a script",
  beside,
  run: (output) => check(output, ["sh", "-c", script]),
});

async function ran(...steps) {
  const printed = [];
  const outcomes = await runSteps(steps, (text) => printed.push(text.trim()));
  return { printed, tallies: outcomes.map(({ name, passed, failed }) => [name, passed, failed]) };
}

Deno.test("steps beside another run during it, and are printed whole and counted after it", async () => {
  using box = new Sandbox();
  const sign = box.path("sign");
  const { printed, tallies } = await ran(
    step("waits", `timeout 60 sh -c 'until test -e "${sign}"; do sleep 0.05; done'`),
    step("fails", "echo out; echo error >&2; echo more; false", "waits"),
    step("signs", `touch "${sign}"`, "waits"),
  );
  assert.deepEqual(tallies, [["waits", 1, 0], ["fails", 0, 1], ["signs", 1, 0]]);
  assert.deepEqual(printed, [
    "=== waits: a script",
    "=== fails: a script\nout\nerror\nmore",
    "=== signs: a script",
  ]);
});

Deno.test("a step runs by itself when the one that it goes beside is not wanted", async () => {
  const { tallies } = await ran(step("first", "false"), step("second", "true", "absent"));
  assert.deepEqual(tallies, [["first", 0, 1], ["second", 1, 0]]);
});
