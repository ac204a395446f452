// What a folder of kernels holds.
import { Buffer, isUtf8 } from "node:buffer";
import { spawnSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { InvalidArgumentError, ToolError } from "../../base/errors.ts";
import { explained } from "../../base/files.ts";
import { someNames } from "../../base/names.ts";

const NATURAL = new Intl.Collator("en", { numeric: true });

/** As people number their files: 2 before 10, and "v1.cu" before "v1_tiled.cu" and "v1b.cu". */
function naturally(a: string, b: string): number {
  return NATURAL.compare(stemOf(a), stemOf(b)) || Number(a > b) - Number(a < b);
}

export const sortNaturally = <T>(items: readonly T[], getName: (item: T) => string): T[] =>
  items.toSorted((a, b) => naturally(getName(a), getName(b)));

export const isKernel = (name: string): boolean => /\.cu$/i.test(name);
export const stemOf = (name: string): string => name.replace(/\.cuh?$/i, "");

export interface Entry {
  name: string;
  path: string;
  isFolder: boolean;
  isLink: boolean;
}

/** An archive made on Windows can leave such a name, which no JavaScript path can spell. */
export function checkSpelling(path: string): void {
  if (!path.includes("\uFFFD")) return;
  throw new InvalidArgumentError("a name in its path is not in UTF-8; rename it, as convmv does");
}

/** In natural order, without what editors and archivers leave behind. */
export function entriesOf(dir: string): Entry[] {
  checkSpelling(dir);
  if (!explained(`read ${dir}`, () => statSync(dir)).isDirectory()) {
    throw new InvalidArgumentError(`${dir} is a file; name a folder of .cu files`);
  }
  explained(`read ${dir}`, () => accessSync(dir, constants.R_OK | constants.X_OK));
  // Deno's own listing leaves out a name that is not UTF-8, and with it a student.
  const find = [`${resolve(dir)}/`, "-mindepth", "1", "-maxdepth", "1", "-printf", "%y%Y%f\\0"];
  const { stdout, error } = spawnSync("find", find, { maxBuffer: 2 ** 28 });
  if (error) throw new ToolError(`cannot list ${dir} with find: ${error.message}`);
  return stdout.toString("latin1").split("\0").filter(Boolean).map((line): Entry => {
    const bytes = Buffer.from(line.slice(2), "latin1");
    const [name, path] = [bytes.toString(isUtf8(bytes) ? "utf8" : "latin1"), join(dir, `${bytes}`)];
    return { name, path, isLink: line[0] === "l", isFolder: line[1] === "d" };
  }).filter(({ name }) => !/^(?:\.|__MACOSX$)/.test(name)).sort((a, b) =>
    naturally(a.name, b.name)
  );
}

/** Such as "it holds a.zip, b/". */
export function whatItHolds(entries: readonly Entry[]): string {
  const names = entries.map(({ name, isFolder }) => isFolder ? `${name}/` : name);
  return names.length ? `it holds ${someNames(names)}` : "it is empty";
}

const MOST_NAME_LETTERS = 48;

/** A file name for each, which any system and any link can hold, and which no two share. */
export function fileNamesFor(names: readonly string[]): string[] {
  const taken = new Set<string>();
  return names.map((name) => {
    const letters = [...name.normalize().replace(/[^\p{L}\p{M}\p{N}.-]+|^[.-]/gu, "_")];
    const base = letters.slice(0, MOST_NAME_LETTERS).join("");
    let free = base;
    for (let n = 2; taken.has(free.toLowerCase()); n++) free = `${base}-${n}`;
    taken.add(free.toLowerCase());
    return free;
  });
}
