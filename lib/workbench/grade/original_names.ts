// Gives files back the names that the student's own code knows them by.
import { basename, posix } from "node:path";
import { isArchive, isCode } from "./file_names.ts";
import type { Upload } from "./platforms.ts";
import { summarizeSource } from "../batch/source_summary.ts";

/** Canvas adds one when a student has uploaded a file of that name before. */
const UPLOAD_SUFFIX = /(?:-\d{1,2}|-[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})+(?=(?:\.\w+)+$)/;

/** Platforms replace spaces and punctuation, and Windows ignores case. */
const simplifyName = (name: string) => basename(name).toLowerCase().replace(/[^\p{L}\p{N}.]/gu, "");

/**
 * The relative path to stage each upload at. Of two uploads with one path, only the later is in
 * the result. `expectedName` is the file that --file names.
 */
export async function restoreNames(
  uploads: Upload[],
  expectedName?: string,
): Promise<Map<string, Upload>> {
  const knownPaths = expectedName ? [basename(expectedName)] : [];
  for (const { entry, originalName } of uploads) {
    if (!originalName || !isCode(originalName)) continue;
    knownPaths.push(...(await summarizeSource(entry!.path)).includes);
  }
  function findKnownPath(name: string): string | undefined {
    const path = knownPaths.find((each) => simplifyName(each) === simplifyName(name));
    // A flat export has lost the directory in #include "include/tile.h".
    return path && (/^\/|\.\./.test(path) ? basename(name) : posix.normalize(path));
  }
  function restoreName({ entry, originalName, fileId }: Upload): string {
    if (!originalName || /^\.+$/.test(originalName)) return entry!.name;
    const plainName = fileId ? originalName.replace(UPLOAD_SUFFIX, "") : originalName;
    if (isArchive(plainName)) return plainName;
    return findKnownPath(originalName) ?? findKnownPath(plainName) ?? plainName;
  }
  const inUploadOrder = uploads.toSorted((a, b) => (a.fileId ?? 0) - (b.fileId ?? 0));
  return new Map(inUploadOrder.map((upload) => [restoreName(upload), upload]));
}
