/** Results on disk: run folders and the published run. */
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { join, resolve, sep } from "node:path";
import { readSpreadsheet } from "../base/csv/spreadsheet.ts";
import { InvalidArgumentError, within } from "../base/errors.ts";
import { explained, writeAtomic } from "../base/files.ts";
import { PUBLISHED_DIR, runsDir } from "../base/paths.ts";
import { formatResults } from "./format.ts";
import { parseResults } from "./parse.ts";
import type { Row } from "./row.ts";

/** The name of the results file in a run folder. */
export const RESULTS_FILE = "raw.csv";

/** Reads a results file, or that of a run folder. */
export function readResults(path: string): Row[] {
  const isFolder = explained(`read ${path}`, () => fs.statSync(path).isDirectory());
  const file = isFolder ? join(path, RESULTS_FILE) : path;
  const text = readSpreadsheet(file);
  return within(file, () => parseResults(text));
}

/** Replaces `file` with all of `rows`. Call it after each row, and an interrupt loses nothing. */
export function writeResults(file: string, rows: readonly Row[]): void {
  writeAtomic(file, formatResults(rows));
}

/** The published run, or no rows if there is none. */
export function loadPublished(dir: string = PUBLISHED_DIR): Row[] {
  return fs.existsSync(join(dir, RESULTS_FILE)) ? readResults(dir) : [];
}

/** Such as "20260102-030405-9f3a1c": it sorts by time, in UTC. */
export function newRunId(now: Date = new Date()): string {
  const stamp = now.toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${stamp}-${randomBytes(3).toString("hex")}`;
}

export interface RunFolder {
  /** For the `run` field of the rows. */
  id: string;
  dir: string;
  /** The path of `claim` in `dir`. */
  file: string;
}

/**
 * Reserves a folder for one run: a new one under runs/, or `out` if the user named one. If `out`
 * already has the file `claim`, from an earlier run or from one in progress, the run gets a new
 * folder inside `out`. The claim is an empty file until the run writes it.
 */
export function createRunFolder(out?: string, claim: string = RESULTS_FILE): RunFolder {
  const id = newRunId();
  const reserve = (dir: string): RunFolder | undefined =>
    explained(`write to ${dir}`, () => {
      fs.mkdirSync(dir, { recursive: true });
      const file = join(dir, claim);
      try {
        fs.writeFileSync(file, "", { flag: "wx" });
        return { id, dir, file };
      } catch (error) {
        if ((error as { code?: string }).code !== "EEXIST") throw error;
      }
    });
  if (out !== undefined) refusePublishedDir(out);
  return (out === undefined ? undefined : reserve(out)) ?? reserve(join(out ?? runsDir(), id)) ??
    createRunFolder(out, claim);
}

export function refusePublishedDir(out: string): void {
  if (`${resolve(out)}${sep}`.startsWith(`${PUBLISHED_DIR}${sep}`)) {
    throw new InvalidArgumentError(
      `${out} is for the published run; write elsewhere, then use \`deno task publish\``,
    );
  }
}
