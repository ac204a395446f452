/** What every way of installing the package must give. */
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { libraryPath } from "../../lib/native/library.ts";
import { loadPublished, readResults, sourcesDigest } from "../../lib/results/mod.ts";
import { solution } from "../../lib/workbench/starters.ts";
import { run, Sandbox } from "../fixtures/sandbox.ts";
import { fakeEnv } from "../support/fake_library.ts";
import { install, snapshot, succeed } from "./install.ts";

export interface Installed {
  cwd: string;
  cache: string;
  /** The package's command under Node. */
  node: string[];
  /** Options that run a command in `cwd`, with no GPU and no library. */
  inFolder(env?: Record<string, string>): Parameters<typeof run>[1];
  /** Checks that this command can bench, plot and compare. */
  measures(runtime: string, command: string[]): Promise<boolean>;
}

const listing = (dir: string) => readdirSync(dir, { recursive: true }).sort();

/** `from` gives npm's argument for a repository, and `more` adds steps. */
export async function checkInstalled(
  t: Deno.TestContext,
  from: (repository: string) => string,
  more: (installed: Installed) => Promise<void>,
): Promise<void> {
  using box = new Sandbox();
  const repository = snapshot(box.path("repository"));
  const [cwd, cache] = [box.path("an empty folder"), box.path("cache")];
  const installed = install(from(repository), cwd);
  const asInstalled = listing(installed);

  const bare = { SGEMM_CACHE: cache, SGEMM_LIBRARY: undefined, SGEMM_COMMIT: "" };
  const inFolder = (env = {}) => ({ cwd, env: { ...bare, CUDA_VISIBLE_DEVICES: "", ...env } });
  const node = [join(cwd, "node_modules", ".bin", "sgemm-ladder")];
  const measures = (runtime: string, command: string[]) =>
    t.step(`${runtime}: bench measures and plots through SGEMM_LIBRARY`, () => {
      succeed([...command, "bench", "--shapes", "64", "--out", runtime], inFolder(fakeEnv()));
      const [row] = readResults(join(cwd, runtime));
      assert.equal(row.status, "ok");
      assert.ok(
        succeed(["git", "rev-parse", "HEAD"], { cwd: repository }).startsWith(row.commit),
      );
      assert.equal(row.commit.length, 12);
      assert.equal(readFileSync(join(cwd, runtime, "hero.png")).toString("latin1", 1, 4), "PNG");
      assert.match(succeed([...command, "compare", runtime, runtime], inFolder()), /0 regressed/);
    });

  await t.step(
    "it carries the kernel sources, the licence, the changelog and the published run",
    () => {
      assert.equal(sourcesDigest(installed), sourcesDigest());
      assert.match(readFileSync(join(installed, "LICENSE"), "utf8"), /^MIT License/);
      assert.match(readFileSync(join(installed, "CHANGELOG.md"), "utf8"), /^# Changelog/);
      assert.deepEqual(readResults(join(installed, "results")), loadPublished());
    },
  );

  await t.step("every task loads and answers --help", () => {
    const tasks = /^Tasks: (.+)/m.exec(succeed(node, inFolder()))![1].split(", ");
    for (const task of tasks) {
      const help = succeed([...node, task, "--help"], inFolder());
      assert.match(help, new RegExp(`Usage: sgemm-ladder ${task}`));
    }
    const typo = run([...node, "bnech"], inFolder());
    assert.deepEqual([typo.status, /did you mean bench/.test(typo.stderr)], [2, true]);
  });

  await t.step(
    "accelerate preloads the drop-in, and keeps the program's arguments and status",
    () => {
      using box = new Sandbox();
      const dropin = box.write("libsgemm_dropin.so", "");
      const env = { SGEMM_LIBRARY: box.write("libsgemm.so", ""), LD_PRELOAD: undefined };
      const script = `echo "$LD_PRELOAD $0"; exit 9`;
      const ended = run([...node, "accelerate", "--report", "--", "sh", "-c", script, "--help"], {
        cwd,
        env,
      });
      assert.deepEqual([ended.status, ended.stdout], [9, `${dropin} --help\n`]);
      assert.match(ended.stderr, /saw no call/);
    },
  );

  await t.step("five kernels, one of them wrong, become a post with one command", () => {
    cpSync(join(installed, "examples", "ladder"), join(cwd, "mes noyaux é"), { recursive: true });
    succeed([...node, "ladder", "mes noyaux é"], inFolder({ SGEMM_LIBRARY: libraryPath() }));
    const out = join(cwd, "mes noyaux é", "ladder");
    const post = readFileSync(join(out, "post.md"), "utf8");
    assert.deepEqual(
      post.match(/(?<=^\| \d\w+\.cu \| )(?:correct|wrong)/gm),
      ["correct", "correct", "correct", "wrong", "correct"],
    );
    assert.match(
      post,
      /\(hero\.png\)[^]*Counted on the CPU emulator[^]*```diff[^]*Nothing was timed/,
    );
    assert.deepEqual(readResults(out).map((row) => row.gflops), Array(5).fill(undefined));
    assert.equal(readFileSync(join(out, "hero.png")).toString("latin1", 1, 4), "PNG");
  });

  await t.step("try, explain, tune and grade take a file with any name", () => {
    const file = "class/Zoë 1.cu";
    const printed = (env: object, ...args: string[]) =>
      succeed([...node, ...args], inFolder({ ...env }));
    printed({}, "try", file, "--starter", "v1_coalesce");
    writeFileSync(join(cwd, file), solution("v1_coalesce"));
    assert.match(
      printed(fakeEnv(), "try", file, "--shape", "64"),
      /Correct: Zoë 1\.cu[^]*GFLOP\/s at 64³/,
    );
    assert.match(printed({}, "explain", file, "--shape", "64"), /^Zoë 1\.cu at 64³/);
    const sweep = ["--sweep", "BM=16", "--shape", "64"];
    assert.match(printed(fakeEnv(), "tune", file, ...sweep), /Wrote .*tune-Zoë 1\.cu/);
    const marks = printed({}, "grade", "class", "--rung", "v1_coalesce", "--cpu", "--json");
    const [{ student, level, technique }] = JSON.parse(marks);
    assert.deepEqual([student, level, technique], ["Zoë 1", "blas", "yes"]);
  });

  await measures("node", node);
  await more({ cwd, cache, node, inFolder, measures });

  await t.step("nothing was written into the package", () => {
    assert.deepEqual(listing(installed), asInstalled);
  });
}
