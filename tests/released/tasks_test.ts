// The tasks, flags, exit codes and JSON fields of 1a971dc.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Sandbox } from "../fixtures/sandbox.ts";
import { exited, here, task } from "./support.ts";

const SELECTION = "--kernels=auto --shapes=8 --suite=named --inputs=normal --candidates " +
  "--device=0 --seed=2 --json --require-gpu";

const BATCH = "--out=a --shape=8 --call=a --require=blas --time-limit=5 --memory-limit=512 " +
  "--jobs=1 --again --cpu --device=0 --json";

/** Every flag. Those that take a value have one. The tasks that change least come first. */
const LINES = [
  "compare a b --threshold=5 --json",
  "doctor --json",
  "plot a --out=a --svg",
  "publish a --dry-run",
  `verify ${SELECTION}`,
  `bench ${SELECTION} --runs=5 --warmups=1 --pause=0 --flush-l2 --lock-clocks --tuned --out=a --label=a`,
  "profile --kernels=auto --shapes=8 --device=0 --out=a --json",
  "profile --import=a --label=a",
  "try a.cu --imitates=v0_naive --shape=8 --profile --time-limit=5 --device=0 --out=a --json",
  "try a.cu --starter=v0_naive --cpu --call=a --require=blas",
  "explain a.cu --shape=8 --gpu=T4 --call=a --json",
  `ladder a ${BATCH} --title=a --no-profile`,
  `grade a ${BATCH} --rung=v2_smem --file=a.cu`,
  "accelerate --report --check",
  "bench:programs gpt2 --python=a --rounds=1 --jobs=1 --report --out=a",
  "bench:judge counters --count=1 --seed=2 --write",
  "tune v4_2dtile --list --sweep=BM=64 --shape=8 --call=a --dry-run --device=0 --out=a",
  "export --out=a --only=readme --repository=none --site-url=a --check",
  "notebooks v0_naive --out=a --write --run=a --recorded --jobs=1 --no-check",
  "notebooks --check-only",
  "lab v0_naive --port=8888 --no-browser",
  "test lint --skip=lint --full",
  "test:gpu api --skip=api --kernels=auto --seed=2 --jobs=1 --timeout=5 --require-gpu",
  "build --arch=sm_90 --clean --jobs=1",
];

const flagsIn = (text: string): string[] => text.match(/--[\w-]+/g) ?? [];

/** The line that explains why `line` is bad input. */
function refusal(box: Sandbox, line: string): string {
  const finished = task(box, line);
  assert.equal(exited(2, finished), "", line);
  assert.match(finished.stderr, /^error: .+\n$/, line);
  return finished.stderr;
}

Deno.test("each task lists its released flags, and takes them with or without a value", () => {
  using box = new Sandbox();
  for (const line of LINES) {
    const listed = flagsIn(exited(0, task(box, `${line.split(" ")[0]} --help`)));
    assert.deepEqual(flagsIn(line).filter((flag) => !listed.includes(flag)), [], line);
    // The last flag keeps the task from starting, and must be the only one that it objects to.
    const blamed = flagsIn(refusal(box, `${line} --zzzzzzzz`));
    assert.deepEqual(blamed.filter((flag) => flag !== "--help"), ["--zzzzzzzz"], line);
  }
});

Deno.test("bad input exits with 2 and one line that names it", () => {
  using box = new Sandbox();
  const cases = {
    "verify --seed 1 --seed 2": "--seed",
    "verify --seed": "--seed",
    "verify --seed x": "--seed",
    "verify --kernels=": "--kernels",
    "verify --kernels ": "--kernels",
    "verify --kernels absent": "absent",
    "verify --json=yes": "--json",
    "verify surplus": "surplus",
    "profile --out --json": "--out",
    "compare a b surplus": "surplus",
    "compare absent.csv": "absent.csv",
    "plot": "FILE",
  };
  for (const [line, name] of Object.entries(cases)) {
    assert.ok(refusal(box, line).includes(name), line);
  }
});

Deno.test("-h, a leading --, --flag=value and a repeated switch work", () => {
  using box = new Sandbox();
  assert.match(exited(0, task(box, "compare -h")), /--threshold/);
  const output = exited(0, task(box, "verify -- --json --kernels=auto --shapes 4x8x12 --json"));
  assert.equal(JSON.parse(output).checks.find(({ kernel }) => kernel === "auto").k, 12);
});

Deno.test("a task that needs a GPU and has none exits with 3", () => {
  using box = new Sandbox();
  for (const line of ["bench --require-gpu", "verify --require-gpu", "profile", "tune v4_2dtile"]) {
    exited(3, task(box, line, { FAKE_SGEMM_DEFECTS: "gpu:absent" }));
  }
});

/** Each of the space-separated `names` is a field of some item. */
function fields(items, names: string): void {
  const present = [items].flat().flatMap((item) => Object.keys(item ?? {}));
  assert.deepEqual(names.split(" ").filter((name) => !present.includes(name)), []);
}

const WRONG = { FAKE_SGEMM_DEFECTS: "v6b_ptx:wrong" };

