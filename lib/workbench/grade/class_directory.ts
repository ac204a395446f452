// Finds the directory whose entries are the students, inside any archive or directory around it.
import { statSync } from "node:fs";
import { InvalidArgumentError } from "../../base/errors.ts";
import { explained } from "../../base/files.ts";
import { isOutputOf } from "../../base/output_directory.ts";
import { entriesOf, type Entry, isKernel } from "../batch/folder.ts";
import { unpackArchive } from "./archive.ts";
import {
  isArchive,
  isClassName,
  isCourseworkName,
  isHeader,
  isSource,
  removeExtension,
} from "./file_names.ts";
import { readExport } from "./platforms.ts";
import { summarizeSource } from "../batch/source_summary.ts";
import type { Staging } from "./staging.ts";

export const [GRADES, FEEDBACK] = ["grades.csv", "feedback"];

export interface ClassDirectory {
  path: string;
  /** Its path from the input, with a final slash, or "". */
  prefix: string;
  entries: Entry[];
  /** The files beside the directories or archives that wrap it. */
  outerEntries: Entry[];
}

const MAX_WRAPPER_COUNT = 4;
const KERNEL_FILE = /^(?:[sh]?gemm|matmul|kernel|naive|tiled|test|v?\d\d?[a-z]?_).*\.cu$/i;
const PROJECT_ENTRY = /^(?:src|include|build|CMakeLists\.txt|main\.\w+)$/i;

function listEntries(directory: string): Entry[] {
  const outputs = isOutputOf("grade", directory) ? [GRADES, FEEDBACK] : [];
  return entriesOf(directory).filter(({ name, path, isFolder }) =>
    !outputs.includes(name) && !(isFolder && isOutputOf("grade", path))
  );
}

const getStem = ({ name, isFolder }: Entry) => isFolder ? name : removeExtension(name);
const isContainer = ({ name, isFolder }: Entry) => isFolder || isArchive(name);
const isWork = (entry: Entry) =>
  isContainer(entry) || isKernel(entry.name) ||
  isSource(entry.name) && !isHeader(entry.name) && !isCourseworkName(getStem(entry));

/** The only work in a directory. An archive and the directory unpacked from it count as one. */
function findOnlyContainer(entries: Entry[]): Entry | undefined {
  if (readExport(entries).uploads.length > 0) return undefined;
  const work = entries.filter(isWork);
  if (new Set(work.map(getStem)).size !== 1 || !work.every(isContainer)) return undefined;
  return work.find(({ isFolder }) => isFolder) ?? work[0];
}

/** Whether `entries`, of a directory called `name`, are students and not one student's files. */
async function isClass(name: string, entries: Entry[]): Promise<boolean> {
  if (readExport(entries).uploads.length > 0) return true;
  if (entries.some((entry) => PROJECT_ENTRY.test(entry.name))) return false;
  const countStems = (each: Entry[]) => new Set(each.map(getStem)).size;
  const work = entries.filter(isWork);
  const people = work.filter((entry) => !isCourseworkName(getStem(entry)));
  if (isClassName(name)) return people.length > 0;
  const students = [];
  for (const entry of people.filter(({ name }) => !KERNEL_FILE.test(name))) {
    if (isContainer(entry) || (await summarizeSource(entry.path)).hasGemm) students.push(entry);
  }
  return countStems(students) > 1 && 2 * countStems(students) >= countStems(work);
}

/** Undefined if it cannot be opened. It is then a student, whose row says why. */
async function openContainer({ path, isFolder, isLink }: Entry, staging: Staging) {
  const directory = isFolder ? path : staging.createDirectory();
  if (isLink || !isFolder && await unpackArchive(path, directory, staging.quota)) return undefined;
  try {
    return { path: directory, entries: listEntries(directory) };
  } catch (error) {
    if (!(error instanceof InvalidArgumentError)) throw error;
  }
}

/** `input` is a directory or an archive. */
export async function findClassDirectory(input: string, staging: Staging): Promise<ClassDirectory> {
  let path = input;
  if (!explained(`read ${input}`, () => statSync(input)).isDirectory()) {
    if (!isArchive(input)) {
      throw new InvalidArgumentError(`${input} is a file; name a directory, or an archive of one`);
    }
    path = staging.createDirectory();
    const problem = await unpackArchive(input, path, staging.quota);
    if (problem) throw new InvalidArgumentError(`cannot unpack ${input}: ${problem}`);
  }
  const top: ClassDirectory = { path, prefix: "", entries: listEntries(path), outerEntries: [] };
  let [found, current] = [top, top];
  for (let depth = 0; depth < MAX_WRAPPER_COUNT; depth++) {
    const wrapper = findOnlyContainer(current.entries);
    const opened = wrapper && await openContainer(wrapper, staging);
    if (!opened) break;
    current = {
      ...opened,
      prefix: `${current.prefix}${wrapper.name}/`,
      outerEntries: [...current.outerEntries, ...current.entries.filter((each) => !isWork(each))],
    };
    if (await isClass(wrapper.name, current.entries)) found = current;
  }
  return found;
}
