/** Keeps the results of slow tools in the build folder, for later processes. */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { writeAtomic } from "./files.ts";
import { buildDir } from "./paths.ts";

/** For a key. It changes when the program is replaced. */
export function versionOf(program: string | undefined): string {
  const stats = program ? statSync(program) : undefined;
  return `${program} ${stats?.size} ${stats?.mtimeMs}`;
}

/**
 * What `make` gave when it last ran for this `name`, if that was with the same `key`. A name keeps
 * one value, so the cache does not grow as sources are edited. The value must survive JSON.
 */
export async function cached<T>(
  name: string,
  key: string,
  make: () => Promise<T>,
  folder: string = join(buildDir(), "cache"),
): Promise<T> {
  const path = join(folder, `${name}.json`);
  try {
    const kept: { key: string; value: T } = JSON.parse(readFileSync(path, "utf8"));
    if (kept.key === key) return kept.value;
  } catch {
    // Missing or damaged, so it is made again.
  }
  const value = await make();
  try {
    writeAtomic(path, JSON.stringify({ key, value }));
  } catch {
    // A folder that cannot be written costs only time.
  }
  return value;
}
