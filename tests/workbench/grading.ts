/** Runs `grade` on the class in a Sandbox, and reads what it wrote. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { denoRun, type Finished, run, type Sandbox } from "../fixtures/sandbox.ts";

export const makeGradeCommand = (...flags: string[]): string[] =>
  denoRun("scripts/grade.ts", "class", "--rung", "v2_smem", "--cpu", "--shape", "128", ...flags);

export function runGrade(box: Sandbox, ...flags: string[]): Finished {
  const finished = run(makeGradeCommand(...flags), { cwd: box.dir });
  assert.equal(finished.status, 0, finished.stderr);
  return finished;
}

export function readGrades(box: Sandbox, out = "class/grades"): Record<string, string>[] {
  const text = readFileSync(box.path(out, "grades.csv"), "utf8").trimEnd();
  return Papa.parse<Record<string, string>>(text, { header: true }).data;
}

export const readStatuses = (box: Sandbox, out?: string): string[] =>
  readGrades(box, out).map(({ status }) => status);
