import { statSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { MachineError } from "../lib/base/errors.ts";
import { invocation, oneOf, printable, someNames } from "../lib/base/names.ts";
import { OutputDirectory } from "../lib/base/output_directory.ts";
import { parseShape } from "../lib/base/shapes.ts";
import { createSandbox } from "../lib/emulate/sandbox.ts";
import { rungNames } from "../lib/native/rungs.ts";
import { groupBy } from "../lib/present/select.ts";
import { textTable } from "../lib/present/table.ts";
import { refusePublishedDir } from "../lib/results/mod.ts";
import { DEFAULT_SHAPE } from "../lib/workbench/attempt.ts";
import { FEEDBACK, GRADES } from "../lib/workbench/grade/class_directory.ts";
import { removeExtension } from "../lib/workbench/grade/file_names.ts";
import { grade, listDistinct } from "../lib/workbench/grade/grade.ts";
import type { Mark } from "../lib/workbench/grade/marks.ts";
import { Staging } from "../lib/workbench/grade/staging.ts";
import { findSubmissions } from "../lib/workbench/grade/submissions.ts";
import { BATCH_OPTIONS, batchOptions } from "./cli/batch.ts";
import { exitOnInterrupt, main } from "./cli/mod.ts";

function tally(marks: readonly Mark[]): string {
  const outcomeOf = ({ status, verdict, technique }: Mark) => [verdict ?? status, technique ?? ""];
  const rows = groupBy(marks, outcomeOf).sort((a, b) => b.length - a.length)
    .map((group) => [...outcomeOf(group[0]), String(group.length)]);
  return textTable(["Verdict", "Technique", "Students"], rows, 2);
}

const getDefaultOutput = (input: string) =>
  statSync(input).isDirectory() ? join(input, "grades") : `${removeExtension(input)}-grades`;

await main({
  name: "grade",
  summary:
    "Grade a class: the export of Canvas, Moodle, Gradescope or Blackboard, or a directory " +
    "with a file, a directory or an archive for each student. It may be zipped. You get " +
    "grades.csv, with the level reached, the technique and on a GPU the speed, and a page of " +
    "feedback for each student.",
  positionals: { usage: "DIR|ARCHIVE", min: 1, max: 1 },
  options: {
    rung: { value: "RUNG", help: "The rung that was set, such as v2_smem.", required: true },
    out: {
      value: "DIR",
      help: "Where to write. Default: DIR/grades, or NAME-grades beside NAME.zip.",
    },
    file: {
      value: "NAME",
      help: "The file to grade in each student's directory, if it has several.",
    },
    shape: { value: "MxNxK", help: "The problem to time. Default: 2048x2048x2048." },
    "no-sandbox": { help: "Compile and run the submissions with your own rights and environment." },
    ...BATCH_OPTIONS,
  },
  notes:
    `Each submission is compiled and run in a sandbox, with no network and none of your files or
variables. After Ctrl-C, or when late work arrives, run the same command again, and it does only
what is left.

  ${invocation("grade")} submissions --rung v2_smem

Exit codes: 0 graded, whatever the grades; 1 this machine failed; 2 bad input; 130 interrupted.`,
}, async ({ flags, positionals: [input] }) => {
  const rung = oneOf("rung", flags.rung, rungNames());
  const shape = flags.shape ? parseShape(flags.shape) : DEFAULT_SHAPE;
  process.once("SIGINT", () => console.error("\nInterrupted. The same command goes on from here."));
  exitOnInterrupt();
  using staging = new Staging();
  const { submissions, ignored } = await findSubmissions(
    input,
    { rung, file: flags.file },
    staging,
  );
  const options = batchOptions(flags, shape, listDistinct(submissions).length);
  const out = new OutputDirectory("grade", flags.out ?? getDefaultOutput(input));
  refusePublishedDir(out.path);
  options.sandbox = flags["no-sandbox"]
    ? undefined
    : createSandbox([input, out.path, staging.path]);
  await using _lock = await out.lock();

  const { marks, machineFailure } = await grade(
    { input, staging, submissions, rung },
    out,
    options,
  );
  options.progress.clear();
  if (ignored.length) {
    console.error(
      `warning: not graded, being no student's work: ${printable(someNames(ignored))}`,
    );
  }
  console.log(
    flags.json
      ? JSON.stringify(marks)
      : `${tally(marks)}\n\nWrote ${join(out.path, GRADES)} and ${join(out.path, FEEDBACK)}/`,
  );
  if (machineFailure) throw new MachineError(machineFailure);
});
