import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import process from "node:process";
import { ROOT } from "../../lib/base/paths.ts";
import { SUITE_NAMES } from "../../lib/measure/verify/suites.ts";
import { loadPublished, readResults } from "../../lib/results/mod.ts";
import { denoRun, run, Sandbox } from "../fixtures/sandbox.ts";
import { fakeEnv } from "../support/fake_library.ts";

const commandOf = (box: Sandbox, args: string) =>
  denoRun("scripts/bench.ts", "--pause", "0", "--out", box.path("out"), ...args.split(" "));

function bench(args: string, defects = "") {
  using box = new Sandbox();
  const finished = run(commandOf(box, args), { env: fakeEnv(defects) });
  const files = existsSync(box.path("out")) ? readdirSync(box.path("out")) : [];
  const rows = files.includes("raw.csv") ? readResults(box.path("out")) : [];
  return {
    ...finished,
    files,
    rows,
    of: (name: string) => rows.find((row) => row.kernel === name),
  };
}

Deno.test("the default run times every kernel at 4096³, and writes a table, a CSV and a plot", () => {
  const { status, stdout, stderr, files, rows, of } = bench("--label =mine");
  assert.equal(status, 0);
  assert(files.includes("hero.png"));
  assert.equal(rows.length, 12);
  for (const { kernel, m, warmups, samplesMs, label, ceilingFfmaGflops } of rows) {
    // The fake's first two rungs take 14 s and 1.4 s a call.
    const calls = { v0_naive: [0, 1], v1_coalesce: [4, 36] }[kernel] ?? [10, 100];
    assert.deepEqual(
      [m, warmups, samplesMs.length, label, ceilingFfmaGflops],
      [4096, ...calls, "=mine", 1250],
    );
  }
  assert.equal(of("auto").chose, "v9b_fp16x3");
  assert.match(stdout, /^v1_coalesce +100 +1374 +1443 +10\.0% +10\.0× +\d\.\de-8/m);
  assert.match(stdout, /Reduced precision\n.* of cuBLAS TF32 .*\n(.*\n)*v8c_fp16 .* 125\.0%/);
  assert.match(stderr, /^\[12\/12\] 4096³ uniform auto: 3,000 GFLOP\/s$/m);
});

Deno.test("--json prints JSON alone, and the baseline of each class comes along", () => {
  const { stdout } = bench("--kernels v8c_fp16 --shapes 256 --json --device 1 --flush-l2 --runs 3");
  const { recorded, rows } = JSON.parse(stdout);
  assert.equal(recorded, false);
  assert.deepEqual(
    rows.map((row) => [row.kernel, Math.round(row.percentOfBaseline), row.gpu.at(-1), row.l2Flush]),
    [["cublas_tf32", 100, "1", true], ["v8c_fp16", 125, "1", true]],
  );
});

Deno.test("layouts, batches and beta are measured apart, stored, and refused by a plain rung", () => {
  const { status, rows, stdout } = bench(
    "--kernels auto,v0_naive --shapes 512,512_TN_batch4,512_beta1",
  );
  assert.equal(status, 0);
  const of = (kernel) => rows.filter((row) => row.kernel === kernel);
  assert.deepEqual(
    of("auto").map((
      { layout, batch, beta, gflops, hostUs },
    ) => [layout, batch, beta, Math.round(gflops), hostUs]),
    [[undefined, undefined, undefined, 3000, 7], ["TN", 4, undefined, 3000, 7], [
      undefined,
      undefined,
      1,
      3000,
      7,
    ]],
  );
  assert.deepEqual(of("v0_naive").map((row) => row.status), ["ok", "unsupported", "ok"]);
  assert.match(stdout, /== custom: 512³ TN batch 4/);
});

Deno.test("the sustained suite warms up for two seconds", () => {
  const { rows } = bench("--suite sustained");
  assert.equal(rows.length, 4);
  for (const { warmups, medianMs } of rows) assert.equal(warmups, Math.ceil(2000 / medianMs));
});

