import assert from "node:assert/strict";
import { notebookOf } from "../../tests/fixtures/notebook.ts";
import { denoRun, run, Sandbox } from "../../tests/fixtures/sandbox.ts";
import { tidy } from "../site/jupyter/execute.ts";

Deno.test("a build shows how far it is in one line, which then goes", () => {
  using box = new Sandbox();
  box.write("build/build.log", "[9/9] An earlier build\n");
  box.program(
    "cmake",
    `[ "$1" = --build ] || exit 0
    echo "[1/4] Ninja"; until [ -f "${box.path("25")}" ]; do sleep 0.05; done
    echo "[ 75%] Make"; until [ -f "${box.path("75")}" ]; do sleep 0.05; done
    touch "$2/libsgemm.so"`,
  );
  box.write("sources/kernels/v0.cu", "");
  const tree = { root: box.path("sources"), dir: box.path("build") };
  const script = box.write(
    "cell.js",
    `import { buildReporting } from "${import.meta.resolve("../native/build.ts")}";
     import { withProgress } from "${import.meta.resolve("./progress.ts")}";
     Deno.jupyter = { display({ "text/plain": line }, { display_id, update }) {
       console.log(JSON.stringify({ line, display_id, update }));
       Deno.writeTextFileSync("${box.dir}/" + /\\d+(?=%)/.exec(line), "");
     } };
     const late = await withProgress(async (report) => report);
     late("Too late");
     await withProgress((report) =>
       buildReporting((done, total) => report("Building", done, total), ${JSON.stringify(tree)}));`,
  );
  const env = { PATH: `${box.path("bin")}:/usr/bin:/bin` };
  const { stdout, stderr } = run(denoRun(script), { env });
  assert.equal(stderr, "");
  const sent = stdout.trim().split("\n").map((line) => JSON.parse(line));
  const shares = sent.map(({ line }) => /^Building [█░]+ (\d+)%, \d+ s$/.exec(line)?.[1] ?? line);
  assert.deepEqual([...new Set(shares)], ["0", "25", "75", ""]);
  assert.equal(new Set(sent.map(({ display_id }) => display_id)).size, 1);
  assert.deepEqual(sent.map(({ update }) => update), sent.map((_, i) => i > 0));
});

Deno.test("an executed notebook does not keep the emptied line", () => {
  const shown = (text: string | string[]) => ({
    output_type: "display_data",
    data: { "text/plain": text },
  });
  const { cells } = tidy(notebookOf({ outputs: [shown(""), shown([]), shown("kept")] }));
  assert.deepEqual(cells[0].outputs, [shown("kept")]);
});
