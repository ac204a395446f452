/** `grade` on a made-up class whose grades are known, for `deno task bench:judge grading`. */
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { SgemmError } from "../../lib/base/errors.ts";
import { writeAtomic } from "../../lib/base/files.ts";
import { moduleCommand } from "../../lib/base/paths.ts";
import { scratchDir } from "../../lib/base/scratch.ts";
import { markdownTable } from "../../lib/present/table.ts";
import type { Mark } from "../../lib/workbench/grade/marks.ts";
import { solution, starter } from "../../lib/workbench/starters.ts";
import type { Measured } from "./bench.ts";
import { example, ladderStep } from "./subjects.ts";

const RUNG = "v2_smem";
const HEADERS = ["iostream", "vector", "chrono", "random"].map((h) => `#include <${h}>\n`).join("");

/** `statement` runs on the host, before the launch. */
export const doing = (statement: string): string =>
  `#include <cstdio>\n#include <cstdlib>\n` +
  ladderStep("3_shared").replace("  const dim3 grid", `  ${statement}\n$&`);

export const HANGS = "for (volatile int spin = 0;;) spin = 1;";
export const FLOODS = 'for (;;) puts("<script>alert(1)</script>");';
export const HOGS =
  "for (;;) for (volatile char *p = (char*)malloc(1 << 26), *end = p + (1 << 26);" +
  " p < end; p += 4096) *p = 1;";

/** How many students hand in each text, and its status and technique. */
const kinds = (): [count: number, text: string, grade: string][] => [
  [25, solution(RUNG), "correct yes"],
  [25, HEADERS + example("whole_program"), "correct yes"],
  [10, ladderStep("3_shared"), "correct yes"],
  [5, ladderStep("5_registers"), "correct yes"],
  [10, HEADERS + ladderStep("2_coalesced"), "correct no"],
  [10, ladderStep("4_one_barrier"), "wrong"],
  [5, starter(RUNG), "wrong"],
  [5, ladderStep("3_shared").replace("sum = 0;", "sum = 0"), "compile-error"],
  [2, doing(HANGS), "wrong"],
  [1, doing(FLOODS), "wrong"],
  [1, doing("abort();"), "wrong"],
  [1, doing(HOGS), "memory-limit"],
];

async function timedRun(dir: string): Promise<{ seconds: number; marks: Mark[] }> {
  const [program, ...args] = [...moduleCommand("scripts/grade.ts"), dir, "--rung", RUNG];
  const start = performance.now();
  const { success, stdout } = await new Deno.Command(program, {
    args: [...args, "--cpu", "--json"],
    stderr: "inherit",
  }).output();
  if (!success) throw new SgemmError("grade failed");
  return { seconds: (performance.now() - start) / 1000, marks: await new Response(stdout).json() };
}

export async function measureGrading(): Promise<Measured> {
  using scratch = scratchDir();
  const students = kinds().flatMap(([count, text, grade]) =>
    Array.from({ length: count }, () => ({ text, grade }))
  );
  for (const [i, { text }] of students.entries()) {
    writeAtomic(join(scratch.path, `student ${i}`, "answer.cu"), `${text}// student ${i}\n`);
  }
  const first = await timedRun(scratch.path);
  const second = await timedRun(scratch.path);
  const problems = students.flatMap(({ grade }, i) => {
    const { student, status, technique = "", detail } = first.marks[i];
    const given = `${status} ${technique}`.trim();
    return given === grade ? [] : `${student} is "${given}" and should be "${grade}": ${detail}`;
  });
  return {
    page: "grade.md",
    block: "grading",
    markdown: markdownTable(
      ["Submissions", "Cores", "Seconds", "Seconds to run again", "Wrong grades"],
      [[
        students.length,
        availableParallelism(),
        first.seconds.toFixed(0),
        second.seconds.toFixed(1),
        problems.length,
      ].map(String)],
      0,
    ),
    problems,
  };
}