Deno.test("a kernel that fails any check gets a reason and no time, and the rest go on", () => {
  const reasons = {
    "v0_naive:inexact": /^on small integers/,
    "v1_coalesce:late": /^after timing/,
    "v6b_ptx:unrepeatable": /different bits/,
    "v6c_streamk:distant": /differs from cublas/,
    "cublas_tf32:misnamed": /not TF32/,
  };
  const { status, stdout, stderr, of } = bench("--shapes 512", Object.keys(reasons).join());
  assert.equal(status, 1);
  for (const [defect, reason] of Object.entries(reasons)) {
    const row = of(defect.split(":")[0]);
    assert.deepEqual([row.status, row.medianMs], ["failed", undefined]);
    assert.match(row.reason, reason);
  }
  assert.equal(of("auto").status, "ok");
  assert.doesNotMatch(stdout, /^v8c_fp16 .*%/m);
  assert.match(stderr, /error: verification failed for cublas_tf32, v0_naive, /);
});

Deno.test("a refused shape, GPU or range is not supported, which is no failure", () => {
  const { status, stdout, rows } = bench(
    "--kernels v7_wmma,v9_tf32x3,v9b_fp16x3 --shapes 33 --inputs uniform,wide",
    "v9_tf32x3:unavailable",
  );
  assert.equal(status, 0);
  assert.match(stdout, /^v7_wmma +not supported: rows must be 16-byte aligned$/m);
  assert.match(stdout, /^v7_wmma +not supported: wide inputs are outside its range$/m);
  assert.match(stdout, /^v9_tf32x3 +not supported: needs another GPU$/m);
  assert.match(stdout, /^v9b_fp16x3 .* 25% recomputed$/m);
  assert.equal(rows.filter((row) => row.medianMs === undefined).length, 4);
});

Deno.test("a small GPU gets fewer runs and skips what it cannot hold, and the run says so", () => {
  const { status, stdout, stderr, rows, files } = bench(
    "--kernels v1_coalesce,v6b_ptx,v9b_fp16x3 --suite default,large",
    "gpu:small,v9b_fp16x3:hungry",
  );
  const at = (size) =>
    rows.filter(({ m }) => m === size).map((row) => row.samplesMs?.length ?? row.reason);
  assert.deepEqual([status, files.includes("hero.png")], [0, true]);
  assert.deepEqual(at(4096), [36, 5, 29, "no workspace"]);
  assert.deepEqual(at(8192), Array(4).fill(at(8192)[0]));
  assert.match(
    stdout,
    /^cublas +not supported: 8192³ is too large: .* least 2(\.0+)? GiB, .* free$/m,
  );
  assert.match(stdout, /^v6b_ptx .* 29 runs$/m);
  assert.match(stderr, /^note: fewer than 100 runs.*: cublas, v1_coalesce, v6b_ptx at 4096³\./m);
  assert.match(stderr, /^note: skipped for lack of memory.*: v9b_fp16x3 at 4096³; .* at 8192³\./m);
  assert.doesNotMatch(stderr, /warning/);
});

Deno.test("a kernel too slow for a problem is skipped unless --runs asks for it", () => {
  const args = "--kernels v0_naive,v1_coalesce --shapes 6144 --json";
  const { status, stderr, of } = bench(args, "gpu:small");
  assert.deepEqual([status, of("v1_coalesce").samplesMs.length], [0, 5]);
  assert.match(of("v0_naive").reason, /^too slow for this GPU: .* about 46(\.4)? s$/);
  assert.match(stderr, /^note: skipped .* 60 s.*: v0_naive at 6144³\. --runs/m);

  const forced = bench(`${args} --runs 7`, "gpu:small");
  assert.equal(forced.of("v0_naive").samplesMs.length, 7);
  assert.doesNotMatch(forced.stderr, /note/);
});

Deno.test("memory that another program takes meanwhile costs only what no longer fits", () => {
  const { status, stderr, rows } = bench("--kernels auto --shapes 512,64", "gpu:crowded");
  assert.equal(status, 0);
  assert.deepEqual(rows.map((row) => row.reason ?? row.status), [
    ...["out of memory", "out of memory", "ok", "ok"],
  ]);
  assert.match(stderr, /^note: .*memory.*: cublas, auto at 512³\./m);
  assert.match(stderr, /^note: the ceilings were not measured/m);
  assert.equal(bench("--kernels auto --shapes 512", "gpu:crowded").status, 1);
});

