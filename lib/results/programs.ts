/** programs.csv: whole programs, run plainly, with the drop-in, and with TF32 allowed. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { formatCsv, unescapeCell } from "../base/csv/cells.ts";
import { columnMarks, onlyReading, readings } from "../base/csv/numbers.ts";
import { readSheet } from "../base/csv/sheet.ts";
import { InvalidArgumentError, within } from "../base/errors.ts";
import { readSpreadsheet } from "../base/csv/spreadsheet.ts";
import { oneOf } from "../base/names.ts";

export const PROGRAMS_FILE = "programs.csv";

const VERSION = 1;
export const MODES = ["plain", "accelerated", "tf32"] as const;
export type Mode = typeof MODES[number];

const PROVENANCE = ["software", "run", "date", "gpu", "driver", "commit", "sources"] as const;
const FIGURES = { stepMs: "step_ms", steps: "steps", loss: "loss", error: "error", taken: "taken" };

export interface ProgramRow extends Record<typeof PROVENANCE[number], string> {
  program: string;
  mode: Mode;
  /** The median of so many timed steps. */
  stepMs: number;
  steps: number;
  /** After ten steps of training. */
  loss?: number;
  /** Of the program's first result, relative to FP64's. */
  error: number;
  /** The share of cuBLAS's arithmetic that the drop-in took, from 0 to 1. */
  taken?: number;
}

const FIELDS = Object.keys(FIGURES) as (keyof typeof FIGURES)[];
const HEADER = ["format_version", "program", "mode", ...Object.values(FIGURES), ...PROVENANCE];

export function formatPrograms(rows: readonly ProgramRow[]): string {
  return formatCsv(
    HEADER,
    rows.map((row) => [
      ...[VERSION, row.program, row.mode],
      ...FIELDS.map((field) => row[field] && Number(row[field].toPrecision(9))),
      ...PROVENANCE.map((field) => row[field]),
    ]),
  );
}

export function parsePrograms(text: string): ProgramRow[] {
  const { header, rows } = readSheet(text, HEADER, "not a file of programs");
  const marks = columnMarks(
    header.map((name, at) =>
      Object.values(FIGURES).includes(name) ? rows.map(({ cells }) => cells[at] ?? "") : []
    ),
  );
  const usual = text.startsWith("format_version,") ? "." : undefined;
  return rows.map(({ number, cells }) =>
    within(`row ${number}`, () => {
      const cell = (name: string) => unescapeCell(cells[header.indexOf(name)] ?? "");
      if (!readings(cell("format_version")).includes(VERSION)) {
        throw new InvalidArgumentError(`it is not in format ${VERSION}`);
      }
      const figure = (name: string) =>
        within(name, () =>
          onlyReading(
            cell(name),
            readings(cell(name), marks[header.indexOf(name)] ?? usual, Number.isFinite),
          ));
      return {
        program: cell("program"),
        mode: oneOf("mode", cell("mode"), MODES),
        stepMs: figure("step_ms"),
        steps: figure("steps"),
        loss: cell("loss") ? figure("loss") : undefined,
        error: figure("error"),
        taken: cell("taken") ? figure("taken") : undefined,
        ...Object.fromEntries(PROVENANCE.map((field) => [field, cell(field)])),
      } as ProgramRow;
    })
  );
}

/** The rows of a run folder; none if it has no such file. */
export function readPrograms(dir: string): ProgramRow[] {
  const path = join(dir, PROGRAMS_FILE);
  if (!existsSync(path)) return [];
  const text = readSpreadsheet(path);
  return text.trim() ? within(path, () => parsePrograms(text)) : [];
}

export type Comparison = { plain: ProgramRow } & Partial<Record<Mode, ProgramRow>>;

/** For each program, the rows of the last run that measured it plainly. */
export function comparisons(rows: readonly ProgramRow[]): Comparison[] {
  const latest = new Map(
    rows.filter(({ mode }) => mode === "plain").map((row) => [row.program, row]),
  );
  return [...latest.values()].map((plain) => {
    const own = rows.filter(({ program, run }) => program === plain.program && run === plain.run);
    return { ...Object.fromEntries(own.map((row) => [row.mode, row])), plain };
  });
}

/** How far a row's loss is from the plain run's, relatively. */
export function lossGap(row: ProgramRow | undefined, plain: ProgramRow): number | undefined {
  if (row?.loss === undefined || plain.loss === undefined) return undefined;
  return Math.abs(row.loss / plain.loss - 1);
}

/** Four digits. */
const MOST_LOSS_GAP = 1e-4;
/** The drop-in's sums are ordered otherwise, so on one sample it may be the less lucky. */
const MOST_ERROR_RATIO = 2;

/** Why the accelerated run's results cannot be trusted, if they cannot. */
export function faultOf({ plain, accelerated }: Comparison): string | undefined {
  if (!accelerated) return undefined;
  if (!((lossGap(accelerated, plain) ?? 0) <= MOST_LOSS_GAP)) {
    return `${plain.program}: the loss is ${accelerated.loss} with the drop-in and ${plain.loss} without`;
  }
  if (!(accelerated.error <= MOST_ERROR_RATIO * plain.error)) {
    return `${plain.program}: the error is ${accelerated.error} with the drop-in and ${plain.error} without`;
  }
}
