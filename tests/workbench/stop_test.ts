// Jupyter's Stop is a SIGINT to the kernel.
import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { buildSupervisor } from "../../lib/emulate/supervisor.ts";
import { denoRun, run, Sandbox } from "../fixtures/sandbox.ts";
import { fakeEnv } from "../support/fake_library.ts";

const lib = (path: string) => import.meta.resolve(`../../lib/${path}`);

/** Runs `call` after `setup`, stops it as soon as `started` holds, and then runs another cell. */
function stopped(box: Sandbox, setup: string, call: string, started: string, env = {}): void {
  buildSupervisor(); // which a fake nvcc could not
  const script = box.write(
    "cells.js",
    `import { existsSync } from "node:fs";
     import { openLesson, say } from "${lib("notebook/mod.ts")}";
     import { withGpuLock } from "${lib("notebook/gpu_lock.ts")}";
     import { tune } from "${lib("workbench/notebook.ts")}";
     Deno.jupyter = { display() {} };
     ${setup};
     Deno.jupyter.display = ({ "text/markdown": shown }) => shown && console.log(shown);
     const running = ${call};
     while (!(${started})) await new Promise((done) => setTimeout(done, 20));
     const since = Date.now();
     Deno.kill(Deno.pid, "SIGINT");
     await running.catch((error) => console.log(error.stack, Date.now() - since < 5000));
     await new Promise((done) => setTimeout(done, 100));
     await say\`The next cell runs.\`;
     Deno.exit();`,
  );
  const { stdout, stderr } = run(denoRun(script), { env: { ...env, NO_COLOR: "1" } });
  assert.equal(stderr, "");
  assert.equal(stdout, "StoppedError: the call was stopped true\nThe next cell runs.\n");
}

Deno.test("Stop ends a sweep, and no more candidates are compiled", () => {
  using box = new Sandbox();
  const log = box.path("compiled");
  const env = {
    SGEMM_RECORDED: "1",
    SGEMM_NVCC: box.program("nvcc", `echo >>"${log}"; exec sleep 30`),
  };
  const values = Array.from({ length: availableParallelism() + 2 }, (_, i) => 8 * (i + 1));
  const call = `tune("v4_2dtile", { sweep: "BK=${values}" })`;
  stopped(box, "", call, `existsSync("${log}")`, env);
  assert.ok(Deno.readTextFileSync(log).length <= availableParallelism());
});

Deno.test("a child that dies of Stop first is not taken for a kernel that does not compile", () => {
  using box = new Sandbox();
  const id = box.write("id", "");
  const nvcc = box.program("nvcc", `printf $$ >"${id}"; kill -INT $$`);
  const isGone = `!existsSync("/proc/" + Deno.readTextFileSync("${id}"))`;
  const env = { SGEMM_RECORDED: "1", SGEMM_NVCC: nvcc };
  stopped(box, "", 'tune("v4_2dtile", { sweep: "BK=8" })', isGone, env);
});

Deno.test("Stop ends a wait for a kernel that never answers", () => {
  using box = new Sandbox();
  const setup = `const { stoppable } = await import("${lib("notebook/cell.ts")}");
    const { Machine } = await import("${lib("emulate/machine.ts")}");
    const ask = stoppable("ask", {}, async () => {
      const command = ["sh", "-c", 'touch ${box.path("started")}; exec sleep 30'];
      await using machine = new Machine({ command }, "${box.dir}", 30);
      await machine.ask("run");
    })`;
  stopped(box, setup, "ask()", `existsSync("${box.path("started")}")`);
});

Deno.test("Stop ends a measurement, and a wait for another notebook to leave the GPU", () => {
  using box = new Sandbox();
  const env = { ...fakeEnv(""), SGEMM_RECORDED: undefined };
  const open = 'const lesson = await openLesson("v1_coalesce")';
  stopped(box, open, "lesson.bench({ shapes: [64, 65, 66, 67] })", "true", env);
  const hold = "await new Promise((held) => withGpuLock(() => new Promise(held)))";
  stopped(box, `${open}; ${hold}`, "lesson.bench()", "true", env);
});
