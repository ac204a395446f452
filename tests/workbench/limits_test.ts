// Every task that compiles a user's file holds the compiler to limits, and leaves no process behind.
import assert from "node:assert/strict";
import { startWatched, waitUntil } from "../fixtures/processes.ts";
import { denoRun, run, Sandbox } from "../fixtures/sandbox.ts";
import { doing } from "../judge/grading.ts";
import { ladderStep } from "../judge/subjects.ts";

/** Each macro doubles the one before it, in the preprocessor's memory. */
const EXPLODING = `#define TWICE(x) x x\n${"TWICE(".repeat(40)};${")".repeat(40)}
constexpr int TILE = 8;  // tune: 8\n${ladderStep("2_coalesced")}`;

Deno.test("try, explain and tune stop a compiler at the memory limit", () => {
  using box = new Sandbox();
  box.write("k.cu", EXPLODING);
  for (const [task, ...flags] of [["try", "--cpu"], ["explain"], ["tune", "--dry-run"]]) {
    const command = denoRun(`scripts/${task}.ts`, "k.cu", "--memory-limit", "256", ...flags);
    const { stdout, stderr } = run(command, { cwd: box.dir });
    assert.match(stdout + stderr, /the compiler was stopped at the memory limit of 256 MiB/, task);
  }
});

for (const signal of ["SIGTERM", "SIGKILL"]) {
  Deno.test(`${signal} to try also ends its compiler`, async () => {
    using box = new Sandbox();
    box.write("k.cu", `#include "pipe.h"\n${ladderStep("2_coalesced")}`);
    run(["mkfifo", box.path("pipe.h")]);
    using task = startWatched(box, denoRun("scripts/try.ts", "k.cu", "--cpu"));
    await waitUntil(() => task.listProcesses().some((line) => /cc1plus.*scan\.cu/.test(line)));
    task.kill(signal);
    await task.exited;
    if (signal === "SIGKILL") await waitUntil(() => task.listProcesses().length === 0);
    else assert.deepEqual([task.listProcesses(), task.listTemporaryFiles()], [[], []]);
  });
}

Deno.test("a daemon that a kernel's host code starts ends with try", async () => {
  using box = new Sandbox();
  const daemonize =
    "static int once = fork() ? 0 : (setsid(), fork() ? _exit(0) : (void)sleep(600), 0);";
  box.write("k.cu", `#include <unistd.h>\n${doing(daemonize)}`);
  using task = startWatched(box, denoRun("scripts/try.ts", "k.cu", "--cpu", "--out", "out"));
  assert.deepEqual([await task.exited, task.listProcesses()], [[0, null], []]);
});
