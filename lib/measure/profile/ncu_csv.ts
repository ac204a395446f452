// Reads the CSV that ncu prints, in either of its layouts: the raw page has a row for each launch
// and a column for each metric, and the details page has a row for each metric of each launch.
// @ts-types="@types/papaparse"
import Papa from "papaparse";
import type { DecimalMark } from "../../base/csv/numbers.ts";
import { InvalidArgumentError } from "../../base/errors.ts";
import {
  type Launch,
  METRIC_KEYS,
  type MetricKey,
  METRICS,
  STALL_KEYS,
  stallMetric,
  type StallReason,
} from "../../results/mod.ts";
import { derive } from "../../results/profile/combine.ts";
import { decimalMarkOf, parseValue } from "./ncu_values.ts";

/** A launch, and where it ran. */
export interface NcuLaunch extends Launch {
  stream: string;
  gpu: string;
}

interface Cell {
  text: string;
  unit: string;
}

/** A launch as printed. A name can have several cells, since sections reuse labels. */
interface Printed {
  name: string;
  stream: string;
  cells: Map<string, Cell[]>;
}

interface Table {
  delimiter: string;
  names: string[];
  units: string[];
  column: Map<string, number>;
  launches: Map<string, Printed>;
}

const NAME_COLUMNS = ["kernel name", "demangled name", "function name"];
/** One of those headings, with a delimiter beside it. */
const NAME_HEADING = new RegExp(
  NAME_COLUMNS.map((name) => `${name}[ "]*[,;\t]|[,;\t][ "]*${name}`).join("|"),
  "i",
);
const GPU_NAME = "device__attribute_display_name";

const namesOf = (key: MetricKey): string[] =>
  [METRICS[key].ncu ?? [], METRICS[key].aliases ?? []].flat().map((name) => name.toLowerCase());

/** The counter, and its label on the details page. */
const stallNames = (
  reason: StallReason,
): string[] => [stallMetric(reason), `stall ${reason.replaceAll("_", " ")}`];

const SOURCES = new Map(METRIC_KEYS.map((key) => [key, namesOf(key)]));
const WANTED = new Set([
  GPU_NAME,
  ...[...SOURCES.values()].flat(),
  ...STALL_KEYS.flatMap(stallNames),
]);

// Lines are split one by one, so that a stray quote in the program's own output spoils no other.
function split(line: string, delimiter: string): string[] {
  return Papa.parse<string[]>(line, { delimiter }).data[0]?.map((cell) => cell.trim()) ?? [];
}

function tableStartedBy(line: string): Table | undefined {
  const delimiter = NAME_HEADING.exec(line)?.[0].match(/[,;\t]/)?.[0];
  if (!delimiter) return undefined;
  // The program's last words come first on this line if it printed no newline after them.
  // A quoted cell before "ID" is not that, but a column that was moved.
  const start = Math.max(0, line.search(/(?<!"[,;\t])"ID"/i));
  // An export from ncu's window has the units in the header: "gpu__time_duration.sum [us]".
  const headings = split(line.slice(start), delimiter).map((cell) => cell.split(" ["));
  const names = headings.map(([name]) => name.toLowerCase());
  if (!names.includes("id") || !NAME_COLUMNS.some((name) => names.includes(name))) return undefined;
  return {
    delimiter,
    names,
    units: headings.map(([, unit = ""]) => unit.split("]")[0]),
    column: new Map(names.map((name, index) => [name, index])),
    launches: new Map(),
  };
}

function readRow(table: Table, line: string): void {
  const row = split(line, table.delimiter);
  const cell = (name: string): string | undefined => row[table.column.get(name) ?? -1];
  const isDetails = table.column.has("metric name");
  // Rule columns may be left off a details row. Anything shorter was cut off or is not ncu's.
  const needed = isDetails
    ? Math.max(table.column.get("metric name")!, table.column.get("metric value") ?? 0) + 1
    : table.names.length;
  const number = cell("id");
  if (!/^\d+$/.test(number ?? "")) {
    const isUnits = number === "" && row.length >= needed && row.some(Boolean);
    if (isUnits && !isDetails && !table.launches.size) table.units = row;
    return;
  }
  if (row.length < needed || line.split('"').length % 2 === 0) {
    if (row.length < 3 || !line.startsWith('"')) return;
    throw new InvalidArgumentError(`the row of launch ${number} is cut short`);
  }

  const id = `${cell("process id")} ${number}`;
  const launch = table.launches.getOrInsert(id, {
    name: NAME_COLUMNS.map(cell).find(Boolean) ?? "",
    stream: cell("stream") ?? "",
    cells: new Map<string, Cell[]>(),
  });
  const add = (name: string, text = "", unit = ""): void => {
    if (WANTED.has(name)) launch.cells.getOrInsert(name, []).push({ text, unit });
  };
  if (isDetails) add(cell("metric name")!.toLowerCase(), cell("metric value"), cell("metric unit"));
  // Every page has columns called "Block Size" and "Grid Size", which hold triples.
  else table.names.forEach((name, i) => name.includes(" ") || add(name, row[i], table.units[i]));
}

function interpret(printed: Printed, mark: DecimalMark | undefined): NcuLaunch {
  const cellsOf = (name: string): Cell[] => printed.cells.get(name) ?? [];
  const launch: NcuLaunch = {
    name: printed.name,
    stream: printed.stream,
    gpu: cellsOf(GPU_NAME)[0]?.text ?? "",
    metrics: {},
    stalls: {},
  };
  for (const [key, names] of SOURCES) {
    const value = names.flatMap(cellsOf)
      .map(({ text, unit }) => parseValue(text, unit, METRICS[key].unit, mark))
      .find((value) => value !== undefined);
    if (value !== undefined) launch.metrics[key] = value;
  }
  for (const reason of STALL_KEYS) {
    const [cell] = stallNames(reason).flatMap(cellsOf);
    const value = cell && parseValue(cell.text, cell.unit, "ratio", mark);
    if (value !== undefined) launch.stalls[reason] = value;
  }
  return { ...launch, metrics: derive(launch.metrics) };
}

/** The launches in ncu's output, in order; none if it has no table. */
export function parseNcuCsv(text: string): NcuLaunch[] {
  const tables: Table[] = [];
  for (const line of text.replace(/^\ufeff/, "").split(/\r\n?|\n/)) {
    const started = tableStartedBy(line);
    if (started) tables.push(started);
    else if (tables.length) readRow(tables.at(-1)!, line);
  }
  return tables.flatMap((table) => {
    const printed = [...table.launches.values()];
    const cells = printed.flatMap((launch) => [...launch.cells.values()].flat());
    const mark = decimalMarkOf(cells.map((cell) => cell.text));
    return printed.map((launch) => interpret(launch, mark));
  });
}
