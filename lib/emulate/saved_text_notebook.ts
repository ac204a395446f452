// The CUDA programs in a Jupyter notebook.
import { posix } from "node:path";
import { InvalidArgumentError } from "../base/errors.ts";
import { includesIn } from "../native/headers.ts";
import { normalizeSource } from "./saved_text.ts";
import { hasKernelKeyword } from "./saved_text_tokens.ts";

interface WrittenFile {
  fileName: string;
  text: string;
  /** Of the last cell that wrote to it, counting from 1. */
  cellNumber: number;
}

export interface NotebookProgram extends WrittenFile {
  /** The written files that it includes, by relative paths that have no "..". */
  headers: Record<string, string>;
}

const CPP_FILE = /\.(?:cu|cuh|c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl)$/i;
const HEADER_FILE = /\.(?:cuh|h|hh|hpp|hxx|inc|inl)$/i;
const CELL_MAGIC = /^[ \t]*%%(writefile|file|cuda_group_save|cuda|cu|gpu|nvcc)\b(.*)/m;
const PYTHON_STRING = /(?:\b([rfbu]{1,2}))?("""|''')((?:\\[^]|[^\\])*?)\2/gi;
const PYTHON_ESCAPES: Record<string, string> = { n: "\n", t: "\t", "\n": "" };

/** The source of each cell, which is empty for a Markdown cell. */
function parseCells(json: string, name: string): string[] {
  try {
    const cells: { cell_type: string; source: string | string[] }[] = JSON.parse(json).cells;
    return cells.map(({ cell_type, source }) =>
      cell_type === "markdown" ? "" : [source].flat().join("").replace(/\r\n?/g, "\n")
    );
  } catch {
    throw new InvalidArgumentError(`${name} is not a Jupyter notebook: expected JSON with "cells"`);
  }
}

function parseMagic(magic: string, argumentText: string) {
  const words = [...argumentText.matchAll(/"([^"]*)"|'([^']*)'|[^\s=]+/g)]
    .map(([word, doubleQuoted, singleQuoted]) => doubleQuoted ?? singleQuoted ?? word);
  const path = magic.endsWith("file")
    ? words.find((word) => !word.startsWith("-"))
    : words.find((_, index) => ["-n", "--name"].includes(words[index - 1]));
  return {
    path,
    isAppend: magic.endsWith("file") && words.some((w) => /^(?:-a|--append)$/.test(w)),
  };
}

function evaluatePythonString([, prefix = "", , body]: RegExpExecArray): string {
  const text = /f/i.test(prefix) ? body.replace(/([{}])\1/g, "$1") : body;
  if (/r/i.test(prefix)) return text;
  return text.replace(/\\([nt\n\\'"])/g, (_, escaped) => PYTHON_ESCAPES[escaped] ?? escaped);
}

/** The CUDA of a cell with no magic: the whole cell, or the triple-quoted strings of its Python. */
function listUnnamedPrograms(cell: string): string[] {
  const outsideStrings = cell.replace(PYTHON_STRING, "").replace(/^[ \t]*[#!].*/gm, "");
  if (hasKernelKeyword(outsideStrings) && outsideStrings.includes(";")) return [cell];
  return [...cell.matchAll(PYTHON_STRING)].map(evaluatePythonString)
    .filter((text) => hasKernelKeyword(text) && text.includes(";"));
}

/** The files as they are after the last cell, in the order of their last writes. */
function replayCells(cells: string[]): WrittenFile[] {
  const files = new Map<string, WrittenFile>();
  for (const [index, cell] of cells.entries()) {
    const cellNumber = index + 1;
    const writeFile = (fileName: string, text: string) => {
      files.delete(fileName);
      files.set(fileName, { fileName, text: normalizeSource(text), cellNumber });
    };
    const magic = CELL_MAGIC.exec(cell);
    const { path, isAppend } = magic ? parseMagic(magic[1], magic[2]) : {};
    if (!magic || path && !CPP_FILE.test(path)) {
      listUnnamedPrograms(cell).forEach((text, count) =>
        writeFile(`cell_${cellNumber}${count ? `_${count + 1}` : ""}.cu`, text)
      );
      continue;
    }
    const fileName = posix.normalize(path ?? `cell_${cellNumber}.cu`);
    // The line of the magic stays, empty, so that line numbers are the cell's.
    const body = cell.slice(magic.index + magic[0].length);
    writeFile(fileName, (isAppend && files.get(fileName)?.text || "") + body);
  }
  return [...files.values()];
}

/** An `#include` of a written file by an absolute path, or through "..", gets its base name. */
function attachHeaders(program: WrittenFile, files: WrittenFile[]): NotebookProgram {
  const headers = new Map<string, string>();
  function resolveIncludes({ fileName, text }: WrittenFile): string {
    for (const name of includesIn(text)) {
      const header = files.find((file) => file.fileName === posix.join(fileName, "..", name)) ??
        files.findLast((file) => posix.basename(file.fileName) === posix.basename(name));
      if (!header || header === program) continue;
      const isOutside = posix.isAbsolute(name) || name.split("/").includes("..");
      const key = isOutside ? posix.basename(name) : posix.normalize(name);
      if (isOutside) text = text.replaceAll(`"${name}"`, () => `"${key}"`);
      if (headers.has(key)) continue;
      headers.set(key, ""); // ends a cycle of includes
      headers.set(key, resolveIncludes(header));
    }
    return text;
  }
  return { ...program, text: resolveIncludes(program), headers: Object.fromEntries(headers) };
}

export const hasKernel = ({ text, headers }: NotebookProgram): boolean =>
  [text, ...Object.values(headers)].some(hasKernelKeyword);

/** In the notebook's order. At least one has a kernel. `name` is the notebook's, for messages. */
export function extractNotebook(json: string, name = "the file"): NotebookProgram[] {
  const files = replayCells(parseCells(json, name));
  const all = files.map((file) => attachHeaders(file, files));
  const sources = all.filter(({ fileName }) => !HEADER_FILE.test(fileName));
  // A header is a program only if no source has a kernel.
  const programs = [sources, all].find((each) => each.some(hasKernel));
  if (programs) return programs;
  throw new InvalidArgumentError(
    `${name} is a notebook with no CUDA kernel: no code cell defines a __global__ function`,
  );
}
