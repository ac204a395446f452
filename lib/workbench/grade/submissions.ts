// Turns a class, as a directory or an archive, into one submission for each student.
import { constants, copyFileSync, existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InvalidArgumentError } from "../../base/errors.ts";
import { isInside } from "../../base/files.ts";
import { someNames } from "../../base/names.ts";
import type { Item } from "../batch/batch.ts";
import { type Entry, stemOf, whatItHolds } from "../batch/folder.ts";
import type { Unjudged } from "../batch/verdict.ts";
import { chooseAnswer, type Expected, isNamed } from "./answer.ts";
import { throwIfMachineFailure } from "./archive.ts";
import { type ClassDirectory, findClassDirectory } from "./class_directory.ts";
import { isArchive, isCode } from "./file_names.ts";
import { restoreNames } from "./original_names.ts";
import type { Upload } from "./platforms.ts";
import { readRoster, type Student } from "./roster.ts";
import type { Staging } from "./staging.ts";
import { listFiles, type Listing, mergeListings, stageEntry } from "./student_files.ts";

/**
 * Its `name` is the path of its file from the input, or that of the student's directory if there is
 * no file to judge. The members of a group have the same.
 */
export type Submission = Item & {
  student: string;
  /** The student's entries in the class's directory, without ".cu". */
  entryNames: string[];
  /** Sentences on what was not judged. */
  notes: string[];
};

const MAX_NOTE_COUNT = 3;

type Selection = Item & { notes: string[] };

interface Context {
  directory: ClassDirectory;
  handouts: Entry[];
  expected: Expected;
  staging: Staging;
}

/**
 * Whether a link would show a student a file that is not theirs. One that the teacher may have made,
 * from the class's directory to a student's work elsewhere, does not.
 */
function isForeignLink({ path, isLink, isFolder }: Entry, directory: string): boolean {
  if (!isLink || !existsSync(path)) return false;
  if (isInside(path, directory) || isInside(directory, path)) return true;
  const target = realpathSync(path);
  return !isFolder && !isCode(target) && !isArchive(target) && !target.endsWith(".ipynb");
}

function refuseLink(name: string): Selection {
  const reason = `${name} is a link to a file that is not this student's.`;
  return { name, refusal: { status: "unusable", reason }, notes: [] };
}

/** Only work that has to be renamed or unpacked is copied, to `stagedPath`. */
async function collectFiles(
  uploads: Upload[],
  { expected, staging }: Context,
): Promise<Listing & { stagedPath?: string; replacements?: string[] }> {
  const listing = mergeListings(uploads.map(({ entry }) => listFiles(entry!)));
  const isRenamed = uploads.some(({ originalName }) => originalName);
  if (!isRenamed && !listing.files.some(({ name }) => isArchive(name))) return listing;
  const [stagedPath, quota] = [staging.createDirectory(), staging.createStudentQuota()];
  const restored = await restoreNames(uploads, expected.file);
  const replacements = [...new Set(uploads).difference(new Set(restored.values()))]
    .map(({ entry }) => `${entry!.name} was replaced by a later upload.`);
  const listings = [];
  for (const [name, { entry }] of restored) {
    listings.push(await stageEntry(entry!, join(stagedPath, name), quota));
  }
  return { ...mergeListings(listings), stagedPath, replacements };
}

/** Beside the answer and at the top of the copy, unless the student has a file of that name. */
function stageHandouts(handouts: Entry[], directories: string[], { files }: Listing): void {
  const ownNames = new Set(files.map(({ path }) => basename(path)));
  for (const { name, path } of handouts.filter(({ name }) => !ownNames.has(name))) {
    for (const directory of new Set(directories)) {
      try {
        copyFileSync(path, join(directory, name), constants.COPYFILE_EXCL);
      } catch (error) {
        throwIfMachineFailure(error); // Otherwise the compiler reports the missing header.
      }
    }
  }
}

/** A file's name within the student's own directory or archive. */
const shortenName = ({ name }: { name: string }) => name.slice(name.indexOf("/") + 1);

