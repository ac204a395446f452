// libsgemm_dropin.so under LD_PRELOAD: which calls it takes, where the rest go, and what it loads.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { createLedger, readLedger, total } from "../../lib/native/dropin/ledger.ts";
import { Preload } from "../../lib/native/dropin/preload.ts";
import { run } from "../fixtures/sandbox.ts";
import { builtFile, CLEAN, fake, installed } from "./support.ts";

const FLAVOURS = ["12", "13", "12-bare", "13-bare"];
const DECLINING = { FAKE_ANSWER: "1" };

const linked = (...words) => [fake("13", "linked"), ...words];
const plugin = (scope, flavour) => `${scope}=${fake(flavour, "libplugin.so")}`;
const starting = (lines, word) => lines.filter((line) => line.startsWith(word));

function linesOf(command, env = {}, cwd = undefined) {
  const { status, stdout, stderr } = run(command, { env: { ...CLEAN, ...env }, cwd });
  assert.deepEqual([status, stderr], [0, ""], stdout);
  return stdout.trimEnd().split("\n");
}

function preloaded(command, env = {}) {
  using box = installed();
  const ledger = box.path("ledger");
  createLedger(ledger);
  const lines = linesOf(command, { LD_PRELOAD: box.dropin, SGEMM_DROPIN_LEDGER: ledger, ...env });
  return { lines, entries: readLedger(ledger) };
}

Deno.test("every entry point is offered as the row-major call that it means", () => {
  const { lines, entries } = preloaded(linked("every"));
  const offer = (batch, bias = 0) =>
    `offered 0 1 2000 1000 3000 2 200 3002 100 3001 3 300 1003 ${batch} ${bias} 77`;
  const [one, many] = ["0 0 0 1", "22 11 5000000000 4"];
  const forms = [one, one, one, many, many].map((batch) => offer(batch));
  assert.deepEqual(
    lines,
    [...forms, ...forms, offer(one, 400)].flatMap((line) => [line, "status 0"]),
  );
  assert.equal(new Set(entries.map((entry) => entry.function)).size, 11);
  const { call, calls, flops, detail } = entries.find((entry) =>
    entry.function === "cublasSgemm_v2"
  );
  assert.deepEqual(call, { m: 2000, n: 1000, k: 3000, layout: "NT", batch: 1 });
  assert.deepEqual([calls, flops, detail], [1, 12e9, "a_kernel"]);
});

Deno.test("a declined call reaches the program's own cuBLAS untouched, however that was loaded", () => {
  for (const flavour of FLAVOURS) {
    const hosted = ["local", "global"].map((scope) => [fake("fake_host"), plugin(scope, flavour)]);
    for (const start of [[fake(flavour, "linked")], ...hosted]) {
      const command = [...start, "every"], { lines } = preloaded(command, DECLINING);
      assert.equal(starting(lines, "offered").length, 11, command.join(" "));
      assert.deepEqual(lines.filter((line) => !line.startsWith("offered")), linesOf(command));
    }
  }
});

Deno.test("two versions in one process are never mixed", () => {
  for (const [scope, bare] of [["local", ""], ["global", ""], ["local", "-bare"]]) {
    const turns = ["12", "13", "12"].flatMap((
      major,
    ) => [plugin(scope, major + bare), "sgemm", "matmul"]);
    const command = [fake("fake_host"), ...turns];
    const called = starting(preloaded(command, DECLINING).lines, "cublas");
    assert.deepEqual(called.map((line) => line.split(" ")[1]), [
      "12",
      "12",
      "13",
      "13",
      "12",
      "12",
    ]);
  }
});

Deno.test("what cannot be done exactly as asked is not offered, and the ledger says why", () => {
  const { lines, entries } = preloaded(linked("refused"));
  assert.deepEqual(lines, linesOf(linked("refused")));
  const reasons = {};
  for (const { detail, calls } of entries) reasons[detail] = (reasons[detail] ?? 0) + calls;
  assert.deepEqual(reasons, {
    "another math mode": 2,
    "pedantic math is asked for": 2,
    "TF32 is allowed": 3,
    "alpha and beta are on the device": 1,
    "an SM count target is set": 1,
    "bad arguments": 3,
    "too small to gain": 1,
    "not FP32 data": 1,
    "another compute type": 1,
    "an algorithm is named": 1,
  });
});

