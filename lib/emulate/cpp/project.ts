// The files around a user's kernel, among which its headers, its launch and its symbols may be.
import * as fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, relative, sep } from "node:path";
import { InvalidArgumentError } from "../../base/errors.ts";
import { isInside, readText } from "../../base/files.ts";
import { getSubmissionPaths } from "../confinement.ts";
import type { FileLookup } from "../diagnostics.ts";

export const MAX_SOURCE_BYTES = 2 ** 20;
const MAX_ENTRY_COUNT = 20_000;
const MAX_ANCESTOR_COUNT = 6;
const SOURCE_NAME = /\.(?:cu|cuh|c|cc|cpp|cxx|h|hh|hpp|hxx|inl|inc)$/i;
const SKIPPED_DIRECTORY = /^(?:\..*|node_modules|CMakeFiles|__MACOSX|site-packages)$/;
const BUILD_FILES = ["CMakeLists.txt", "Makefile", "makefile", "meson.build", "setup.py"];
const HEADER_DIRECTORIES = ["include", "inc", "common", "Common"];
const SOURCE_DIRECTORY = /^(?:src|source|sources|csrc|kernels?)$/i;

/** The repository, or else the outermost directory that is laid out as part of the same project. */
function findProjectRoot(directory: string): string {
  const ancestors = [directory];
  for (let parent = dirname(directory); ancestors.length <= MAX_ANCESTOR_COUNT;) {
    if ([sep, homedir(), tmpdir()].includes(parent)) break;
    ancestors.push(parent);
    parent = dirname(parent);
  }
  const hasAny = (path: string, names: string[]) =>
    names.some((name) => fs.existsSync(join(path, name)));
  return ancestors.find((path) => hasAny(path, [".git"])) ?? ancestors.find((path, index) => {
    const parent = ancestors.at(index + 1);
    return !parent || !SOURCE_DIRECTORY.test(basename(path)) &&
        !hasAny(parent, [...BUILD_FILES, ...HEADER_DIRECTORIES]);
  })!;
}

function listEntries(directory: string): fs.Dirent[] {
  try {
    return fs.readdirSync(directory, { withFileTypes: true });
  } catch {
    return []; // It is a file, or it is not ours to read.
  }
}

export class Project {
  readonly #directory: string | undefined;
  #paths: string[] | undefined;

  /** `directory` holds the kernel. A notebook's source has none, and so no project. */
  constructor(directory: string | undefined) {
    this.#directory = directory;
  }

  /** The text of a file. Undefined if there is none, or if it is not part of the submission. */
  read(path: string): string | undefined {
    if (getSubmissionPaths()?.some((each) => isInside(path, each)) === false) return undefined;
    try {
      return fs.statSync(path).isFile() ? readText(path, MAX_SOURCE_BYTES) : undefined;
    } catch (error) {
      if (error instanceof InvalidArgumentError || "code" in Object(error)) return undefined;
      throw error;
    }
  }

  /** Its sources and headers, the nearest to the kernel first. */
  listSources(): string[] {
    const start = this.#directory;
    if (start === undefined || this.#paths) return this.#paths ?? [];
    const roots = getSubmissionPaths() ?? [findProjectRoot(start)];
    const isInProject = (path: string) => roots.some((root) => isInside(path, root));
    const paths = new Set(roots.filter((path) => SOURCE_NAME.test(path)));
    const directories = new Set([start].filter(isInProject));
    let entryCount = 0;
    const visit = (directory: string) => {
      if (isInProject(dirname(directory))) directories.add(dirname(directory));
      for (const entry of listEntries(directory)) {
        if (++entryCount > MAX_ENTRY_COUNT) return;
        const path = join(directory, entry.name);
        if (!entry.isDirectory()) SOURCE_NAME.test(path) && paths.add(path);
        else if (!SKIPPED_DIRECTORY.test(entry.name)) directories.add(path);
      }
    };
    // A set's iterator also yields what is added during the loop, so this is breadth first.
    if (roots.length > 1 || directories.size === 0) roots.forEach((root) => directories.add(root));
    for (const directory of directories) if (entryCount <= MAX_ENTRY_COUNT) visit(directory);
    const getDistance = (path: string) =>
      relative(start, dirname(path)).split(sep)
        .reduce((sum, part) => sum + (part === ".." ? 10 : part ? 1 : 0), 0);
    return this.#paths = [...paths].map((path) => ({ path, distance: getDistance(path) }))
      .sort((x, y) => x.distance - y.distance || x.path.localeCompare(y.path))
      .map(({ path }) => path);
  }

  /** The nearest file that `#include "name"` may mean, also if it was written on Windows. */
  findHeader(name: string): string | undefined {
    const suffix = sep + name.replaceAll("\\", sep).replace(/^(?:\.*\/)+/, "");
    const paths = this.listSources();
    return paths.find((path) => path.endsWith(suffix)) ??
      paths.find((path) => path.toLowerCase().endsWith(suffix.toLowerCase()));
  }
}

/** Finds the user's headers behind the links that `includeDirs` makes in `scratch`. */
export function lookUpLinkedFiles(scratch: string): FileLookup {
  return (label) => {
    const name = /^(?:user\d*|copies)\/(.*)/.exec(relative(scratch, label))?.[1];
    const text = name && new Project(undefined).read(label);
    return name && text ? { name, lines: text.split(/\r\n?|\n/) } : undefined;
  };
}
