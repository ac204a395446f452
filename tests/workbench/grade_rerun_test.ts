// No later run, interrupt or failure of the machine costs a grade, or leaves a false one.
import assert from "node:assert/strict";
import { mkdirSync, renameSync, rmSync } from "node:fs";
import process from "node:process";
import { startWatched, waitUntil } from "../fixtures/processes.ts";
import { run, Sandbox } from "../fixtures/sandbox.ts";
import { ladderStep } from "../judge/subjects.ts";
import { makeGradeCommand, readGrades, readStatuses, runGrade } from "./grading.ts";

const KERNEL = ladderStep("2_coalesced");

Deno.test("another class is refused the same --out, and a renamed one is not", () => {
  using box = new Sandbox();
  const gradeInto = (directory) => {
    const command = makeGradeCommand("--out", "out").map((word) =>
      word === "class" ? directory : word
    );
    return run(command, { cwd: box.dir });
  };
  const readStudents = () => readGrades(box, "out").map(({ student }) => student);
  // An empty file gets its row with no compiler.
  for (const name of ["class/ann", "class/bo", "second/ann", "second/bo", "third/cy"]) {
    box.write(`${name}.cu`, "");
  }
  assert.equal(gradeInto("class").status, 0);
  assert.match(gradeInto("second").stderr, /out holds the grades of another class, from .*class;/);
  renameSync(box.path("class"), box.path("renamed"));
  renameSync(box.path("third"), box.path("class"));
  assert.deepEqual([gradeInto("class").status, readStudents()], [2, ["ann", "bo"]]);
  rmSync(box.path("class"), { recursive: true });
  box.write("renamed/di.cu", "");
  assert.deepEqual([gradeInto("renamed").status, readStudents()], [0, ["ann", "bo", "di"]]);
});

Deno.test("--again keeps each verdict until it has a new one, and shuts out a second run", async () => {
  using box = new Sandbox();
  box.write("class/ann.cu", KERNEL);
  runGrade(box);
  using again = startWatched(box, makeGradeCommand("--again"));
  await waitUntil(() => again.listProcesses().some((line) => line.includes("attempt_host")));
  again.kill("SIGSTOP");
  const second = run(makeGradeCommand(), { cwd: box.dir });
  assert.equal(second.status, 2);
  assert.match(second.stderr, /another run is writing to class\/grades/);
  again.kill("SIGINT");
  again.kill("SIGCONT");
  assert.deepEqual(await again.exited, [130, null]);
  assert.deepEqual(readStatuses(box), ["correct"]);
  assert.match(runGrade(box).stderr, /ann\.cu: correct.* \(unchanged\)/);
});

Deno.test("a header that is included through a macro is a dependency", () => {
  using box = new Sandbox();
  box.write("class/ann/k.cu", `#define HEADER "my step.h"\n#include HEADER\n${KERNEL}`);
  const gradeWith = (header) => {
    if (header !== undefined) box.write("class/ann/my step.h", header);
    return [runGrade(box).stderr.includes("(unchanged)"), ...readStatuses(box)];
  };
  assert.deepEqual(gradeWith(undefined), [false, "compile-error"]);
  assert.deepEqual(gradeWith(""), [false, "correct"]);
  assert.deepEqual(gradeWith(undefined), [true, "correct"]);
  assert.deepEqual(gradeWith("no C++"), [false, "compile-error"]);
  assert.deepEqual(gradeWith(undefined), [true, "compile-error"]);
});

function expectMachineFailure(box, prefix, message) {
  const { status, stderr } = run([...prefix, ...makeGradeCommand()], { cwd: box.dir });
  assert.deepEqual([status, readStatuses(box)], [1, ["pending"]], stderr);
  assert.match(stderr, message);
}

const canMount = run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status === 0;

Deno.test("a full temporary disk is no verdict", { ignore: !canMount }, () => {
  using box = new Sandbox();
  box.write("class/ann.cu", KERNEL);
  mkdirSync(box.path("small"));
  for (const size of ["4k", "2m"]) {
    const script = `mount -t tmpfs -o size=${size} none small && TMPDIR=$PWD/small exec "$@"`;
    const prefix = ["unshare", "-rm", "sh", "-c", script, "sh"];
    expectMachineFailure(
      box,
      prefix,
      /^error: this machine could not judge 1 of 1 .*disk is full/m,
    );
  }
  runGrade(box);
  assert.deepEqual(readStatuses(box), ["correct"]);
});

Deno.test("a compiler that fails on every file is no verdict", () => {
  using box = new Sandbox();
  box.write("class/ann.cu", KERNEL);
  const flags = `NVCC_APPEND_FLAGS=${process.env.NVCC_APPEND_FLAGS ?? ""} -include absent.h`;
  runGrade(box, "--time-limit", "1"); // builds the emulator while the compiler works
  rmSync(box.path("class/grades"), { recursive: true });
  expectMachineFailure(box, ["env", flags], /a correct kernel fails too: .*absent\.h/);
});
