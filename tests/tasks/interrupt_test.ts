// Tasks that replace files are stopped halfway, in a copy of the project, and must lose nothing.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { projectPath } from "../../lib/base/paths.ts";
import { writeResults } from "../../lib/results/mod.ts";
import { sampleRun } from "../fixtures/sample_run.ts";
import { denoRun, run, Sandbox } from "../fixtures/sandbox.ts";
import { FULL } from "../support/full.ts";

const COPIED = [
  "CHANGELOG.md",
  "deno.json",
  "deno.lock",
  "README.md",
  "docs",
  "kernels",
  "lib",
  "native",
  "packaging",
  "results",
  "scripts",
  "notebooks/jupyter",
  "notebooks/v0_naive.ipynb",
];

function project() {
  const box = new Sandbox();
  for (const name of COPIED) fs.cpSync(projectPath(name), box.path(name), { recursive: true });
  writeResults(box.path("run", "raw.csv"), sampleRun());
  return box;
}

/** Every file under `names`, hidden ones too, with its content. */
function snapshot(box, ...names) {
  const read = (name) =>
    fs.statSync(box.path(name)).isDirectory()
      ? fs.readdirSync(box.path(name)).sort().flatMap((entry) => read(join(name, entry)))
      : [[name, fs.readFileSync(box.path(name), "latin1")]];
  return JSON.stringify(names.flatMap(read));
}

/** Starts a task, and signals it once `ready` resolves. Returns whether it had finished anyway. */
async function stop(box, [task, ...args], signal, ready) {
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", `scripts/${task}.ts`, ...args],
    cwd: box.dir,
    env: { TMPDIR: box.path("tmp") },
    stdout: "null",
    stderr: "piped",
  });
  fs.mkdirSync(box.path("tmp"), { recursive: true });
  const started = child.spawn();
  await Promise.race([ready(started), started.status]);
  try {
    started.kill(signal);
  } catch {
    // It has ended.
  }
  return (await started.output()).success;
}

/** Resolves as soon as anything in a folder is created, changed or removed. */
const touched = (folder) => ({ status }) =>
  new Promise((resolve) => {
    const watcher = Deno.watchFs(folder);
    status.then(() => watcher.close());
    const next = async () => {
      const { done, value } = await watcher[Symbol.asyncIterator]().next();
      if (done || value.kind !== "access") resolve();
      else next();
    };
    next();
  });

const PUBLISHED = ["results", "README.md", "docs"];

for (const task of [["publish", "run"], ["export", "--only", "readme"]]) {
  const name = `${task.join(" ")} leaves all the old files or all the new, whenever it is stopped`;
  Deno.test(name, { ignore: !FULL && task[0] === "export" }, async () => {
    const prepared = () => {
      const box = project();
      if (task[0] === "export") writeResults(box.path("results", "raw.csv"), sampleRun());
      return box;
    };
    using whole = prepared();
    const before = snapshot(whole, ...PUBLISHED);
    const start = performance.now();
    assert.ok(await stop(whole, task, "SIGINT", ({ status }) => status));
    const [duration, after] = [performance.now() - start, snapshot(whole, ...PUBLISHED)];
    assert.notEqual(after, before);

    const finished = [];
    for (const [signal, share] of [["SIGINT", 0.3], ["SIGKILL", 0.5], ["SIGINT"], ["SIGTERM"]]) {
      using box = prepared();
      const ready = share ? () => sleep(share * duration) : touched(box.path("results"));
      finished.push(await stop(box, task, signal, ready));
      assert.ok(
        [before, after].includes(snapshot(box, ...PUBLISHED)),
        `${signal} at ${share ?? "the swap"}`,
      );
    }
    assert.ok(finished.includes(false), "no run was interrupted");
  });
}

Deno.test("export leaves the old folder or the new, whenever it is stopped", async () => {
  using box = project();
  const task = ["export", "--only", "posts"];
  assert.ok(await stop(box, task, "SIGINT", ({ status }) => status));
  const after = snapshot(box, "posts");
  const lesson = fs.readFileSync(box.path("notebooks/v0_naive.ipynb"), "utf8");
  box.write("notebooks/v0_naive.ipynb", lesson.replace("# v0:", "# An earlier v0:"));
  assert.ok(await stop(box, task, "SIGINT", ({ status }) => status));
  const before = snapshot(box, "posts");
  assert.notEqual(before, after);
  box.write("notebooks/v0_naive.ipynb", lesson);

  assert.ok(!await stop(box, task, "SIGINT", touched(box.path("tmp"))));
  assert.equal(snapshot(box, "posts"), before);
  await stop(box, task, "SIGINT", touched(box.path("posts")));
  assert.equal(snapshot(box, "posts"), after);
});

Deno.test("a failure or a Ctrl-C in the middle of a replacement cannot leave half of it", () => {
  using box = new Sandbox();
  const replace = (last) => {
    const script = box.write(
      "replace.ts",
      `import { replaceTogether } from "${projectPath("lib/base/files.ts")}";
      const interrupting = { get copyOf() { Deno.kill(Deno.pid, "SIGINT"); return "new"; } };
      replaceTogether(new Map([["out/a", "new"], ["out/b", null], ["out/c", ${last}]]));`,
    );
    run(denoRun(script), { cwd: box.dir });
    return JSON.parse(snapshot(box, "out")).join(" ");
  };
  for (const name of ["out/a", "out/b", "out/c/old"]) box.write(name, "old");
  box.write("new/file", "new");
  assert.equal(replace('{ copyOf: "absent" }'), "out/a,old out/b,old out/c/old,old");
  assert.equal(replace("interrupting"), "out/a,new out/c/file,new");
});
