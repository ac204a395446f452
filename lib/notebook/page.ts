/** The words, tables and pictures that a cell makes of its own figures, as cells get them. */
import { InvalidArgumentError } from "../base/errors.ts";
import { formatBytes, formatNumber } from "../base/numbers.ts";
import { checked, stoppable } from "./cell.ts";
import {
  drawing,
  fields,
  finite,
  is,
  isRecord,
  list,
  number,
  optional,
  printable,
  record,
  text,
} from "./checks.ts";
import * as display from "./display.ts";
import * as words from "./words.ts";

const measured = optional(number);

export const bytes: typeof formatBytes = checked("bytes", { count: number }, formatBytes);
export const figure: typeof formatNumber = checked("figure", { value: measured }, formatNumber);
export const relativeSpeed: typeof words.relativeSpeed = checked("relativeSpeed", {
  ratio: measured,
}, words.relativeSpeed);
export const depending: typeof words.depending = checked("depending", {
  ratio: number,
  wordings: fields({ above: text, below: text }, { level: text }),
}, words.depending);

export const say: typeof display.say = stoppable("say", {
  template: is(
    "text between backticks",
    (value) => [value].flat().every((part) => typeof part === "string"),
  ),
  "...the values": printable,
}, display.say);

export const table: typeof display.table = stoppable("table", {
  header: list(text, 1),
  rows: list(list(printable)),
}, (header, rows) => {
  const long = rows.findIndex((row) => row.length > header.length);
  if (long < 0) return display.table(header, rows);
  throw new InvalidArgumentError(
    `table: rows[${long}] has ${rows[long].length} cells, and the header only ${header.length}`,
  );
});

export const picture: typeof display.picture = stoppable(
  "picture",
  { description: text, drawing },
  display.picture,
);

export const plot: typeof display.plot = stoppable("plot", {
  figure: record({
    data: list(is("a Plotly trace", isRecord)),
    layout: record({ width: finite, height: finite }),
    alt: text,
  }),
}, display.plot);
