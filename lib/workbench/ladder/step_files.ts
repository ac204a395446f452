// Which files of a tutorial's directory are its steps. Launchers and helpers are not.
import { basename, dirname, join, relative } from "node:path";
import { InvalidArgumentError } from "../../base/errors.ts";
import { splitWords } from "../../emulate/binding/names.ts";
import type { Item } from "../batch/batch.ts";
import { entriesOf, isKernel, whatItHolds } from "../batch/folder.ts";
import { type SourceSummary, summarizeSource } from "../batch/source_summary.ts";
import { ownHeaders, readKernelFile } from "../kernel_file.ts";

/** With their rungs beside them, as many as a plot can hold. */
const MAX_STEP_COUNT = 100;
const MAX_DEPTH = 3;
const MAX_DIRECTORY_COUNT = 200;
const SOURCE_NAME = /\.(?:cu|cuh|cpp|cc|h|hpp)$/i;
const HEADER_NAME = /\.(?:cuh|h|hpp)$/i;
const DRIVER_WORD = /^(?:main|run|runner|tests?|bench|benchmark|profile|utils?|helpers?|common)$/;
const SKIPPED_DIRECTORY = /^(?:build.*|CMakeFiles|node_modules|third_party|ladder)$/;

interface SourceFile extends SourceSummary {
  path: string;
  /** The headers that it includes, directly or not. */
  headerPaths: string[];
}

async function readSourceFile(path: string): Promise<SourceFile> {
  const summary = await summarizeSource(path);
  const headers = summary.includes.length ? ownHeaders(readKernelFile(path, undefined)).keys() : [];
  return { ...summary, path, headerPaths: [...headers].map((name) => join(dirname(path), name)) };
}

/** A `.cu` file with no product of its own may still give a header's kernel its parameters. */
async function isSourceStep(
  { path, hasGemm, hasKernel, hasCallLine, isRung, headerPaths, digest }: SourceFile,
) {
  if (hasGemm || hasCallLine || isRung) return true;
  if (!isKernel(path)) return false;
  const words = splitWords(basename(path));
  const isNumbered = words.some((word) => /^\d+$/.test(word));
  if (words.some((word) => DRIVER_WORD.test(word))) return false;
  // A file that cannot be read is shown as such.
  if (isNumbered && hasKernel || !digest) return true;
  const headers = await Promise.all(headerPaths.map(summarizeSource));
  const kernelHeaderCount = headers.filter((header) => header.hasGemm).length;
  return kernelHeaderCount === 1 || /^v?\d/i.test(basename(path));
}

/** A header is a step if it has a product and no step includes it. */
async function listStepPaths(directory: string): Promise<string[]> {
  const entries = entriesOf(directory).filter(({ name, isFolder }) =>
    !isFolder && SOURCE_NAME.test(name)
  );
  if (entries.length > 4 * MAX_STEP_COUNT) return entries.map(({ path }) => path);
  const files = await Promise.all(entries.map(({ path }) => readSourceFile(path)));
  const steps: SourceFile[] = [];
  for (const file of files) {
    if (HEADER_NAME.test(file.path) ? file.hasGemm : await isSourceStep(file)) steps.push(file);
  }
  const included = new Set(
    steps.filter(({ path }) => !HEADER_NAME.test(path)).flatMap((each) => each.headerPaths),
  );
  return steps.map(({ path }) => path).filter((path) =>
    !HEADER_NAME.test(path) || !included.has(path)
  );
}

/** The subdirectory with the most steps, or else every one's single step. */
async function listNestedStepPaths(root: string): Promise<string[]> {
  const directories = [root];
  for (const directory of directories) {
    if (relative(root, directory).split("/").length >= MAX_DEPTH) continue;
    const children = entriesOf(directory)
      .filter(({ name, isFolder, isLink }) => isFolder && !isLink && !SKIPPED_DIRECTORY.test(name));
    directories.push(
      ...children.map(({ path }) => path).slice(0, MAX_DIRECTORY_COUNT - directories.length),
    );
  }
  const groups = (await Promise.all(directories.slice(1).map(listStepPaths))).filter(({ length }) =>
    length
  );
  const [largest = []] = groups.toSorted((x, y) => y.length - x.length);
  return largest.length >= groups.length ? largest : groups.flat();
}

/** In natural order. Subdirectories are searched only if the directory itself has no step. */
export async function findStepFiles(directory: string): Promise<Item[]> {
  const own = await listStepPaths(directory);
  const paths = own.length ? own : await listNestedStepPaths(directory);
  if (paths.length === 0) {
    throw new InvalidArgumentError(
      `${directory} has no .cu file or header with a matrix product; ${
        whatItHolds(entriesOf(directory))
      }`,
    );
  }
  if (paths.length > MAX_STEP_COUNT) {
    throw new InvalidArgumentError(
      `${directory} has ${paths.length} kernel files, and a ladder takes ${MAX_STEP_COUNT}; grade takes more`,
    );
  }
  const isInOneDirectory = new Set(paths.map((path) => dirname(path))).size === 1;
  const names = new Map(entriesOf(directory).map(({ path, name }) => [path, name]));
  return paths.map((path) => ({
    name: names.get(path) ?? (isInOneDirectory ? basename(path) : relative(directory, path)),
    path,
  }));
}