Deno.test("a fault names the kernel and keeps the rows before it", () => {
  const { status, stderr, rows } = bench("--kernels auto,v0_naive --shapes 32,33", "auto:fault");
  assert.equal(status, 1);
  assert.match(stderr, /\nerror: auto faulted at 33³ \(an illegal memory access.*\n$/);
  assert.deepEqual(rows.map(({ kernel, status }) => [kernel, status]), [
    ["cublas", "ok"],
    ["v0_naive", "ok"],
    ["auto", "ok"],
    ["auto", "failed"],
  ]);
});

Deno.test("--suite all runs every suite, each problem beside cuBLAS", () => {
  const { status, stdout, rows } = bench("--suite all --kernels auto --candidates");
  assert.equal(status, 0);
  assert.deepEqual([...new Set(rows.map(({ suite }) => suite))], SUITE_NAMES);
  const count = (name: string) => rows.filter(({ kernel }) => kernel === name).length;
  assert.deepEqual([count("cublas"), count("v6b_ptx")], [count("auto"), count("auto")]);
  assert.match(stdout, /auto against cuBLAS FP32 on 24 problems: geometric mean 3\.00×/);
});

Deno.test("bad input gets one line and leaves no files", () => {
  const cases = [
    ["--kernels v1_coalese", 2, /did you mean v1_coalesce/],
    ["--shapes 12x34", 2, /Bad shape "12x34"/i],
    ["--suite swep", 2, /did you mean sweep/],
    ["--inputs norml", 2, /did you mean normal/],
    ["--device 7", 2, /no device 7/],
    ["--runs 0", 2, /--runs must be/],
    ["--shapes 100000", 1, /100000³ is too large/],
  ] as const;
  for (const [args, code, message] of cases) {
    const { status, stdout, stderr, files } = bench(args);
    assert.deepEqual([status, stdout, files], [code, "", []], args);
    assert.match(stderr, /^error: [^\n]+\n$/);
    assert.match(stderr, message);
  }
});

Deno.test("without a GPU it shows the published run as recorded, unless one is required", () => {
  const { status, stdout, stderr, files } = bench("--json", "gpu:absent");
  const { recorded, rows } = JSON.parse(stdout);
  assert.deepEqual([status, recorded, files.includes("raw.csv")], [0, true, false]);
  assert.match(stderr, /^No GPU/);
  assert.equal(rows.length, loadPublished().filter(({ suite }) => suite === "default").length);
  assert.equal(files.includes("hero.png"), rows.length > 0);
  assert.equal(bench("--require-gpu", "gpu:absent").status, 3);
});

Deno.test("Ctrl-C keeps the finished rows and restores the clocks", async () => {
  using box = new Sandbox();
  box.program("nvidia-smi", `echo "$3" >>"${box.path("calls")}"; echo "1500, 2500"`);
  const [program, ...args] = commandOf(box, "--shapes 32 --lock-clocks");
  const PATH = `${box.path("bin")}:${process.env.PATH}`;
  const child = spawn(program, args, {
    env: { ...process.env, ...fakeEnv("v1_coalesce:slow"), PATH },
  });
  let [stdout, stderr] = ["", ""];
  child.stdout.on("data", (text) => stdout += text);
  child.stderr.on("data", (text) => {
    stderr += text;
    if (String(text).includes("v0_naive")) setTimeout(() => process.kill(child.pid, "SIGINT"), 300);
  });
  assert.deepEqual(await once(child, "close"), [130, null]);
  assert.match(stderr, /Interrupted. Rows kept: 3/);
  assert.match(stdout, /^v0_naive /m);
  assert.deepEqual(
    readResults(box.path("out")).map((row) => [row.kernel, row.lockedSmMhz]),
    [["cublas", 1500], ["cublas_tf32", 1500], ["v0_naive", 1500]],
  );
  assert.match(readFileSync(box.path("calls"), "utf8"), /-lgc\n-lmc\n-rgc\n-rmc\n$/);
});

Deno.test("a relative --out means the folder that the task was typed in", () => {
  using box = new Sandbox();
  const command = denoRun("scripts/bench.ts", "--kernels=cublas", "--shapes=8", "--out=here");
  run(command, { cwd: ROOT, env: { ...fakeEnv(), INIT_CWD: box.dir } });
  assert.equal(readResults(box.path("here")).length, 1);
});
