// Unpacks an untrusted zip or tar archive. It creates only directories and regular files.
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { Reader, ZipReader } from "@zip.js/zip.js";
import { entries as readTarEntries } from "tar";
import { InvalidArgumentError, MachineError, messageOf } from "../../base/errors.ts";
import { MAX_FILE_BYTES } from "../../base/files.ts";
import { isArchive, isGenerated, isSource } from "./file_names.ts";

/** Counts what is unpacked, against its own limits and those of its parent. */
export class Quota {
  #byteCount = 0;
  #entryCount = 0;
  readonly #limits: { mebibytes: number; entries: number };
  readonly #parent?: Quota;

  constructor(limits: { mebibytes: number; entries: number }, parent?: Quota) {
    this.#limits = limits;
    this.#parent = parent;
  }

  addEntry(byteCount: number): void {
    const { mebibytes, entries } = this.#limits;
    const scope = this.#parent ? "one student" : "a class";
    const exceeded = this.#byteCount + byteCount > mebibytes * 2 ** 20
      ? `${mebibytes} MiB`
      : this.#entryCount >= entries && `${entries} entries`;
    if (exceeded) {
      throw new InvalidArgumentError(`it is over the limit of ${exceeded} for ${scope}`);
    }
    this.#parent?.addEntry(byteCount);
    this.#byteCount += byteCount;
    this.#entryCount++;
  }
}

interface ArchiveEntry {
  name: string;
  kind: "file" | "directory" | "other";
  size: number;
  /** Whether skipping it costs as much time as reading it. */
  isSequential: boolean;
  pipeTo(sink: WritableStream<Uint8Array>): Promise<unknown>;
}

const UNSUPPORTED_FORMATS = { "Rar!": "RAR", "7z\xbc\xaf": "7z", "BZh": "bzip2", "\xfd7zXZ": "xz" };
const MAX_OTHER_FILE_BYTES = 2 ** 20;
/** Errors that an entry's name causes. They cost only that entry. */
const NAME_ERRORS = ["ENAMETOOLONG", "ENOTDIR", "EISDIR", "EEXIST"];

/** Whether the content of a file can matter to a verdict. A file of any name may be included. */
export function isContentNeeded(name: string, size: number): boolean {
  const isText = isSource(name) || name.endsWith(".yml");
  return isArchive(name) || size <= (isText ? MAX_FILE_BYTES : MAX_OTHER_FILE_BYTES);
}

/** Stands for a file that is not needed. It is sparse, and too large to be read as a source. */
export function writePlaceholder(path: string): void {
  fs.writeFileSync(path, "");
  fs.truncateSync(path, MAX_FILE_BYTES + 1);
}

/** Rethrows a failure of the scratch directory, for which no student is to blame. */
export function throwIfMachineFailure(error: unknown): void {
  const code = (error as { code?: string }).code ?? "";
  if (error instanceof MachineError) throw error;
  if (!["ENOSPC", "EDQUOT", "EROFS", "EMFILE", "ENOMEM", "EIO"].includes(code)) return;
  throw new MachineError(`cannot unpack into the temporary directory (${code}); set TMPDIR`);
}

class FileReader extends Reader<number> {
  readonly #descriptor: number;

  constructor(descriptor: number) {
    super(descriptor);
    this.#descriptor = descriptor;
    this.size = fs.fstatSync(descriptor).size;
  }