Deno.test("variables that move cuBLAS off FP32 leave it every call", () => {
  for (const name of ["NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION"]) {
    const fate = (value) => preloaded(linked("sgemm"), { [name]: value }).entries[0].detail;
    assert.deepEqual([fate("1"), fate("0")], [`${name} is set`, "a_kernel"]);
  }
});

Deno.test("calls that allow TF32 are taken when NVIDIA_TF32_OVERRIDE=0 forbids it", () => {
  const { entries } = preloaded(linked("refused"), { NVIDIA_TF32_OVERRIDE: "0" });
  assert.equal(total(entries.filter(({ kind }) => kind === "taken"), "calls"), 3);
  assert.deepEqual(entries.filter(({ detail }) => detail.includes("TF32")), []);
});

Deno.test("a failure after C may have been written is reported, and not run again", () => {
  const { lines, entries } = preloaded(linked("sgemm"), { FAKE_ANSWER: "2" });
  assert.deepEqual([lines.slice(1), entries[0].kind], [["status 13"], "failed"]);
});

Deno.test("cuBLAS's own calls to cuBLASLt are neither offered nor counted", () => {
  const { lines, entries } = preloaded(linked("nested"));
  assert.deepEqual([lines, entries], [linesOf(linked("nested")), []]);
});

Deno.test("nothing is loaded until a call is offered, and then only the library beside it", () => {
  const loaded = (...command) =>
    starting(preloaded([...command, "loaded"]).lines, "loaded").map((line) => line.slice(7)).sort();
  const cublas = ["libcublas.so.13", "libcublasLt.so.13"];
  assert.deepEqual(loaded(fake("fake_host")), ["libsgemm_dropin.so"]);
  assert.deepEqual(loaded(...linked("refused")), [...cublas, "libsgemm_dropin.so"]);
  assert.deepEqual(loaded(...linked("sgemm")), [...cublas, "libsgemm.so", "libsgemm_dropin.so"]);
});

Deno.test("a relative LD_PRELOAD survives chdir, and a missing library costs one warning", () => {
  using box = installed();
  const env = { ...CLEAN, LD_PRELOAD: "lib/libsgemm_dropin.so" };
  assert.match(linesOf(linked("chdir", "sgemm"), env, box.dir)[0], /^offered/);
  rmSync(box.library);
  const { stdout, stderr } = run(linked("every"), { env, cwd: box.dir });
  assert.deepEqual(stdout.trimEnd().split("\n"), linesOf(linked("every")));
  assert.match(stderr, /^libsgemm_dropin.so: every call goes to cuBLAS: .*libsgemm.so.*\n$/);
});

Deno.test("the real library declines without a GPU, and brings in no cuBLAS", () => {
  const command = [fake("12", "linked"), "every"];
  // The checkout's path may be one that LD_PRELOAD cannot hold.
  using preload = new Preload(builtFile("libsgemm_dropin.so"), {});
  const env = { ...preload.env, CUDA_VISIBLE_DEVICES: "" };
  const { lines, entries } = preloaded([...command, "loaded"], env);
  assert.deepEqual(lines.filter((line) => !line.startsWith("loaded")), linesOf(command));
  assert.deepEqual(lines.filter((line) => /^loaded .*\.13$/.test(line)), []);
  assert.ok(lines.includes("loaded libsgemm.so"));
  assert.deepEqual(entries.filter(({ detail }) => !detail.startsWith("no GPU")), []);
});

Deno.test("threads and forked children are all counted", () => {
  const { entries } = preloaded(linked("fork", "threads", "fork"));
  assert.deepEqual(entries.map(({ kind, calls, detail }) => [kind, calls, detail]), [
    ["taken", 801, "a_kernel"],
    ["passed", 1, "the process was forked after it used the GPU"],
  ]);
});

Deno.test("calls are still counted when there are too many shapes to list", () => {
  const { entries } = preloaded(linked("shapes"));
  assert.equal(total(entries, "calls"), 20_000);
  assert.equal(entries.filter(({ call }) => !call).length, 1);
});

Deno.test("the real cuBLASLt's descriptors are read as its manual means them", () => {
  assert.equal(starting(linesOf([builtFile("dropin_matmul_test")]), "ok ").length, 2);
});
