// Runs `try` on a learner's files.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { denoRun, run, Sandbox } from "../fixtures/sandbox.ts";

export const readFixture = (name: string): string =>
  readFileSync(new URL(`kernels/${name}`, import.meta.url), "utf8");

/** The JSON output and exit code of `try` on `source`. `headers` are written beside it, by path. */
export function trySource(source: string, headers: Record<string, string> = {}) {
  using box = new Sandbox();
  for (const [path, text] of Object.entries(headers)) box.write(`my kernels/${path}`, text);
  const file = box.write("my kernels/my.cu", source);
  const command = denoRun("scripts/try.ts", file, "--json", "--shape", "1024", "--out", "out");
  const { status, stdout, stderr } = run(command, { cwd: box.dir });
  assert.ok(stdout, stderr);
  return { ...JSON.parse(stdout), exitCode: status };
}

export function assertCorrect(attempt: Record<string, unknown>): void {
  const { status, diagnostics, failure, exitCode } = attempt;
  assert.deepEqual([status, diagnostics, failure, exitCode], ["correct", [], undefined, 0]);
}