  override readUint8Array(offset: number, length: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(Math.max(0, Math.min(length, this.size - offset)));
    fs.readSync(this.#descriptor, bytes, 0, bytes.length, offset);
    return Promise.resolve(bytes);
  }
}

async function* listZipEntries(reader: FileReader): AsyncGenerator<ArchiveEntry> {
  const zip = new ZipReader(reader, {
    useWebWorkers: false,
    checkCrc32: true,
    filenameValidation: "tolerant", // splitPath makes every name safe
  });
  for await (const entry of zip.getEntriesGenerator()) {
    if (entry.encrypted) throw new InvalidArgumentError("it is encrypted with a password");
    const isDirectory = entry.directory || entry.filename.endsWith("\\");
    yield {
      name: entry.filename,
      kind: isDirectory ? "directory" : entry.symlink ? "other" : "file",
      size: entry.uncompressedSize,
      isSequential: false,
      pipeTo: (sink) => entry.directory ? sink.close() : entry.getData(sink),
    };
  }
}

async function* readChunks(reader: FileReader): AsyncGenerator<Uint8Array> {
  const chunkSize = 2 ** 16;
  for (let offset = 0; offset < reader.size; offset += chunkSize) {
    yield await reader.readUint8Array(offset, chunkSize);
  }
}

async function* listTarEntries(reader: FileReader): AsyncGenerator<ArchiveEntry> {
  // A file of zeros reaches gzip's maximum of about 1,030, which is over the library's default.
  const options = { strict: true, maxDecompressionRatio: 1100 };
  for await (const entry of readTarEntries(readChunks(reader), options)) {
    const isFile = ["File", "OldFile", "ContiguousFile"].includes(entry.type);
    yield {
      name: entry.path,
      kind: isFile ? "file" : entry.type === "Directory" ? "directory" : "other",
      size: entry.size,
      isSequential: true,
      pipeTo: (sink) => entry.body.pipeTo(sink),
    };
  }
}

/** The format is told by the first bytes, since people rename archives. */
async function listEntries(reader: FileReader, name: string) {
  if (reader.size === 0) throw new InvalidArgumentError("it is empty");
  const start = String.fromCharCode(...await reader.readUint8Array(0, 8));
  for (const [signature, format] of Object.entries(UNSUPPORTED_FORMATS)) {
    if (!start.startsWith(signature)) continue;
    throw new InvalidArgumentError(`its format is ${format}; expected zip, tar or tar.gz`);
  }
  const isZip = start.startsWith("PK\x03\x04") ||
    /\.zip$/i.test(name) && !start.startsWith("\x1f\x8b");
  return isZip ? listZipEntries(reader) : listTarEntries(reader);
}

/** As unzip does, this drops a leading "/" and each "..". Windows may separate by backslashes. */
const splitPath = (name: string) =>
  name.replace(/[\0\uFFFD]/g, "_").split(/[/\\]/).filter((part) => !/^\.{0,2}$/.test(part));

async function writeContent({ size, pipeTo }: ArchiveEntry, path: string): Promise<void> {
  const descriptor = fs.openSync(path, "w", 0o600);
  let byteCount = 0;
  try {
    await pipeTo(
      new WritableStream({
        write(chunk) {
          byteCount += chunk.length;
          if (byteCount > size) throw new Error("an entry is larger than its header says");
          fs.writeFileSync(descriptor, chunk);
        },
      }),
    );
  } finally {
    fs.closeSync(descriptor);
  }
}

async function unpackEntry(entry: ArchiveEntry, directory: string, quota: Quota): Promise<void> {
  const parts = splitPath(entry.name);
  const isSkipped = entry.kind === "other" || parts.length === 0 || parts.some(isGenerated);
  const isNeeded = !isSkipped && isContentNeeded(entry.name, entry.size);
  quota.addEntry(isNeeded || entry.isSequential ? entry.size : 0);
  if (isSkipped) return;
  const path = join(directory, ...parts);
  try {
    fs.mkdirSync(entry.kind === "directory" ? path : dirname(path), { recursive: true });
    if (entry.kind === "file") {
      await (isNeeded ? writeContent(entry, path) : writePlaceholder(path));
    }
  } catch (error) {
    if (!NAME_ERRORS.includes((error as { code?: string }).code ?? "")) throw error;
  }
}

/**
 * Unpacks `path` into the new `directory`, whole or not at all. Returns why it could not, in words
 * that name no path, or undefined.
 */
export async function unpackArchive(
  path: string,
  directory: string,
  quota: Quota,
): Promise<string | undefined> {
  let descriptor;
  try {
    if (!fs.statSync(path).isFile()) return "it is not a regular file";
    descriptor = fs.openSync(path, "r");
    fs.mkdirSync(directory, { recursive: true });
    for await (const entry of await listEntries(new FileReader(descriptor), basename(path))) {
      await unpackEntry(entry, directory, quota);
    }
  } catch (error) {
    throwIfMachineFailure(error);
    fs.rmSync(directory, { recursive: true, force: true });
    if (error instanceof InvalidArgumentError) return error.message;
    if (descriptor === undefined) return `it cannot be read (${(error as { code?: string }).code})`;
    return `it is corrupt, or not an archive (${messageOf(error)})`;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}
