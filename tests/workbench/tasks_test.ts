// `try` and `explain` as commands without a GPU, and bad input to the workbench's tasks.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { projectPath } from "../../lib/base/paths.ts";
import { rungSource } from "../../lib/native/rungs.ts";
import { solution } from "../../lib/workbench/starters.ts";
import { edited } from "../fixtures/broken_kernels.ts";
import { denoRun, run, Sandbox } from "../fixtures/sandbox.ts";
import { example } from "../judge/subjects.ts";
import { fakeLibrary } from "../support/fake_library.ts";
import { task } from "./task.ts";

Deno.test("bad input gets one line and exit code 2, and overwrites nothing", () => {
  using box = new Sandbox();
  box.write("my.cu", solution("v1_coalesce"));
  box.write("empty.cu", "");
  box.write("huge.cu", edited(solution("v1_coalesce"), ["BM = 32", "BM = 64"]));
  const cases: [string[], RegExp][] = [
    [["try", "absent.cu"], /no such file/],
    [["try", "."], /folder/],
    [["try", "empty.cu"], /empty.cu has no __global__ function/],
    [["try", "huge.cu"], /kThreads from 1 to 1024, not 2048/],
    [["try", "my.cu", "--imitates", "v2_smen"], /did you mean v2_smem/],
    [["try", "my.cu", "--shape", "0"], /at least 1/],
    [["try", "my.cu", "--device", "7"], /no device 7/],
    [["try", "my.cu", "--starter", "v0_naive"], /my.cu exists/],
    [
      ["try", "my.cu", "--require", "best"],
      /unknown level "best"; choose from squares, whole-tiles/,
    ],
    [["try", "my.cu", "--call", "f(A, B, N)"], /does not use C/],
    [["explain", "v2_smen"], /did you mean v2_smem/],
    [["explain", "absent.cu"], /no such file/],
    [["explain", "v0_naive", "--gpu", "H10"], /did you mean H100/],
    [["explain", "v0_naive", "--shape", "99999"], /at most 16384/],
    [["tune", "my.cu"], /nothing to sweep.*\/\/ tune:/],
    [["tune", "my.cu", "--sweep", "BX=1"], /unknown parameter "BX"/],
    [["tune"], /name a rung/],
    [["tune", "v0_naive"], /no tile parameters/],
    [["tune", "v4_2dtile", "--sweep", "BX=1"], /unknown parameter "BX"/],
    [["tune", "v4_2dtile", "--sweep", "BM=$(id)"], /not of the form/],
    [["bench", "--tuned"], /nothing is tuned/],
  ];
  for (const [[name, ...args], pattern] of cases) {
    const { status, stderr } = task(box, "", name, ...args);
    assert.match(stderr, /^error: .*\n$/);
    assert.match(stderr, pattern);
    assert.equal(status, 2, stderr);
  }
  assert.equal(readFileSync(box.path("my.cu"), "utf8"), solution("v1_coalesce"));
});

Deno.test("explain names the line, draws a warp, and gives its counters as JSON", () => {
  using box = new Sandbox();
  box.write("my.cu", example("puzzle"));
  const { stdout } = task(box, "gpu:absent", "explain", "my.cu", "--gpu", "Tesla T4");
  assert.match(
    stdout,
    /for the T4[^]*One warp's load[^]*Mend first: .*16 sectors[^]*sum \+= [^]*v1_coalesce.ipynb/,
  );
  const { counters } = JSON.parse(
    task(box, "gpu:absent", "explain", "v0_naive", "--shape", "64x32x16", "--json").stdout,
  );
  // Each of 64 warps loads A and B 16 times. Its lanes walk down A, and share an element of B.
  assert.deepEqual([counters.globalLoadRequests, counters.globalLoadSectors], [
    64 * 16 * 2,
    64 * 16 * 33,
  ]);
  const beyond = task(box, "gpu:absent", "explain", "v8_wgmma");
  assert.deepEqual([beyond.status, /cannot count v8_wgmma/.test(beyond.stderr)], [3, true]);
});

Deno.test("without a GPU, try says so, shows printf, and reports no speed", () => {
  using box = new Sandbox();
  box.write("tile.cuh", "constexpr int kAnswer = 42;");
  const talk = 'if (g.m == 1) printf("answer %d\\n", kAnswer);\n  storeC(';
  box.write("my.cu", `#include "tile.cuh"\n${edited(solution("v1_coalesce"), ["storeC(", talk])}`);
  const { status, stdout } = task(box, "gpu:absent", "try", "my.cu", "--out", "out");
  assert.equal(status, 0, stdout);
  assert.match(stdout, /answer 42\nCorrect[^]*CPU emulator/);
  assert.doesNotMatch(stdout.split("RECORDED")[0], /GFLOP/);
  assert.ok(!existsSync(box.path("out", "try.csv")));
});

Deno.test("without a GPU, a copied rung is checked, and one that needs a GPU is not called correct", () => {
  using box = new Sandbox();
  box.write("plain.cu", rungSource("v5_vectorize"));
  assert.equal(task(box, "gpu:absent", "try", "plain.cu", "--out", "out").status, 0);
  box.write(
    "ptx.cu",
    edited(solution("v1_coalesce"), ["storeC(", 'asm volatile("pmevent 1;");\nstoreC(']),
  );
  const { status, stdout } = task(box, "gpu:absent", "try", "ptx.cu");
  assert.match(stdout, /not checked[^]*pmevent \(line \d+\)/);
  assert.equal(status, 3);
});

Deno.test("a copy of an engine header beside a copied rung is the one that is compiled", () => {
  using box = new Sandbox();
  box.write("my.cu", rungSource("v6b_ptx"));
  box.write("engine/tiles/ffma.cuh", "#error my own tile");
  const { status, stdout } = task(box, "gpu:absent", "try", "my.cu");
  assert.match(stdout, /my own tile[^]*does not compile/);
  assert.equal(status, 1);
});

Deno.test("overwriting the library under a live process does not crash it", () => {
  using box = new Sandbox();
  const library = box.path("libsgemm.so");
  copyFileSync(fakeLibrary(), library);
  const script = box.write(
    "notebook.ts",
    `import { listKernels } from ${JSON.stringify(projectPath("lib", "mod.ts"))};
     const before = listKernels().length;
     Deno.writeTextFileSync(${JSON.stringify(library)}, "half a library");
     console.log(before > 0 && listKernels().length === before);`,
  );
  assert.equal(run(denoRun(script), { env: { SGEMM_LIBRARY: library } }).stdout, "true\n");
});
