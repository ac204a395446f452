/** Reading users' files, and writing so that no failure or interrupt loses what was there. */
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { InvalidArgumentError } from "./errors.ts";
import { onProcessEnd } from "./process_end.ts";

/** About 12,000 rows of results. */
export const MAX_FILE_BYTES: number = 16 * 1024 * 1024;

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: "no such file or folder",
  EACCES: "permission denied",
  EPERM: "permission denied",
  EISDIR: "it is a folder",
  ENOTDIR: "part of the path is a file",
  EEXIST: "a file is in the way",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  ENAMETOOLONG: "the name is too long",
};

/** Turns the file-system errors that a user can mend into one line. */
export function explained<T>(action: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const problem = FILE_PROBLEMS[(error as { code?: string }).code ?? ""];
    throw problem ? new InvalidArgumentError(`cannot ${action}: ${problem}`) : error;
  }
}

/** Whether `path` is `directory` or lies beneath it, once their links are resolved. */
export function isInside(path: string, directory: string): boolean {
  const resolveLinks = (each: string) =>
    fs.existsSync(each) ? fs.realpathSync(each) : resolve(each);
  return (resolveLinks(path) + sep).startsWith(resolveLinks(directory) + sep);
}

/** A hidden name in the same folder, from which a rename can take the place of `path`. */
function beside(path: string): string {
  fs.mkdirSync(dirname(path), { recursive: true });
  return join(dirname(path), `.${randomBytes(6).toString("hex")}.${basename(path)}`);
}

const remove = (path: string) => fs.rmSync(path, { recursive: true, force: true });

/** Readers see the old content or the new, never a part. Missing folders are created. */
export function writeAtomic(path: string, data: string | Uint8Array): void {
  explained(`write ${path}`, () => {
    const draft = beside(path);
    try {
      fs.writeFileSync(draft, data, { flush: true });
      fs.renameSync(draft, path);
    } finally {
      remove(draft);
    }
  });
}

/** The same, for a file that `make` writes itself, as a compiler does. */
export async function makeAtomic(path: string, make: (draft: string) => unknown): Promise<void> {
  const draft = beside(path);
  try {
    await make(draft);
    fs.renameSync(draft, path);
  } finally {
    remove(draft);
  }
}

/** For each path: its new content, a file or folder to copy there, or null to remove it. */
export type Changes = Map<string, string | Uint8Array | { copyOf: string } | null>;

/**
 * Builds everything beside its place, and only then swaps it all in. A failure to build changes
 * nothing, and a signal has to wait until the swap is over.
 */
export function replaceTogether(changes: Changes): void {
  const leftOvers: string[] = [];
  const spare = (path: string) => leftOvers[leftOvers.push(beside(path)) - 1];
  const tidy = () => leftOvers.forEach(remove);
  const cancel = onProcessEnd(tidy);
  try {
    const swaps = [...changes].map(([path, content]) =>
      explained(`write ${path}`, () => {
        const draft = content === null ? undefined : spare(path);
        if (typeof content === "string" || content instanceof Uint8Array) {
          fs.writeFileSync(draft!, content, { flush: true });
        } else if (content) fs.cpSync(content.copyOf, draft!, { recursive: true });
        return { path, draft, aside: spare(path) };
      })
    );
    for (const { path, draft, aside } of swaps) {
      const old = fs.lstatSync(path, { throwIfNoEntry: false });
      // Only a file can be renamed over a file.
      const inOneStep = draft && !old?.isDirectory() && fs.statSync(draft).isFile();
      if (old && !inOneStep) fs.renameSync(path, aside);
      if (draft) fs.renameSync(draft, path);
    }
  } finally {
    tidy();
    cancel();
  }
}

/** Reads a user's file, or a pipe, of at most `maxBytes`. */
export function readBytes(path: string, maxBytes: number = MAX_FILE_BYTES): Uint8Array {
  const tooLarge = () =>
    new InvalidArgumentError(`${path} is over the limit of ${maxBytes / 2 ** 20} MiB`);
  return explained(`read ${path}`, () => {
    if (fs.statSync(path).size > maxBytes) throw tooLarge();
    const file = fs.openSync(path, "r");
    try {
      // A pipe has no size, so the limit also applies while reading.
      const bytes = new Uint8Array(maxBytes + 1);
      for (let length = 0; length <= maxBytes;) {
        const count = fs.readSync(file, bytes, length, bytes.length - length, null);
        if (count === 0) return bytes.subarray(0, length);
        length += count;
      }
      throw tooLarge();
    } finally {
      fs.closeSync(file);
    }
  });
}

/** UTF-8, or the encoding that a byte order mark names. An invalid sequence becomes U+FFFD. */
export const decode = (bytes: Uint8Array): string => legacyHookDecode(bytes);

export const readText = (path: string, maxBytes?: number): string =>
  decode(readBytes(path, maxBytes));
