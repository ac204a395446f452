// A call that is passed on reaches the function that the dynamic loader would have chosen.
import assert from "node:assert/strict";
import { Preload } from "../../lib/native/dropin/preload.ts";
import { run } from "../fixtures/sandbox.ts";
import { builtFile, CLEAN, installed } from "./support.ts";

function runFixture(command, env = {}) {
  const options = { cwd: builtFile("loader_fixtures"), env: { ...CLEAN, ...env } };
  return run(`./${command}`.split(" "), options);
}

const [CUBLAS_12, CUBLAS_13] = ["libcublas.so.12", "libcublas.so.13"];
const [STATIC, STUBS] = ["libstatic_cublas.so", "libown_stubs.so"];
const LINKED = "liblinked_12.so";

/** The host's arguments, and the start of what it prints without the drop-in. */
const LOAD_ORDERS = [
  [`now=${STATIC} call`, "static"],
  [`now=${STATIC} global=${CUBLAS_13} use=${STATIC} call`, "static"],
  [`lazy=${STATIC} global=${CUBLAS_13} use=${STATIC} call`, "cuBLAS 13"],
  [`lazy=${STATIC} call global=${CUBLAS_13} use=${STATIC} call tailCall`, "static"],
  [`global=${CUBLAS_13} now=${STATIC} call`, "cuBLAS 13"],
  [`now=${CUBLAS_13} now=${STATIC} global=${CUBLAS_13} use=${STATIC} call`, "static"],
  [`now=${CUBLAS_13} now=${STATIC} tailCall probe`, "static"],
  [`now=${STUBS} call`, "stub"],
  [`now=${STUBS} global=${CUBLAS_13} use=${STUBS} call`, "stub"],
  [`now=${CUBLAS_13} now=${STUBS} call`, "stub"],
  [`now=${CUBLAS_13} now=libparent_of_underlinked.so call`, "stub"],
  ["now=libparent_of_linked.so call", "stub"],
  [`global=${STATIC} now=${LINKED} call`, "static"],
  [`global=${CUBLAS_13} now=${LINKED} call tailCall`, "cuBLAS 12"],
  [
    `now=${STATIC} call close=${STATIC} now=${STUBS} call close=${STUBS} now=${STATIC} call`,
    "static",
  ],
  [`now=${STATIC} call close=${STATIC} global=${CUBLAS_13} now=${STATIC} call`, "static"],
  [`present now=${CUBLAS_12} present global=${CUBLAS_13} present now=${LINKED} probe`, "absent"],
];

Deno.test("every load order gives the same output with and without the drop-in", () => {
  using box = installed();
  for (const [order, start] of LOAD_ORDERS) {
    const expected = runFixture(`loader_host ${order}`);
    assert.deepEqual([expected.status, expected.stdout.slice(0, start.length)], [0, start], order);
    const actual = runFixture(`loader_host ${order}`, { LD_PRELOAD: box.dropin, FAKE_ANSWER: "1" });
    const output = actual.stdout.replace(/^offered .*\n/gm, "");
    assert.deepEqual([actual.status, output, actual.stderr], [0, expected.stdout, ""], order);
  }
});

Deno.test("calls are taken from a static cuBLAS, and through dlsym from a global one", () => {
  using box = installed();
  for (const order of [`now=${STATIC} call`, `global=${CUBLAS_13} now=${LINKED} probe`]) {
    const { stdout } = runFixture(`loader_host ${order}`, { LD_PRELOAD: box.dropin });
    assert.match(stdout, /^offered .*\nstatus 0\n$/, order);
  }
});

Deno.test("programs built with AddressSanitizer run, and it still finds their errors", () => {
  using box = installed();
  using preload = new Preload(box.dropin, {});
  for (
    const [program, env, errorStatus] of [
      ["sanitized", { LD_PRELOAD: box.dropin }, 1],
      ["sanitized_with_options", preload.env, 42],
    ]
  ) {
    const clean = runFixture(program, env), overrun = runFixture(`${program} overrun`, env);
    assert.deepEqual([clean.status, clean.stderr, overrun.status], [0, "", errorStatus]);
    assert.match(overrun.stderr, /heap-buffer-overflow/);
  }
});