function explainAbsence({ files, problems }: Listing, expectedName?: string): Unjudged {
  if (problems.length > 0) {
    return { status: "unusable", reason: problems.slice(0, MAX_NOTE_COUNT).join(" ") };
  }
  const contents = files.length ? `it holds ${someNames(files.map(shortenName))}` : "it is empty";
  const reason = `The submission has no ${expectedName ?? "file with a CUDA kernel"}; ${contents}.`;
  return { status: "missing", reason };
}

async function selectFile(
  student: string,
  attempt: Upload[],
  context: Context,
): Promise<Selection> {
  const { directory: { path: classPath, prefix }, handouts, expected } = context;
  const uploads = attempt.filter(({ entry }) => entry);
  const entries = uploads.map(({ entry }) => entry!);
  const link = entries.find((entry) => isForeignLink(entry, classPath));
  if (link) return refuseLink(prefix + link.name);

  const { stagedPath, replacements = [], ...listing } = await collectFiles(uploads, context);
  // A loose file is named after its student, so --file need not match it.
  const isLoose = entries.every(({ name, isFolder }) => !isFolder && !isArchive(name));
  const isFileOptional = isLoose &&
    !listing.files.some((each) => isNamed(each, expected.file ?? ""));
  const file = isFileOptional ? undefined : expected.file;
  const answer = await chooseAnswer(listing.files, { ...expected, file });
  if (!answer || !answer.hasKernel && listing.problems.length > 0) {
    const [first] = entries;
    const name = prefix + (first && !first.isFolder ? first.name : `${first?.name ?? student}/`);
    return { name, refusal: explainAbsence(listing, file), notes: [] };
  }

  const { path } = answer.file, name = prefix + answer.file.name;
  const ownPaths = stagedPath ? [stagedPath] : entries.map((entry) => resolve(entry.path));
  if (existsSync(path) && !ownPaths.some((each) => isInside(path, each))) return refuseLink(name);
  if (stagedPath) stageHandouts(handouts, [stagedPath, dirname(path)], listing);
  const notes = [...listing.problems, ...replacements].slice(0, MAX_NOTE_COUNT);
  if (answer.alternatives.length > 0) {
    const others = someNames(answer.alternatives.map(shortenName));
    notes.unshift(`Judged ${shortenName(answer.file)}. Not judged: ${others}.`);
  }
  const handoutPaths = stagedPath ? [] : handouts.map((entry) => resolve(entry.path));
  return { name, path, submissionPaths: [...ownPaths, ...handoutPaths], notes };
}

/** From the latest attempt that has anything to judge. */
async function findSubmission({ name, attempts }: Student, context: Context): Promise<Submission> {
  const entryNames = attempts.flat().flatMap(({ entry }) => entry ? stemOf(entry.name) : []);
  let latest: Selection | undefined;
  for (const [index, attempt] of attempts.entries()) {
    const selection = await selectFile(name, attempt, context);
    latest ??= selection;
    if ("refusal" in selection && selection.refusal.status === "missing") continue;
    if (attempts.length > 1) {
      const reason = index > 0 ? ", the last with a kernel" : "";
      selection.notes.push(
        `This is attempt ${attempts.length - index} of ${attempts.length}${reason}.`,
      );
    }
    return { ...selection, student: name, entryNames };
  }
  return { ...latest!, student: name, entryNames };
}

/**
 * `ignored` names the files that are neither a student's nor handouts. The paths of the submissions
 * last as long as `staging`.
 */
export async function findSubmissions(
  input: string,
  expected: Expected,
  staging: Staging,
): Promise<{ submissions: Submission[]; ignored: string[] }> {
  const directory = await findClassDirectory(input, staging);
  const { students, handouts, ignored } = await readRoster(directory);
  if (students.length === 0) {
    throw new InvalidArgumentError(`${input} has no submission; ${whatItHolds(directory.entries)}`);
  }
  const submissions = [];
  for (const student of students) {
    submissions.push(await findSubmission(student, { directory, handouts, expected, staging }));
  }
  return { submissions, ignored: ignored.map(({ name }) => name) };
}