Deno.test("bench --json keeps its fields, and a wrong kernel exits with 1", () => {
  using box = new Sandbox();
  const line = "bench --kernels v0_naive,v1_coalesce,v6b_ptx,auto --shapes 8 --json --out out";
  const output = JSON.parse(exited(1, task(box, line, WRONG)));
  assert.ok(output.recorded === false && output.files.includes("out/raw.csv"));
  fields(
    output.rows,
    "run date label gpu computeCapability driver cuda cublas commit sources l2Flush m n k kernel " +
      "ceilingCopyGbps ceilingFfmaGflops ceilingTf32Gflops ceilingFp16Gflops parent class suite " +
      "inputs error boundRatio maxAbsDiff classicMisses chose recomputed tuning throttle seed " +
      "warmups samplesMs smClockMinMhz smClockMaxMhz medianMs p99Ms gflops status reason " +
      "percentOfBaseline baselineError speedupOverParent",
  );
});

Deno.test("verify --json keeps its fields, and a wrong kernel exits with 1", () => {
  using box = new Sandbox();
  const output = exited(1, task(box, "verify --kernels v6b_ptx --shapes 8 --json", WRONG));
  fields(
    JSON.parse(output).checks,
    "kernel m n k inputs on status reason error baselineError boundRatio",
  );
});

Deno.test("profile --json keeps its fields", () => {
  using box = new Sandbox();
  const line = "profile --kernels v0_naive,v7_wmma,v6b_ptx --shapes 7 --json --out out";
  const output = JSON.parse(exited(1, task(box, line, { FAKE_NCU: "fault:v6b_ptx" })));
  const [profile] = output.profiles;
  fields(profile, "kernel shape gpu date commit sources ncu metrics stalls launches");
  fields(profile.launches, "name metrics stalls");
  assert.deepEqual([profile.shape.k, profile.metrics.dramBytes], [7, 4096]);
  for (const others of [output.skipped, output.failed]) fields(others, "kernel reason");
  assert.deepEqual(output.files, ["out/ncu.csv"]);
});

Deno.test("compare --json keeps its fields, and a regression exits with 1", () => {
  using box = new Sandbox();
  const stored = readFileSync(here("stored/raw.csv"), "utf8");
  box.write("a.csv", stored);
  box.write(
    "b.csv",
    stored.replace(
      /^1,v(0_naive|1_coalesce),/gm,
      (_, name) => name[0] === "0" ? "1,v1_coalesce," : "1,v0_naive,",
    ),
  );
  const pairs = JSON.parse(exited(1, task(box, "compare a.csv b.csv --json")));
  const pair = pairs.find(({ regression }) => regression);
  assert.deepEqual([pair.kernel, pair.verdict, Math.round(pair.changePercent)], [
    "v1_coalesce",
    "slower",
    -91,
  ]);
  fields(pair, "suite shape inputs");
  for (const side of [pair.a, pair.b]) fields(side, "status gflops error");
});

Deno.test("doctor --json keeps its fields and checks, and a problem exits with 1", () => {
  using box = new Sandbox();
  const findings = JSON.parse(
    exited(1, task(box, "doctor --json", { FAKE_SGEMM_DEFECTS: "cublas_tf32:misnamed" })),
  );
  fields(findings, "check status detail fix");
  const statuses = Object.fromEntries(findings.map(({ check, status }) => [check, status]));
  fields(statuses, "driver toolkit GPU cuBLAS ncu Jupyter build");
  assert.deepEqual([statuses.GPU, statuses.cuBLAS], ["ok", "problem"]);
});

Deno.test("try --json keeps its fields, and a wrong kernel exits with 1", () => {
  using box = new Sandbox();
  exited(0, task(box, "try my.cu --starter v1_coalesce"));
  const wrong = JSON.parse(exited(1, task(box, "try my.cu --cpu --json --out out")));
  fields(wrong.failure, "cause evidence problem map");
  fields(wrong.failure.map, "cellRows cellCols cells");
  box.write("my.cu", readFileSync(here("kernels/completed_v5_vectorize.cu"), "utf8"));
  const timed = JSON.parse(exited(0, task(box, "try my.cu --shape 64 --json --out out")));
  fields(timed, "status gpu shape diagnostics resources passed rows printed notes imitates files");
  fields(timed, "level tiling gate counts mend technique");
  assert.equal(timed.technique.shown, true);
  fields(timed.resources, "architecture registers sharedBytes spillBytes");
  assert.deepEqual([wrong.status, timed.status], ["wrong", "correct"]);
});

Deno.test("try --json says how an ordinary file was called, and what its next level needs", () => {
  using box = new Sandbox();
  box.write("my.cu", readFileSync(here("kernels/call_line.cu"), "utf8"));
  const output = JSON.parse(
    exited(0, task(box, "try my.cu --shape 64 --profile --json --out out")),
  );
  fields(output, "call profile");
  fields(output.next, "cause evidence problem");
});

Deno.test("try --json gives both lines of a race", () => {
  using box = new Sandbox();
  const source = readFileSync(here("kernels/v2_smem.cu"), "utf8");
  box.write("my.cu", source.replaceAll("__syncthreads();", ""));
  const { failure } = JSON.parse(exited(1, task(box, "try my.cu --cpu --json --out out")));
  fields(failure, "cause evidence problem line otherLine");
});

Deno.test("explain --json keeps its fields, and a file that does not compile exits with 1", () => {
  using box = new Sandbox();
  const output = JSON.parse(exited(0, task(box, "explain v2_smem --shape 64 --json")));
  fields(output, "counters lines loads kernels fmasPerByte uses mend notes");
  fields(
    output.counters,
    "globalLoadRequests globalLoadSectors sharedLoadWavefronts sharedStoreWavefronts",
  );
  box.write("my.cu", `${readFileSync(here("kernels/call_line.cu"), "utf8")}\nnot C++`);
  exited(1, task(box, "explain my.cu"));
});
