// The bench:programs task, with a shell script in place of Python, and what is published of it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { PUBLISHED_DIR } from "../../lib/base/paths.ts";
import { speeds } from "../../lib/present/report/dropin.ts";
import { formatPrograms, parsePrograms, readPrograms } from "../../lib/results/programs.ts";
import { gather } from "../../lib/site/publish.ts";
import { denoRun, run } from "../fixtures/sandbox.ts";
import { fakeLibrary } from "../support/fake_library.ts";
import { CLEAN, fake, installed } from "./support.ts";

// The folder "busy" can be made only while no other program is taking its steps.
const PYTHON = `
for log; do :; done
ms=12 loss=2.5 error=1e-6
case "$*" in *--tf32*) ms=2 loss=2.51 error=3e-4 ;; *decode.py*) echo "no module" >&2; exit 1 ;; esac
case $LD_PRELOAD in *dropin*) ms=4 loss=$LOSS; "$CALLS" sgemm >/dev/null 2>&1 ;; esac
echo "Framework 1.0"
exec >"$log"
mkdir busy && sleep 0.05 && rmdir busy || exit 9
echo "error against FP64 $error"
for step in 1 2 3; do echo "step $step took 999 ms, loss 9"; done
for step in 4 5 6 7 8 9 10; do echo "step $step took $ms ms, loss 9"; done
echo "step 11 took $ms ms, loss $loss"`;

function bench(box, loss, ...args) {
  const library = box.write("lib/libsgemm.so", readFileSync(fakeLibrary()));
  const python = box.program("python", PYTHON);
  const command = denoRun(
    "scripts/bench_programs.ts",
    "--python",
    python,
    "--out",
    "out",
    "--jobs",
    "4",
    ...args,
  );
  const env = { ...CLEAN, SGEMM_LIBRARY: library, LOSS: loss, CALLS: fake("13", "linked") };
  return run(command, { cwd: box.dir, env });
}

Deno.test("programs are timed one at a time in each mode, and can be published", () => {
  using box = installed();
  const { status, stdout, stderr } = bench(
    box,
    "2.50001",
    "mlp",
    "tiny",
    "--rounds",
    "2",
    "--report",
  );
  assert.equal(status, 0, stderr);
  assert.match(stdout, /^PyTorch, MLP, training +12.00 +3.00× +0% +6.00×$/m);
  assert.match(stdout, /^PyTorch, MLP, training +1.0e-6 +1.0e-6 +3.0e-4 +4.0e-6 +4.0e-3$/m);
  assert.match(stderr, /The drop-in took 0 of 1 calls/);

  const rows = readPrograms(box.path("out"));
  assert.deepEqual(rows.map(({ program, mode, steps }) => `${program} ${mode} ${steps}`), [
    ...[
      "mlp plain 16",
      "mlp accelerated 16",
      "mlp tf32 16",
      "tiny plain 16",
      "tiny accelerated 16",
    ],
  ]);
  assert.deepEqual(
    parsePrograms(formatPrograms(rows).replaceAll(",", ";").replace(/(?<=;\d+)\.(?=\d+;)/g, ","))
      .map(({ loss }) => loss),
    rows.map(({ loss }) => loss),
  );
  const { programs } = gather([PUBLISHED_DIR, box.path("out")]);
  assert.match(
    speeds(programs),
    /^\| PyTorch, a tiny MLP, training \| 12.00 \| 3.00× \| 0% \| – \|$/m,
  );
});

Deno.test("a changed loss gets no time and is not published, and a failed program is named", () => {
  using box = installed();
  const { status, stdout, stderr } = bench(box, "2.501", "mlp", "decode");
  assert.equal(status, 1);
  assert.doesNotMatch(stdout, /×/);
  assert.match(stderr, /^decode, plain: FAILED: it ended with status 1\nno module$/m);
  assert.match(stderr, /^error: mlp: the loss is 2.501 with the drop-in and 2.5 without$/m);
  assert.throws(() => gather([PUBLISHED_DIR, box.path("out")]), /mlp: the loss/);
});
