// Lists a student's files, where they are or as a staged copy with its archives unpacked.
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { InvalidArgumentError, messageOf } from "../../base/errors.ts";
import { isInside } from "../../base/files.ts";
import { entriesOf, type Entry } from "../batch/folder.ts";
import {
  isContentNeeded,
  type Quota,
  throwIfMachineFailure,
  unpackArchive,
  writePlaceholder,
} from "./archive.ts";
import { isArchive, isGenerated } from "./file_names.ts";

export interface StudentFile {
  /** Its path from the class's directory as submitted, in which an archive is a directory. */
  name: string;
  path: string;
}

export interface Listing {
  files: StudentFile[];
  /** A sentence for each directory, file or archive that could not be read. */
  problems: string[];
}

const MAX_DIRECTORY_DEPTH = 10;
const MAX_ARCHIVE_DEPTH = 3;

export const mergeListings = (listings: Listing[]): Listing => ({
  files: listings.flatMap(({ files }) => files),
  problems: listings.flatMap(({ problems }) => problems),
});

function isBuildDirectory(entries: Entry[]): boolean {
  const hasFile = (expected: string) => entries.some(({ name }) => name === expected);
  return hasFile("CMakeCache.txt") && !hasFile("CMakeLists.txt") || hasFile("pyvenv.cfg");
}

/** The entry itself, or the files beneath it, without generated ones. */
export function listFiles(
  { name, path, isFolder }: Pick<Entry, "name" | "path" | "isFolder">,
  depth = 0,
): Listing {
  if (!isFolder) return { files: [{ name, path }], problems: [] };
  let entries;
  try {
    entries = entriesOf(path);
  } catch (error) {
    if (!(error instanceof InvalidArgumentError)) throw error;
    return { files: [], problems: [`${name}/: ${error.message.replace(path, "it")}.`] };
  }
  if (depth > 0 && isBuildDirectory(entries)) return mergeListings([]);
  const isListed = (entry: Entry) =>
    !isGenerated(entry.name) && !(entry.isFolder && (entry.isLink || depth >= MAX_DIRECTORY_DEPTH));
  return mergeListings(
    entries.filter(isListed)
      .map((entry) => listFiles({ ...entry, name: `${name}/${entry.name}` }, depth + 1)),
  );
}

/** Unpacks `archive` as the directory `target`, and the archives in it likewise. */
async function expandArchive(
  archive: StudentFile,
  target: string,
  quota: Quota,
  depth = 1,
): Promise<Listing> {
  const unpacked = join(dirname(target), ".unpacked");
  const problem = depth > MAX_ARCHIVE_DEPTH
    ? `it is nested in ${MAX_ARCHIVE_DEPTH} other archives`
    : await unpackArchive(archive.path, unpacked, quota);
  if (problem) return { files: [], problems: [`${archive.name} cannot be unpacked: ${problem}.`] };
  fs.rmSync(target, { recursive: true, force: true });
  fs.renameSync(unpacked, target);
  const { files, problems } = listFiles({ name: archive.name, path: target, isFolder: true });
  const listings = [{ files: files.filter(({ name }) => !isArchive(name)), problems }];
  for (const file of files.filter(({ name }) => isArchive(name))) {
    listings.push(await expandArchive(file, file.path, quota, depth + 1));
  }
  return mergeListings(listings);
}

async function stageFile(file: StudentFile, target: string, quota: Quota): Promise<Listing> {
  try {
    fs.mkdirSync(dirname(target), { recursive: true });
    if (isArchive(file.name)) return await expandArchive(file, target, quota);
    const stats = fs.statSync(file.path);
    if (!stats.isFile()) return mergeListings([]);
    const isNeeded = isContentNeeded(basename(target), stats.size);
    quota.addEntry(isNeeded ? stats.size : 0);
    if (isNeeded) fs.copyFileSync(file.path, target);
    else writePlaceholder(target);
    return { files: [{ name: file.name, path: target }], problems: [] };
  } catch (error) {
    throwIfMachineFailure(error);
    const cause = error instanceof InvalidArgumentError
      ? messageOf(error)
      : (error as { code?: string }).code;
    if (!cause) throw error;
    return { files: [], problems: [`${file.name} cannot be read: ${cause}.`] };
  }
}

/** Copies `entry` to `target`, without the links that lead out of it. */
export async function stageEntry(entry: Entry, target: string, quota: Quota): Promise<Listing> {
  const { files, problems } = listFiles(entry);
  const listings: Listing[] = [{ files: [], problems }];
  for (const file of files.filter(({ path }) => isInside(path, entry.path))) {
    listings.push(await stageFile(file, target + file.name.slice(entry.name.length), quota));
  }
  return mergeListings(listings);
}
