import { closeSync, openSync, readSync, statSync } from "node:fs";
import { basename } from "node:path";
import { InvalidArgumentError, messageOf } from "../../base/errors.ts";
import { explained, readText } from "../../base/files.ts";
import type { Shape } from "../../base/shapes.ts";
import type { Profile } from "../../results/mod.ts";
import { assemble } from "./assemble.ts";
import { parseNcuCsv } from "./ncu_csv.ts";

/** About 4,000 launches of `--set full`. */
export const MAX_NCU_BYTES: number = 64 * 1024 * 1024;

const WHY_EMPTY: readonly (readonly [RegExp, string])[] = [
  [/ERR_NVGPUCTRPERM/, "ncu had no permission to read the GPU's counters (ERR_NVGPUCTRPERM)"],
  [/No kernels were profiled/, "ncu profiled no kernel"],
  [/"Invocations"/, "it is a summary: save it again without --print-summary"],
];

const REPORT_MAGIC = "NVR\0";

/** Tests the raw bytes, since decoding can take the magic for UTF-16. A pipe is not consumed. */
function isBinaryReport(path: string): boolean {
  if (!statSync(path).isFile()) return false;
  const header = new Uint8Array(REPORT_MAGIC.length);
  const descriptor = openSync(path, "r");
  try {
    const byteCount = readSync(descriptor, header);
    return String.fromCharCode(...header.subarray(0, byteCount)) === REPORT_MAGIC;
  } finally {
    closeSync(descriptor);
  }
}

/** Reads a file that `ncu --csv` wrote, as one profile that holds all of its launches. */
export function importProfile(path: string, as: { label?: string; shape?: Shape } = {}): Profile {
  if (explained(`read ${path}`, () => isBinaryReport(path))) {
    throw new InvalidArgumentError(
      `Cannot import ${path}: it is a binary report: convert it with ` +
        "`ncu --import FILE --csv --page raw`",
    );
  }
  const text = readText(path, MAX_NCU_BYTES);
  try {
    const launches = parseNcuCsv(text);
    if (!launches.length) {
      const why = WHY_EMPTY.find(([pattern]) => pattern.test(text))?.[1];
      throw new InvalidArgumentError(why ?? "it has no table of launches from `ncu --csv`");
    }
    if (!launches.some(({ metrics, stalls }) => Object.keys({ ...metrics, ...stalls }).length)) {
      const held = [...new Set(text.match(/\b[a-z]\w*__\w+(\.\w+)*/g))].slice(0, 3).join(", ");
      throw new InvalidArgumentError(
        "this release knows none of the metrics that it has values for" +
          `${held && ` (it names ${held})`}; docs/profiling.md lists the known ones, ` +
          "and `ncu --set full` collects most",
      );
    }
    const label = as.label ?? basename(path).replace(/\.csv$/i, "");
    return assemble(label, launches, { shape: as.shape });
  } catch (error) {
    throw new InvalidArgumentError(`Cannot import ${path}: ${messageOf(error)}`);
  }
}
