// Chooses which of a student's files to judge.
import { basename, dirname, resolve } from "node:path";
import { isKernel, sortNaturally } from "../batch/folder.ts";
import {
  isArchive,
  isCode,
  isDraftPath,
  isHeader,
  isSource,
  removeExtension,
} from "./file_names.ts";
import { type SourceSummary, summarizeSource } from "../batch/source_summary.ts";
import type { StudentFile } from "./student_files.ts";

export interface Expected {
  rung: string;
  /** The name of the file to grade in a student's directory. */
  file?: string;
}

export interface Answer {
  file: StudentFile;
  /** False if it was chosen by its name alone, for want of a file with a kernel. */
  hasKernel: boolean;
  /** The files with a kernel of their own that are neither a part nor a copy of `file`. */
  alternatives: StudentFile[];
}

type Candidate = StudentFile & SourceSummary;
type Preference<T> = (item: T) => boolean;

/** For one student, since no time limit applies to the choice. */
const [MAX_PARSED_FILE_COUNT, MAX_PARSED_LENGTH] = [200, 2 ** 21];
/** Build output and other people's code. */
const SECONDARY_DIRECTORY =
  /^(?:(?:cmake-)?build(?:[-_].*)?|out|bin|obj|debug|release|x64|_?deps|(?:third|3rd)[-_]?party|extern(?:al)?|vendor|cutlass|cuda-samples)$/i;

/** Each preference narrows the choice, unless it would leave nothing. */
function narrowChoice<T>(items: T[], preferences: Preference<T>[]): T[] {
  return preferences.reduce((left, isPreferred) => {
    const preferred = left.filter(isPreferred);
    return preferred.length > 0 ? preferred : left;
  }, items);
}

const foldCase = (name: string) => name.normalize().toLowerCase();

/** Whatever its extension. A staged file has its original name in its path. */
export const isNamed = ({ path }: StudentFile, name: string): boolean =>
  foldCase(removeExtension(basename(path))) === foldCase(removeExtension(basename(name)));

/** Without the first, which is named after the student. */
const listDirectories = ({ name }: StudentFile) => name.split("/").slice(1, -1);

/** `file` and the student's files that it includes, directly or not. */
function listParts(file: Candidate, all: Candidate[]): Candidate[] {
  const parts = new Set([file]);
  for (const { path, includes } of parts) {
    for (const name of includes) {
      const part = all.find((each) => resolve(each.path) === resolve(dirname(path), name)) ??
        all.find((each) => basename(each.path) === basename(name));
      if (part) parts.add(part);
    }
  }
  return [...parts];
}

async function summarizeFiles(files: StudentFile[]): Promise<Candidate[]> {
  const candidates = [];
  let parsedLength = 0;
  const shallowestFirst = files.toSorted((a, b) =>
    listDirectories(a).length - listDirectories(b).length
  );
  for (const file of shallowestFirst.slice(0, MAX_PARSED_FILE_COUNT)) {
    candidates.push({ ...file, ...await summarizeSource(file.path) });
    parsedLength += candidates.at(-1)!.parsedLength;
    if (parsedLength > MAX_PARSED_LENGTH) break;
  }
  return candidates;
}

function chooseCandidate(all: Candidate[], { rung, file }: Expected): Answer | undefined {
  const parts = new Map(all.map((each) => [each, listParts(each, all)]));
  const hasKernel = (each: Candidate) => parts.get(each)!.some((part) => part.hasKernel);
  const isIncluded = (each: Candidate) =>
    all.some((other) =>
      !isHeader(other.path) && other !== each && parts.get(other)!.includes(each)
    );
  const eligible = all.filter((each) =>
    (hasKernel(each) || /\.(?:cu|ipynb)$/i.test(each.path)) && (!file || isNamed(each, file))
  );
  const finalists = narrowChoice(eligible, [
    ({ path }) => foldCase(path).endsWith(`/${foldCase(file ?? "")}`),
    (each) => isNamed(each, rung) && (isKernel(each.path) || hasKernel(each)),
    ({ imitates, path }) => imitates === rung && isCode(path),
    hasKernel,
    ({ path }) => !/^readme\b/i.test(basename(path)),
    ({ hasCallLine, path }) => hasCallLine && isCode(path),
    (each) => parts.get(each)!.some(({ hasGemm }) => hasGemm),
    // A driver that includes a .cu file adds nothing to it.
    (each) => each.hasGemm || !parts.get(each)!.some((part) => part.hasGemm && isKernel(part.path)),
    (each) => !isDraftPath([...listDirectories(each), basename(each.path)].join("/")),
    (each) => !isHeader(each.path) || !isIncluded(each),
    ({ path }) => isCode(path),
    (each) => !listDirectories(each).some(isArchive),
    ({ path }) => isKernel(path),
    ({ hasGemm }) => hasGemm,
    (each) => each.hasKernel,
  ]);
  // The last in natural order is the highest version.
  const chosen = sortNaturally(finalists, ({ path }) => path).at(-1);
  if (!chosen) return undefined;
  const judged = new Set(parts.get(chosen)!.map(({ digest }) => digest));
  const alternatives = file ? [] : all.filter((each) => each.hasKernel && !judged.has(each.digest));
  return { file: chosen, hasKernel: hasKernel(chosen), alternatives };
}

export async function chooseAnswer(
  files: StudentFile[],
  expected: Expected,
): Promise<Answer | undefined> {
  const sources = files.filter(({ path }) => isSource(path));
  const isPrimary = (file: StudentFile) =>
    !listDirectories(file).some((name) => SECONDARY_DIRECTORY.test(name));
  const primary = sources.filter(isPrimary);
  const answer = chooseCandidate(await summarizeFiles(primary), expected);
  if (answer?.hasKernel || primary.length === sources.length) return answer;
  return chooseCandidate(await summarizeFiles(sources), expected);
}
