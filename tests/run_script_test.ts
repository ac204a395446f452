// scripts/run: installing pixi and starting a task. tests/toolchain/ has what it installs, and where.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { projectPath } from "../lib/base/paths.ts";
import { FakeMachine, INSTALLERS } from "./fixtures/fake_machine.ts";
import { denoRun, run, shellLine } from "./fixtures/sandbox.ts";

const { tasks } = JSON.parse(readFileSync(projectPath("deno.json"), "utf8"));

for (
  const [what, programs] of Object.entries({
    micromamba: { micromamba: INSTALLERS.conda, curl: "exit 1" },
    "conda, after mamba fails": { mamba: "exit 1", conda: INSTALLERS.conda },
    curl: { curl: INSTALLERS.curl },
    wget: { wget: INSTALLERS.curl },
  })
) {
  Deno.test(`pixi is installed into the project once, with ${what}`, () => {
    using box = new FakeMachine(programs);
    assert.match(box.start("bench").stderr, /Installing pixi/);
    assert.ok(existsSync(box.path("clone/.tools/pixi/bin/pixi")));
    const again = box.start("bench");
    assert.deepEqual([again.status, /Installing pixi/.test(again.stderr)], [5, false]);
  });
}

Deno.test("the task gets the user's folder and arguments untouched", () => {
  using box = new FakeMachine({ conda: INSTALLERS.conda });
  const label = `a "b" $(c) *; 'd'`;
  const lines = box.start("--with-ncu", "test:gpu", label).stdout.trimEnd().split("\n");
  assert.deepEqual(lines.slice(0, 2), ["ncu", box.dir]);
  assert.deepEqual(lines.slice(-2), [box.path("clone/scripts/test_gpu.ts"), label]);
});

Deno.test("accelerate's program gets the environment from before the toolchain's", () => {
  using box = new FakeMachine({
    conda: INSTALLERS.conda,
    mine: `echo "$PATH,$USED,$SGEMM_COMMAND"`,
  });
  // The real Deno runs here, and needs its modules.
  delete box.env.HOME;
  delete box.env.XDG_CACHE_HOME;
  const task = shellLine(denoRun("scripts/accelerate.ts", "mine"));
  const library = box.write("lib/libsgemm.so", "");
  box.write("lib/libsgemm_dropin.so", "");
  box.write("fakes/deno", `#!/bin/sh\nSGEMM_LIBRARY='${library}' exec ${task}\n`, 0o755);
  assert.equal(box.start("accelerate", "mine").stdout, `${box.path("bin")},,\n`);
});

Deno.test("help and mistakes are answered without installing anything", () => {
  using box = new FakeMachine({});
  const help = box.start("--help").stdout;
  for (const [name, { description }] of Object.entries(tasks)) {
    assert.ok(help.includes(`${name.padEnd(10)} ${description}`), name);
  }
  const typo = box.start("bnch");
  assert.equal(typo.status, 2);
  assert.match(typo.stderr, /^error: unknown task "bnch"; choose from build, bench, .*\n$/);
  assert.match(box.start("bench").stderr, /^error: could not install pixi/);
});

Deno.test("every task is the script that scripts/run starts, and answers --help", () => {
  for (const [name, { command }] of Object.entries(tasks)) {
    const script = `scripts/${name.replace(":", "_")}.ts`;
    assert.equal(command, `deno run -A ${script}`);
    const { status, stdout, stderr } = run(denoRun(script, "--help"));
    assert.deepEqual([status, stderr], [0, ""], name);
    assert.match(stdout, new RegExp(`Usage: .* ${name} `));
  }
});
