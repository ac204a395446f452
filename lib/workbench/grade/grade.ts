// The submissions of a class become grades.csv and a page of feedback for each student.
import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { InvalidArgumentError } from "../../base/errors.ts";
import { printable } from "../../base/names.ts";
import type { Files, OutputDirectory } from "../../base/output_directory.ts";
import { type BatchOptions, describeMachineFailures, type Done, judgeAll } from "../batch/batch.ts";
import { fileNamesFor } from "../batch/folder.ts";
import { type Judged, verdictDetail } from "../batch/verdict.ts";
import { FEEDBACK, GRADES } from "./class_directory.ts";
import { feedbackPage } from "./feedback.ts";
import { gradesCsv, type Mark, markOf } from "./marks.ts";
import type { Staging } from "./staging.ts";
import type { Submission } from "./submissions.ts";

export interface Assignment {
  /** The directory or archive that holds the submissions. */
  input: string;
  staging: Staging;
  submissions: readonly Submission[];
  rung: string;
}

const listPagePaths = (students: string[]) =>
  fileNamesFor(students).map((name) => join(FEEDBACK, `${name}.html`));

/** The members of a group share one submission, which is judged once. */
export const listDistinct = (
  submissions: readonly Submission[],
): Submission[] => [...new Map(submissions.map((each) => [each.name, each])).values()];

function addNotes(judged: Judged, notes: string[]): Judged {
  return "reason" in judged
    ? { ...judged, reason: [judged.reason, ...notes].join(" ") }
    : { ...judged, notes: [...notes, ...judged.notes] };
}

/**
 * Refuses an output directory that holds the grades of another class. A class keeps its identity
 * when its directory is renamed with all of its students, or stays with at least half of them.
 */
function claimOutput(out: OutputDirectory, { input, submissions }: Assignment): void {
  // Earlier releases named a row after each entry of an export, and not after its student.
  const pagePaths = [
    ...listPagePaths(submissions.map(({ student }) => student)),
    ...listPagePaths(submissions.flatMap(({ entryNames }) => entryNames)),
  ];
  const outPath = realpathSync(out.path);
  const classPath = relative(outPath, realpathSync(input));
  const earlierPath = out.readState<string>("class") ?? classPath;
  const earlierPages = [...out.readManifest().keys()].filter((path) => path !== GRADES);
  const missingCount = earlierPages.filter((path) => !pagePaths.includes(path)).length;
  const isSameClass = earlierPath === classPath
    ? 2 * missingCount <= earlierPages.length
    : missingCount === 0 && !existsSync(resolve(outPath, earlierPath));
  if (!isSameClass && earlierPages.length > 0 && existsSync(join(out.path, GRADES))) {
    throw new InvalidArgumentError(
      `${out.path} holds the grades of another class, from ${resolve(outPath, earlierPath)}; ` +
        `choose another --out, or delete ${out.path} to start again`,
    );
  }
  out.writeState("class", classPath);
}

/**
 * The files are rewritten after each new verdict. After an interrupt or a failure of the machine, a
 * row has its earlier verdict if its file is unchanged, and is otherwise "pending".
 */
export async function grade(
  assignment: Assignment,
  out: OutputDirectory,
  options: BatchOptions,
): Promise<{ marks: Mark[]; machineFailure?: string }> {
  const { submissions, rung, staging } = assignment;
  const pagePaths = listPagePaths(submissions.map(({ student }) => student));
  claimOutput(out, assignment);
  const marks = submissions.map(({ student, name }): Mark => (
    { student: student.normalize(), file: name, status: "pending" }
  ));
  const pages: Files = new Map();

  function recordVerdict(done: Done): void {
    for (const [index, { name, notes }] of submissions.entries()) {
      if (name !== done.name) continue;
      const [{ student, file, status }, feedback] = [marks[index], pagePaths[index]];
      if (done.judged.status !== "pending") {
        const mark = markOf(done.judged);
        const detail = printable([mark.detail, ...notes].join(" ").trim());
        marks[index] = { student, file, ...mark, detail, feedback };
        const annotated = { ...done, judged: addNotes(done.judged, notes) };
        pages.set(feedback, feedbackPage(annotated, marks[index], rung));
      } else if (status === "pending") marks[index].detail = verdictDetail(done.judged);
    }
  }

  const hideStagedPaths = (judged: Judged) => JSON.parse(staging.hidePaths(JSON.stringify(judged)));
  const results = await judgeAll(listDistinct(submissions), out, {
    ...options,
    attempt: { ...options.attempt, imitates: rung, beside: [rung] },
    onSuperseded: recordVerdict,
    onDone(done) {
      recordVerdict(done);
      options.onDone?.(done);
    },
    onProgress: () => out.writeFiles(new Map([[GRADES, gradesCsv(marks)], ...pages])),
  }, hideStagedPaths);
  return { marks, machineFailure: describeMachineFailures(results) };
}
