// A user's kernel file on disk, and the headers of theirs that it includes.
import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { InvalidArgumentError } from "../base/errors.ts";
import { decode, readBytes } from "../base/files.ts";
import { someNames } from "../base/names.ts";
import { MAX_SOURCE_BYTES } from "../emulate/cpp/project.ts";
import { extractNotebook, hasKernel } from "../emulate/saved_text_notebook.ts";

const MOST_HEADERS = 200;

/** Formats that people submit in place of source code, by their first bytes. */
const SIGNATURES: [prefix: string, format: string][] = [
  ["%PDF-", "a PDF document"],
  ["{\\rtf", "an RTF document"],
  ["PK\x03\x04", "a zip archive or an office document"],
  ["\xd0\xcf\x11\xe0", "an office document"],
  ["\x1f\x8b", "a gzip archive"],
  ["\x7fELF", "an object file or a compiled program"],
  ["\x89PNG", "an image"],
  ["\xff\xd8\xff", "an image"],
];

export interface KernelFile {
  text: string;
  fileName: string;
  includeDir: string;
  call: string | undefined;
  /** The headers that a notebook writes, by the relative path that `#include` names. */
  embeddedHeaders?: Record<string, string>;
  /** Sentences on which part of the file `text` is. */
  notes?: string[];
}

function decodeSource(path: string, bytes: Uint8Array): string {
  const start = String.fromCharCode(...bytes.subarray(0, 8));
  const text = decode(bytes);
  const format = SIGNATURES.find(([prefix]) => start.startsWith(prefix))?.[1] ??
    (text.includes("\0") && "a binary file (it has NUL bytes)");
  if (!format) return text;
  throw new InvalidArgumentError(
    `${path} is ${format}, not source code; save the kernel as plain text in UTF-8`,
  );
}

/** A download can rename a notebook, and no C++ file starts as a JSON object does. */
const isNotebook = (path: string, text: string) =>
  /\.ipynb$/i.test(path) || /^\s*\{\s*"/.test(text);

function selectNotebookProgram(
  path: string,
  json: string,
): Pick<KernelFile, "text" | "embeddedHeaders" | "notes"> {
  const programs = extractNotebook(json, path).filter(hasKernel);
  const { text, headers, fileName, cellNumber } = programs.pop()!;
  const skipped = someNames(programs.map((each) => `${each.fileName} in cell ${each.cellNumber}`));
  const note = `Used ${fileName}, from cell ${cellNumber} of ${basename(path)}` +
    (skipped ? `, the last program with a kernel. Passed over: ${skipped}.` : ".");
  return { text, embeddedHeaders: headers, notes: [note] };
}

export function readKernelFile(typed: string, call: string | undefined): KernelFile {
  const path = resolve(typed);
  const text = decodeSource(path, readBytes(path));
  const content = isNotebook(path, text) ? selectNotebookProgram(path, text) : { text };
  if (content.text.length > MAX_SOURCE_BYTES) {
    const limit = `${MAX_SOURCE_BYTES / 2 ** 20} MiB`;
    throw new InvalidArgumentError(`${path} is over the limit of ${limit} of source code`);
  }
  return { ...content, fileName: basename(path), includeDir: dirname(path), call };
}

function readHeader(path: string): { real: string; text: string } | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_SOURCE_BYTES) return undefined;
    return { real: realpathSync(path), text: decode(readFileSync(path)) };
  } catch {
    return undefined; // it is elsewhere, or the compiler will say what is wrong with it
  }
}

/** The text of each, by its path from the file's folder. An include through a macro is not seen. */
export function ownHeaders({ text, includeDir }: KernelFile): Map<string, string> {
  const found = new Map<string, { path: string; text: string }>();
  const follow = (source: string, folder: string) => {
    for (const [, name] of source.matchAll(/^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)/gm)) {
      for (const path of [resolve(folder, name), resolve(includeDir, name)]) {
        const header = found.size < MOST_HEADERS && readHeader(path);
        if (!header || found.has(header.real)) continue;
        found.set(header.real, { path, text: header.text });
        follow(header.text, dirname(path));
      }
    }
  };
  follow(text, includeDir);
  return new Map([...found.values()].map(({ path, text }) => [relative(includeDir, path), text]));
}
