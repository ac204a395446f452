import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { projectPath } from "../../lib/base/paths.ts";
import { libraryPath } from "../../lib/native/library.ts";
import { examples } from "../api/examples.ts";
import { run } from "../fixtures/sandbox.ts";
import { fakeEnv } from "../support/fake_library.ts";
import { pack, succeed } from "./install.ts";
import { checkInstalled } from "./installed.ts";

const readJson = (name: string) => JSON.parse(readFileSync(projectPath(name), "utf8"));

Deno.test("package.json agrees with deno.json and CMake", () => {
  const [npm, deno] = ["package.json", "deno.json"].map(readJson);
  assert.ok(readFileSync(projectPath("CMakeLists.txt"), "utf8").includes(`VERSION ${npm.version}`));
  for (const [name, version] of Object.entries(npm.dependencies)) {
    assert.equal(deno.imports[name], `npm:${name}@${version}`);
  }
  assert.ok(!existsSync(projectPath("node_modules")), "Deno must not need node_modules");
});

Deno.test("the tests run on the Node.js release that package.json and pixi.toml require", () => {
  const [, major] = /^v(\d+)\./.exec(succeed(["node", "--version"]));
  assert.equal(readJson("package.json").engines.node, `>=${major}`);
  assert.ok(readFileSync(projectPath("pixi.toml"), "utf8").includes(`nodejs = "${major}.*"`));
});

Deno.test("installed from a tarball", (t) =>
  checkInstalled(t, pack, async ({ cwd, node, inFolder, measures }) => {
    await measures("deno", [Deno.execPath(), "run", "-A", "npm:sgemm-ladder"]);

    await t.step("under Deno and Node, a kernel is judged and timed in the sandbox", () => {
      const grade = [
        "grade",
        "class",
        "--rung",
        "v1_coalesce",
        "--shape",
        "64",
        "--json",
        "--again",
      ];
      for (const command of [[Deno.execPath(), "run", "-A", "npm:sgemm-ladder"], node]) {
        const [mark] = JSON.parse(succeed([...command, ...grade], inFolder(fakeEnv())));
        assert.ok(mark.gflops > 0, JSON.stringify(mark));
      }
    });

    await t.step("bench shows the published run when there is no GPU", () => {
      const printed = succeed([...node, "bench"], inFolder({ SGEMM_LIBRARY: libraryPath() }));
      assert.match(printed, /recorded/i);
      assert.match(printed, /v9b_fp16x3/);
    });

    await t.step("the API's tests and the examples of its manual pass under Node", () => {
      const programs = [readFileSync(projectPath("tests/api/api_test.ts"), "utf8"), ...examples()];
      const env = { ...fakeEnv(), SGEMM_MODULE: "sgemm-ladder" };
      const [report] = programs.map((program, index) => {
        const file = join(cwd, `program${index}.mts`);
        writeFileSync(file, program);
        return succeed(["node", "--test-reporter=tap", file], inFolder(env));
      });
      assert.match(report, /^# pass [1-9]/m);
    });

    await t.step("CMake finds every file that the build lists", () => {
      succeed(["cmake", "-S", "node_modules/sgemm-ladder", "-B", "configured"], inFolder());
    });

    await t.step("verify runs a rung on the CPU", () => {
      const options = inFolder({ SGEMM_LIBRARY: libraryPath() });
      const { status, stdout, stderr } = run(
        [...node, "verify", "--kernels", "v2_smem"],
        options,
      );
      assert.equal(status, 0, stderr);
      assert.match(stderr, /CPU/);
      assert.match(stdout, /v2_smem +ok/);
    });
  }));
