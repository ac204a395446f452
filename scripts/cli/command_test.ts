import assert from "node:assert/strict";
import { InvalidArgumentError } from "../../lib/base/errors.ts";
import { denoRun, run } from "../../tests/fixtures/sandbox.ts";
import { parseCommand } from "./command.ts";

const COMMAND = {
  name: "demo",
  summary: "A demonstration.",
  positionals: { usage: "FILE", min: 1, max: 1 },
  options: { out: { value: "DIR", help: "Where. ".repeat(40) }, json: { help: "JSON." } },
};

Deno.test("flags and positionals are read in any order and spelling", () => {
  const expected = { flags: { out: "a b", json: true }, positionals: ["f"] };
  assert.deepEqual(parseCommand(COMMAND, ["f", "--out", "a b", "--json"]), expected);
  assert.deepEqual(parseCommand(COMMAND, ["--", "--json", "--out=a b", "f"]), expected);
  assert.deepEqual(parseCommand(COMMAND, ["f"]).flags, { out: undefined, json: false });
});

Deno.test("each mistake is named", () => {
  const cases = [
    [["f", "--jsno"], /unknown option '--jsno' .*Did you mean --json/],
    [["f", "--constructor"], /unknown option/],
    [["f", "--out"], /'--out <DIR>' argument missing/],
    [["f", "--out", "--json"], /--out needs a value: DIR/],
    [["f", "--out="], /--out needs a value/],
    [["f", "--out=a", "--out=b"], /--out is given twice/],
    [["f", "--json=no"], /unknown option '--json=no'/],
    [[], /^missing required argument 'FILE'$/],
    [["f", "g\nh"], /^too many arguments\. Expected 1 argument but got 2: f, g h\.$/],
  ] as const;
  for (const [argv, message] of cases) {
    assert.throws(() => parseCommand(COMMAND, argv), { name: InvalidArgumentError.name, message });
  }
});

Deno.test("a switch may start with no-, and a value with a dash", () => {
  const command = { ...COMMAND, options: { ...COMMAND.options, "no-check": { help: "" } } };
  assert.deepEqual(parseCommand(command, ["f", "--no-check", "--out=--x"]).flags, {
    "out": "--x",
    "json": false,
    "no-check": true,
  });
  assert.deepEqual(parseCommand(command, ["f", "--out", "-x"]).flags, {
    "out": "-x",
    "json": false,
    "no-check": false,
  });
});

Deno.test("the argument count is between min and max", () => {
  const cases = [
    [undefined, [0]],
    [{ usage: "[A] B", min: 1, max: 2 }, [1, 2]],
    [{ usage: "[NAME]", max: 1 }, [0, 1]],
    [{ usage: "RUN...", min: 1 }, [1, 2, 3]],
    [{ usage: "[STEP...]" }, [0, 1, 2, 3]],
  ] as const;
  for (const [positionals, validCounts] of cases) {
    for (const count of [0, 1, 2, 3]) {
      const argv = ["a", "b", "c"].slice(0, count);
      const parse = () => parseCommand({ ...COMMAND, positionals }, argv);
      if (validCounts.includes(count)) assert.deepEqual(parse().positionals, argv);
      else assert.throws(parse, InvalidArgumentError);
    }
  }
});

Deno.test("a required flag must be given", () => {
  const command = { ...COMMAND, options: { rung: { value: "RUNG", required: true, help: "" } } };
  assert.deepEqual(parseCommand(command, ["f", "--rung", "v0"]).flags, { rung: "v0" });
  assert.throws(() => parseCommand(command, ["f"]), {
    name: InvalidArgumentError.name,
    message: "required option '--rung <RUNG>' not specified",
  });
});

Deno.test("verbatim arguments keep their flags, with or without a separator", () => {
  const command = { ...COMMAND, positionals: { usage: "-- COMMAND...", min: 1, verbatim: true } };
  const positionals = ["python", "--out", "-h", "--", "--help"];
  for (const own of [["--json"], ["--json", "--"], ["--", "--json", "--"]]) {
    assert.deepEqual(parseCommand(command, [...own, ...positionals]), {
      flags: { out: undefined, json: true },
      positionals,
    });
  }
  assert.deepEqual(parseCommand(command, ["--out", "dir", "sh"]).positionals, ["sh"]);
  assert.throws(() => parseCommand(command, ["--json", "--"]), /missing .*COMMAND/);
  assert.throws(() => parseCommand(command, ["--jsno", ...positionals]), /unknown option '--jsno'/);
});

Deno.test("the help has every flag and fits the screen", () => {
  const { status, stdout } = run(denoRun("scripts/try.ts", "--out", "--help"));
  for (const text of ["try FILE.cu [options]", "--out <DIR>", "--json", "--help", "Exit codes"]) {
    assert(stdout.includes(text), text);
  }
  assert(status === 0 && stdout.split("\n").every((line) => line.length <= 100));
});

Deno.test("a reader that leaves early costs no stack trace", () => {
  const { stderr } = run(["sh", "-c", '"$@" | true', "sh", ...denoRun("scripts/try.ts", "--help")]);
  assert.equal(stderr, "");
});
