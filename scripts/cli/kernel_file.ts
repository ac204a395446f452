/** What the tasks that take a user's kernel file share. */
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { InvalidArgumentError } from "../../lib/base/errors.ts";
import { explained } from "../../lib/base/files.ts";
import { quote } from "../../lib/base/names.ts";
import { setConfinement } from "../../lib/emulate/confinement.ts";
import type { BuildOptions } from "../../lib/emulate/source.ts";
import { DEFAULT_LIMITS } from "../../lib/emulate/supervisor.ts";
import { rungNames } from "../../lib/native/rungs.ts";
import { LEVEL_NAMES } from "../../lib/workbench/judge/levels.ts";
import type { Flags } from "./command.ts";
import { integerFlag } from "./flags.ts";

export const BUILD_OPTIONS = {
  call: {
    value: "STATEMENT",
    help: 'How to call the file, such as "solve(A, B, C, M, N, K)". Default: as its author does.',
  },
  kernel: {
    value: "NAME",
    help: "The one kernel or launcher to take from a file that has several.",
  },
  I: { value: "DIR", repeatable: true, help: "Look for headers in DIR too." },
  D: { value: "NAME[=VALUE]", repeatable: true, help: "Define a macro." },
  source: { value: "FILE", repeatable: true, help: "Compile this source with the file." },
} as const;

/** An option that is not given is left out, so that it does not change a stored verdict's digest. */
export function parseBuildFlags(flags: Flags<typeof BUILD_OPTIONS>): BuildOptions {
  const resolveAll = (flag: string, paths: string[], kind: "directory" | "file") =>
    paths.map((path) => {
      const stats = explained(`read ${path}`, () => statSync(path));
      if (kind === "file" ? stats.isFile() : stats.isDirectory()) return resolve(path);
      throw new InvalidArgumentError(`${flag} needs a ${kind}, and ${path} is not one`);
    });
  const invalid = flags.D.find((each) => !/^[A-Za-z_]\w*(?:\([\w, .]*\))?(?:=.*)?$/.test(each));
  if (invalid) throw new InvalidArgumentError(`-D needs NAME or NAME=VALUE, not ${quote(invalid)}`);
  if (flags.call && flags.kernel) {
    throw new InvalidArgumentError("--call and --kernel cannot both be given");
  }
  return {
    ...flags.I.length && { includeDirectories: resolveAll("-I", flags.I, "directory") },
    ...flags.D.length && { defines: flags.D },
    ...flags.source.length && { sources: resolveAll("--source", flags.source, "file") },
    ...flags.kernel && { kernel: flags.kernel },
  };
}

export const REQUIRE_OPTION = {
  value: "LEVEL",
  help: `The level that an ordinary file must reach: ${
    LEVEL_NAMES.join(", ")
  }. Default: whole-tiles.`,
} as const;

export const MEMORY_LIMIT_OPTION = {
  value: "MiB",
  help: `For one file's processes, its compiler included. Default: ${DEFAULT_LIMITS.mebibytes}.`,
} as const;

export function parseMemoryLimit(text: string | undefined): number {
  const range = { min: 256, max: 2 ** 20 };
  return integerFlag("--memory-limit", text, range) ?? DEFAULT_LIMITS.mebibytes;
}

/** For a task that compiles in its own process. The compiler gets at least the default time. */
export function applyLimits(memoryLimit: string | undefined, timeoutSeconds = 0): void {
  const seconds = Math.max(timeoutSeconds, DEFAULT_LIMITS.seconds);
  setConfinement({ limits: { seconds, mebibytes: parseMemoryLimit(memoryLimit) } });
}

/** Anything else is taken for a rung, so that a mistyped one gets a suggestion. */
export function namesFile(typed: string): boolean {
  return /[./]/.test(typed) || (!rungNames().includes(typed) && existsSync(typed));
}

export function sayBuilding(): void {
  console.error("Building the CPU emulator, which is done once.");
}
