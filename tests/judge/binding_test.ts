// An ordinary file is judged with no edit and no flag, and is never blamed for a guessed call.
import assert from "node:assert/strict";
import { attemptKernel } from "../../lib/workbench/attempt.ts";
import { blocksText } from "../../lib/workbench/blocks.ts";
import { describeAttempt } from "../../lib/workbench/report.ts";
import {
  defineKernel,
  defineLauncher,
  KERNELS_ALONE,
  LAUNCHERS,
  LAUNCHES_IN_MAIN,
} from "./conventions.ts";
import { correct } from "./correct.ts";

const OPTIONS = { cpu: true, shape: 128 };
const formatReport = (attempt) => blocksText(describeAttempt(attempt));

const FILES = {
  "launchers": [LAUNCHERS, "wrong"],
  "launches in main": [LAUNCHES_IN_MAIN, "wrong"],
  "kernels with no launch": [KERNELS_ALONE, "unchecked"],
};

for (const [title, [{ source, expected }, fileStatus]] of Object.entries(FILES)) {
  Deno.test(`binding: ${title}`, async (t) => {
    const attempt = await attemptKernel(source, OPTIONS);
    const { kernels = [] } = attempt;
    assert.deepEqual(
      kernels.map(({ kernel }) => kernel).sort(),
      Object.keys(expected).sort(),
      formatReport(attempt),
    );
    assert.equal(attempt.status, fileStatus);
    for (const each of kernels) {
      await t.step(each.kernel, () => {
        const [status, evidence] = expected[each.kernel];
        const report = formatReport({ ...each, diagnostics: [] });
        assert.equal(each.status, status, report);
        if (evidence instanceof RegExp) assert.match(report, evidence);
        else assert.ok(report.includes(`\n// call: ${evidence}\n`), report);
      });
    }
  });
}

Deno.test("a printed call can be given back, and then a failure is the kernel's", async () => {
  const source = defineKernel("product", { b: "col * k + i" }, { store: "+=" }) +
    defineLauncher("solve", "product");
  const { notes } = await attemptKernel(source, OPTIONS);
  const [meant, mistaken] = notes.join("\n").match(/^\/\/ call: .*/gm);
  assert.equal(
    meant,
    "// call: cudaMemset(C, 0, sizeof *C * M * N); solve(A, column_major(B), C, M, N, K)",
  );
  await correct(`${meant}\n${source}`, OPTIONS);
  assert.equal((await attemptKernel(`${mistaken}\n${source}`, OPTIONS)).status, "wrong");
});

Deno.test("a kernel that nothing launches does not decide the verdict on a file", async () => {
  const source = defineKernel("draft", { a: "row" }) + defineKernel("product") +
    defineLauncher("solve", "product");
  const { kernel, kernels } = await correct(source, OPTIONS);
  assert.deepEqual([kernel, kernels.map(({ status }) => status)], ["solve", [
    "unchecked",
    "correct",
  ]]);
});

Deno.test("a kernel that is right on squares only passes when that level is required", async () => {
  const { level, shape, report } = await correct(LAUNCHERS.source, {
    ...{ cpu: true, shape: "128x256x64" },
    ...{ kernel: "exchangedGrid", require: "squares" },
  });
  assert.deepEqual([level, shape], ["squares", { m: 256, n: 256, k: 256 }]);
  assert.match(report, /^Correct on squares only/);
  await assert.rejects(
    attemptKernel(LAUNCHERS.source, { cpu: true, kernel: "exchangeGrid" }),
    /exchangedGrid/,
  );
});

Deno.test("a missing brace is an error on the file's last line", async () => {
  const source = defineKernel("product").replace(/}\n$/, "");
  const { status, diagnostics: [{ line, message }] } = await attemptKernel(source, OPTIONS);
  assert.deepEqual([status, line], ["compile-error", source.trimEnd().split("\n").length]);
  assert.match(message, /expected a "}"/);
});
