// The accelerate task, on a fake cuBLAS and a fake library.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import process from "node:process";
import { projectPath } from "../../lib/base/paths.ts";
import { denoRun, run } from "../fixtures/sandbox.ts";
import { CLEAN, fake, installed } from "./support.ts";

const task = (...args) => denoRun("scripts/accelerate.ts", ...args);
const accelerate = (box, args, env = {}) =>
  run(task(...args), { cwd: box.dir, env: { ...CLEAN, SGEMM_LIBRARY: box.library, ...env } });

Deno.test("arguments, the folder, the exit code and an earlier LD_PRELOAD survive", () => {
  using box = installed();
  const words = ["--help", "--", "--report", "", `a "b" $(c) *; 'd'`];
  const script = box.program("my script", `printf '%s\\n' "$PWD" "$LD_PRELOAD" "$@"; exit 42`);
  const through = [
    Deno.execPath(),
    "task",
    "-q",
    "--config",
    projectPath("deno.json"),
    "accelerate",
  ];
  const env = { SGEMM_LIBRARY: box.library, LD_PRELOAD: "libm.so.6", INIT_CWD: undefined };
  for (const command of [[...through, "--"], task()]) {
    const { status, stdout, stderr } = run([...command, script, ...words], { cwd: box.dir, env });
    assert.deepEqual([status, stderr], [42, ""]);
    assert.deepEqual(stdout.split("\n"), [box.dir, `libm.so.6:${box.dropin}`, ...words, ""]);
  }
});

Deno.test("--report covers every process, even one that is killed, from a path with spaces", () => {
  using box = installed("my lib: one");
  const script = `"$0" sgemm refused; "$0" sgemm die; true`;
  const { status, stdout, stderr } = accelerate(box, [
    "--report",
    "--",
    "sh",
    "-c",
    script,
    fake("13", "linked"),
  ], { TMPDIR: box.dir });
  assert.equal(status, 0);
  assert.doesNotMatch(stdout, /drop-in/);
  assert.match(stderr, /^The drop-in took 2 of 18 calls, with 12.5% of the arithmetic\.$/m);
  assert.match(stderr, /^2000x1000x3000_NT +cublasSgemm_v2 +a_kernel +2 +12.5%$/m);
  assert.match(stderr, /^2000x1000x3000_NT +cublasGemmEx +not FP32 data +1 /m);
  assert.deepEqual(readdirSync(box.dir), ["my lib: one"]);
});

Deno.test("--report says so when it saw nothing", () => {
  using box = installed();
  assert.match(accelerate(box, ["--report", "true"]).stderr, /saw no call[^]*statically[^]*JAX/);
});

Deno.test("--check samples the calls, and prints both errors", () => {
  using box = installed();
  const { stdout, stderr } = accelerate(box, ["--check", "--", fake("13", "linked"), "threads"]);
  assert.equal(stdout.match(/^cublas 13 cublasSgemm_v2 /gm).length, 3);
  assert.match(stderr, /^2000x1000x3000_NT +cublasSgemm_v2 +3 +2.0e-7 +9.0e-7$/m);
});

Deno.test("with no GPU it says so, builds nothing and runs the program as it is", () => {
  using box = installed();
  const env = { SGEMM_LIBRARY: "", SGEMM_BUILD_DIR: box.path("build"), CUDA_VISIBLE_DEVICES: "" };
  const command = ["sh", "-c", 'echo "[$LD_PRELOAD]"; exit 7'];
  const { status, stdout, stderr } = accelerate(box, command, env);
  assert.deepEqual([status, stdout, readdirSync(box.dir)], [7, "[]\n", ["lib"]]);
  assert.match(stderr, /^warning: there is no GPU \(.+\), so nothing will be accelerated\n$/);
});

Deno.test("mistakes are named", () => {
  using box = installed();
  rmSync(box.dropin);
  for (
    const [args, code, message] of [
      [["--"], 2, /missing required argument '-- COMMAND'/],
      [["--reprot", "--", "true"], 2, /unknown option '--reprot'.*--report/],
      [["--", "pythno"], 127, /"pythno" is not a program on PATH/],
      [["true"], 1, /no libsgemm_dropin.so beside SGEMM_LIBRARY/],
    ]
  ) {
    const { status, stderr } = accelerate(box, args);
    assert.equal(status, code);
    assert.match(stderr, message);
  }
});

/** Starts a shell script in a process group of its own, and signals once it has printed. */
async function signalled(script, signal, wholeGroup) {
  using box = installed();
  const child = spawn("setsid", task("sh", "-c", script), {
    env: { ...process.env, SGEMM_LIBRARY: box.library },
    stdio: ["ignore", "pipe", "ignore"],
  });
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text) => output += text);
  await once(child.stdout, "data");
  process.kill(wholeGroup ? -child.pid : child.pid, signal);
  return [...await once(child, "close"), output];
}

Deno.test("a signal reaches the program once, whether it was sent to us or to the group", async () => {
  const counting = (name) =>
    `trap 'echo got; left=5' ${name}; left=300; echo ready
     while [ $((left -= 1)) -gt 0 ]; do sleep 0.1; done; exit 7`;
  const ends = await Promise.all([
    signalled(counting("INT"), "SIGINT", true),
    signalled(counting("INT"), "SIGINT", false),
    signalled(counting("USR1"), "SIGUSR1", false),
    signalled("echo ready; exec sleep 30", "SIGTERM", false),
  ]);
  const handled = [7, null, "ready\ngot\n"];
  assert.deepEqual(ends, [handled, handled, handled, [null, "SIGTERM", "ready\n"]]);
});
