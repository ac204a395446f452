// Assigns each entry of a class's directory to a student, or makes it a handout.
import { basename } from "node:path";
import { type Entry, isKernel, sortNaturally } from "../batch/folder.ts";
import type { ClassDirectory } from "./class_directory.ts";
import * as names from "./file_names.ts";
import { readExport, type Upload } from "./platforms.ts";
import { summarizeSource } from "../batch/source_summary.ts";
import { listFiles } from "./student_files.ts";

export interface Student {
  name: string;
  /** The latest first. */
  attempts: Upload[][];
}

export interface Roster {
  students: Student[];
  /** Headers that every student may include. */
  handouts: Entry[];
  ignored: Entry[];
}

const getStem = ({ name, isFolder }: Entry) => isFolder ? name : names.removeExtension(name);

/** The longest of `students` that a file is named after, as ann_tile.h is after ann. */
const findOwner = ({ name }: Entry, students: string[]): string | undefined =>
  students.filter((each) => name.startsWith(each) && /^[\s._-]/.test(name.slice(each.length)))
    .sort((a, b) => b.length - a.length)[0];

/** The base names of the files that the code in `entries` includes. */
async function listIncludedNames(entries: Entry[]): Promise<Set<string>> {
  const included = new Set<string>();
  for (const entry of entries) {
    const { files } = listFiles(entry);
    const ownNames = new Set(files.map(({ name }) => basename(name)));
    for (const { path } of files.filter(({ name }) => names.isCode(name))) {
      for (const name of (await summarizeSource(path)).includes) {
        if (!ownNames.has(basename(name))) included.add(basename(name));
      }
    }
  }
  return included;
}

/** Gives an owner to each entry that no platform named. The others are handouts, or ignored. */
async function assignLooseEntries(entries: Entry[], isExport: boolean): Promise<Upload[]> {
  const owners = new Map<Entry, string>();
  const listUnowned = (test: (name: string) => boolean) =>
    entries.filter((entry) => !owners.has(entry) && test(entry.name));
  const findCurrentOwner = (entry: Entry) => findOwner(entry, [...owners.values()]);
  /** As ann_report.pdf is beside ann.cu, and ann_lee.pdf is not. */
  const isSupplement = (entry: Entry) =>
    names.isCourseworkName(getStem(entry).slice(findCurrentOwner(entry)?.length));

  for (const entry of entries) {
    const { name, isFolder } = entry;
    // An export is often unpacked beside its own archive.
    if (isExport && names.isArchive(name) && names.isClassName(name)) continue;
    if (isFolder || isKernel(name) || names.isArchive(name)) owners.set(entry, getStem(entry));
  }
  for (const entry of listUnowned((name) => names.isSource(name) && !names.isHeader(name))) {
    const isTaken = findCurrentOwner(entry) && isSupplement(entry) || /^readme\b/i.test(entry.name);
    if (!isTaken && (await summarizeSource(entry.path)).hasKernel) {
      owners.set(entry, getStem(entry));
    }
  }
  // A header with a GEMM kernel that nobody includes is no handout.
  let includedNames;
  for (const entry of isExport ? [] : listUnowned(names.isHeader)) {
    if (findCurrentOwner(entry) && isSupplement(entry) || names.isHandoutName(entry.name)) continue;
    if (!(await summarizeSource(entry.path)).hasGemm) continue;
    includedNames ??= await listIncludedNames(entries);
    if (!includedNames.has(entry.name)) owners.set(entry, getStem(entry));
  }
  // Students who submitted no kernel.
  const isSubmitted = (name: string) =>
    names.isDocument(name) || /\.(?:cpp|cc|c|ipynb|py)$/i.test(name);
  for (const entry of isExport ? [] : listUnowned(isSubmitted)) {
    if (!isSupplement(entry) && !names.isHandoutName(entry.name)) owners.set(entry, getStem(entry));
  }
  const students = [...owners.values()];
  return entries.flatMap((entry) => {
    const student = owners.get(entry) ?? (entry.isLink ? undefined : findOwner(entry, students));
    return student === undefined ? [] : { entry, student };
  });
}

function groupUploads(uploads: Upload[]): Student[] {
  const groups = [...Map.groupBy(uploads, (each) => `${each.student}/${each.studentId}`).values()];
  const namesakes = Map.groupBy(groups, ([{ student }]) => student);
  return groups.map((group) => {
    const [{ student, studentId }] = group;
    const attempts = [...Map.groupBy(group, ({ attempt }) => attempt ?? "")];
    return {
      name: namesakes.get(student)!.length > 1 && studentId ? `${student} (${studentId})` : student,
      attempts: sortNaturally(attempts, ([time]) => time).reverse().map(([, each]) => each),
    };
  });
}

export async function readRoster({ entries, outerEntries }: ClassDirectory): Promise<Roster> {
  const { uploads, rest } = readExport(entries);
  const loose = await assignLooseEntries(rest, uploads.length > 0);
  const owned = new Set(loose.map(({ entry }) => entry));
  const unowned = [...rest.filter((entry) => !owned.has(entry)), ...outerEntries];
  const isHandout = ({ name, isLink }: Entry) => names.isHeader(name) && !isLink;
  return {
    students: sortNaturally(groupUploads([...uploads, ...loose]), ({ name }) => name),
    handouts: unowned.filter(isHandout),
    ignored: unowned.filter((entry) => !isHandout(entry)),
  };
}
