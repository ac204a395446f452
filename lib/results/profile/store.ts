// ncu.csv: for each kernel a row for the whole call, then a row for each of its launches.
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Cell, formatCsv, unescapeCell } from "../../base/csv/cells.ts";
import { columnMarks, onlyReading, readings } from "../../base/csv/numbers.ts";
import { readSheet } from "../../base/csv/sheet.ts";
import { InvalidArgumentError, within } from "../../base/errors.ts";
import { readSpreadsheet } from "../../base/csv/spreadsheet.ts";
import { writeAtomic } from "../../base/files.ts";
import { formatShape, parseShape } from "../../base/shapes.ts";
import { METRIC_KEYS, STALL_KEYS } from "./metrics.ts";
import type { Counters, Profile } from "./profile.ts";

export const PROFILES_FILE = "ncu.csv";

const VERSION = 1;
const WHOLE_CALL = "all";
const PROVENANCE = ["gpu", "date", "commit", "sources", "ncu"] as const;
const LEADING = ["format", "kernel", "shape", "launch", "function", ...PROVENANCE];

const metricColumn = (key: string): string => key.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`);
const stallColumn = (reason: string): string => `stall_${reason}`;

const FIGURES = [...METRIC_KEYS.map(metricColumn), ...STALL_KEYS.map(stallColumn)];

export function formatProfiles(profiles: readonly Profile[]): string {
  const rows = profiles.flatMap((p) => {
    const row = (launch: Cell, name: string, { metrics, stalls }: Counters): Cell[] => [
      ...[VERSION, p.kernel, p.shape && formatShape(p.shape), launch, name],
      ...PROVENANCE.map((field) => p[field]),
      ...[...METRIC_KEYS.map((key) => metrics[key]), ...STALL_KEYS.map((key) => stalls[key])]
        .map((value) => value && Number(value.toFixed(4))),
    ];
    return [row(WHOLE_CALL, "", p), ...p.launches.map((launch, i) => row(i, launch.name, launch))];
  });
  return formatCsv([...LEADING, ...FIGURES], rows);
}

export function parseProfiles(text: string): Profile[] {
  if (!text.trim()) return [];
  const { header, rows } = readSheet(
    text,
    LEADING,
    "not a file of profiles (`profile --import` reads ncu's own CSV)",
  );
  const marks = columnMarks(
    header.map((name, at) =>
      FIGURES.includes(name) ? rows.map(({ cells }) => cells[at] ?? "") : []
    ),
  );
  // With commas between its cells and no sign of a decimal comma, it is as this module wrote it.
  const usual = text.startsWith("format,") ? "." : undefined;

  const profiles: Profile[] = [];
  for (const { number, cells } of rows) {
    const cell = (name: string) => unescapeCell(cells[header.indexOf(name)] ?? "");
    const read = (name: string) => {
      const values = readings(cell(name), marks[header.indexOf(name)] ?? usual, Number.isFinite);
      return within(`${name} in row ${number}`, () => onlyReading(cell(name), values));
    };
    const numbers = <K extends string>(keys: readonly K[], columnOf: (key: K) => string) =>
      Object.fromEntries(
        keys.filter((key) => cell(columnOf(key))).map((key) => [key, read(columnOf(key))]),
      );
    const bad = (why: string) => new InvalidArgumentError(`row ${number} ${why}`);

    if (!readings(cell("format")).includes(VERSION)) throw bad(`is not in format ${VERSION}`);
    const counters = {
      metrics: numbers(METRIC_KEYS, metricColumn),
      stalls: numbers(STALL_KEYS, stallColumn),
    };
    const kernel = cell("kernel"), last = profiles.at(-1);
    if (cell("launch").toLowerCase() === WHOLE_CALL) {
      const shape = cell("shape") ? parseShape(cell("shape")) : undefined;
      const [gpu, date, commit, sources, ncu] = PROVENANCE.map(cell);
      profiles.push({ kernel, shape, gpu, date, commit, sources, ncu, ...counters, launches: [] });
    } else if (last?.kernel === kernel) last.launches.push({ name: cell("function"), ...counters });
    else throw bad(`does not follow the "${WHOLE_CALL}" row of its kernel`);
  }
  return profiles;
}

/** The profiles in a file or a run folder; none if there is no such file. */
export function readProfiles(path: string): Profile[] {
  if (!existsSync(path)) return [];
  if (statSync(path).isDirectory()) return readProfiles(join(path, PROFILES_FILE));
  const text = readSpreadsheet(path);
  return within(path, () => parseProfiles(text));
}

export function writeProfiles(file: string, profiles: readonly Profile[]): void {
  writeAtomic(file, formatProfiles(profiles));
}
