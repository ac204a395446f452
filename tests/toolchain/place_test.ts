// Where scripts/run puts the toolchain, and the paths that the build takes or refuses.
import assert from "node:assert/strict";
import { appendFileSync, cpSync, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { projectPath } from "../../lib/base/paths.ts";
import { FakeMachine } from "../fixtures/fake_machine.ts";
import { run, Sandbox } from "../fixtures/sandbox.ts";

const prefixOf = (box: FakeMachine) => box.variable("CONDA_PREFIX").stdout;
const homeOf = (box: FakeMachine) => prefixOf(box).replace("/.pixi/envs/default", "");

Deno.test("an ordinary path keeps the toolchain in the checkout", () => {
  using box = new FakeMachine();
  box.clone("josé@lab/sgemm-ladder_0.1+");
  assert.equal(homeOf(box), box.root);
  assert.ok(!existsSync(box.path("home")));
});

Deno.test("checkouts at any other path share one in the cache, until pixi.toml differs", () => {
  using box = new FakeMachine();
  box.clone("My Projets é/sgemm ladder");
  const home = homeOf(box);
  assert.ok(home.startsWith(box.path("home/.cache/sgemm-ladder/toolchain-")), home);
  for (const name of ["a,b", "it's", "a(1)", "$HOME", "a&b", "a:b", "a*", "long".repeat(50)]) {
    box.clone(name);
    const stdout = `${home}/.pixi/envs/default`;
    assert.deepEqual(box.variable("CONDA_PREFIX"), { status: 0, stdout, stderr: "" }, name);
  }
  appendFileSync(join(box.root, "pixi.toml"), "# edited\n");
  assert.match(box.start("bench").stderr, /Installing the toolchain/);
});

Deno.test("a home with a space sends it to /var/tmp, and SGEMM_CACHE anywhere that works", () => {
  using box = new FakeMachine();
  // A manifest of its own keeps the fakes out of a real toolchain.
  appendFileSync(join(box.clone("my home/clone"), "pixi.toml"), `# ${box.dir}\n`);
  box.env.HOME = box.path("my home");
  const home = homeOf(box);
  assert.match(home, new RegExp(`^/var/tmp/sgemm-ladder-${process.geteuid()}/toolchain-\\w+$`));
  rmSync(home, { recursive: true });

  box.env.SGEMM_CACHE = "chosen";
  assert.ok(homeOf(box).startsWith(box.path("chosen/toolchain-")));
  box.env.SGEMM_CACHE = box.path("my cache");
  const { status, stderr } = box.start("bench");
  assert.equal(status, 2);
  assert.match(stderr, /^error: the toolchain cannot work in .*my cache: set SGEMM_CACHE to .*\n$/);
});

for (const [done, transfer] of Object.entries({ moved: renameSync, copied: cpSync })) {
  Deno.test(`a ${done} checkout gets a new toolchain and a new CMake cache`, () => {
    using box = new FakeMachine();
    box.write(
      "clone/build/CMakeCache.txt",
      `CMAKE_CUDA_COMPILER:STRING=${prefixOf(box)}/bin/nvcc\n` +
        `CMAKE_HOME_DIRECTORY:INTERNAL=${box.root}\n`,
    );
    transfer(box.root, box.root = box.path("elsewhere"), { recursive: true });
    assert.match(box.start("bench").stderr, /another place.*\nInstalling the .*\n.*built again\n$/);
    assert.ok(!existsSync(box.path("elsewhere/build/CMakeCache.txt")));
    assert.equal(box.start("bench").stderr, "");
  });
}

Deno.test("CMake names a character that it cannot build under", () => {
  using box = new Sandbox();
  const check = (name: string) => {
    const script = box.write(`${name}/check.cmake`, `include("\${PATHS}")`);
    const paths = `-DPATHS=${projectPath("cmake/Paths.cmake")}`;
    return run(["cmake", paths, "-P", script], { cwd: box.path(name) });
  };
  assert.equal(check("Bob's é, (new) & 100%").status, 0);
  for (const character of "#$:[") {
    const { status, stderr } = check(`a${character}b`);
    assert.deepEqual([status, stderr.includes(`The path has a ${character},`)], [1, true], stderr);
  }
});
