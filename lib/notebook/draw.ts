/** The drawing kit, as cells get it. */
import * as kit from "../present/draw/mod.ts";
import { checked } from "./cell.ts";
import {
  callback,
  type Check,
  drawing,
  fields,
  finite,
  flag,
  integer,
  is,
  isRecord,
  list,
  name,
  optional,
  options,
  record,
  text as words,
} from "./checks.ts";

export type { Color, Drawing } from "../present/draw/mod.ts";

const count = integer({ min: 1 });
const color = is(
  "a CSS colour or an index into the palette",
  (value) => typeof value === "string" || Number.isFinite(value),
);
const colors: Check = (value, what) => {
  is("an object from labels to colours", isRecord)(value, what);
  for (const [label, each] of Object.entries(value as object)) {
    color(each, `the colour of ${label}`);
  }
};
const cell = is(
  "a side in pixels, or [width, height]",
  (value) =>
    Number.isFinite(value) ||
    Array.isArray(value) && value.length === 2 && value.every(Number.isFinite),
);
const shapes = is(
  "what rect, line, arrow, text or place gives, or an array of those",
  (value) => [value].flat().every((shape) => typeof shape === "string"),
);

const CAPTIONS = { title: words, note: words };
const STROKE = { stroke: color, thickness: finite, dashed: flag };
const POINT = { x: finite, y: finite };
const SIZE = { width: finite, height: finite };
const SEGMENT = { x1: finite, y1: finite, x2: finite, y2: finite, style: options(STROKE) };

const outline = record({ row: finite, col: finite }, {
  rows: finite,
  cols: finite,
  color,
  dashed: flag,
});
export const grid: typeof kit.grid = checked("draw.grid", {
  options: fields({ rows: count, cols: count }, {
    ...CAPTIONS,
    cell,
    color: callback,
    label: callback,
    rowLabel: callback,
    colLabel: callback,
    rules: fields({}, { rows: finite, cols: finite }),
    outlines: list(outline),
  }),
}, kit.grid);

export const tiles: typeof kit.tiles = checked("draw.tiles", {
  levels: list(record({ name: words, rows: count, cols: count }, { note: words }), 1),
}, kit.tiles);

const span = record({ start: finite, end: finite }, { label: words, color });
export const timeline: typeof kit.timeline = checked("draw.timeline", {
  options: fields({ lanes: list(record({ name: words, spans: list(span) })) }, {
    ...CAPTIONS,
    marks: list(record({ at: finite }, { label: words })),
    until: finite,
    axis: words,
    laneHeight: finite,
  }),
}, kit.timeline);

const field = record({ bits: integer() }, { label: words, color });
const word = record({ name: words, fields: list(field) }, { offset: finite });
export const bits: typeof kit.bits = checked("draw.bits", {
  options: fields({ words: list(word, 1) }, CAPTIONS),
}, kit.bits);

const step = record({ name: words }, { detail: words, via: words, color });
export const chain: typeof kit.chain = checked("draw.chain", {
  options: fields({ steps: list(step, 1) }, CAPTIONS),
}, kit.chain);

export const captioned: typeof kit.captioned = checked("draw.captioned", {
  drawing,
  captions: record({}, CAPTIONS),
}, kit.captioned);
export const row: typeof kit.row = checked("draw.row", { "...drawings": drawing }, kit.row);
export const column: typeof kit.column = checked(
  "draw.column",
  { "...drawings": drawing },
  kit.column,
);
export const legend: typeof kit.legend = checked("draw.legend", { entries: colors }, kit.legend);
export const hue: typeof kit.hue = checked(
  "draw.hue",
  { index: finite, count: optional(finite) },
  kit.hue,
);

export const sketch: typeof kit.sketch = checked(
  "draw.sketch",
  { ...SIZE, "...shapes": shapes },
  kit.sketch,
);
export const place: typeof kit.place = checked("draw.place", { ...POINT, drawing }, kit.place);
export const line: typeof kit.line = checked("draw.line", SEGMENT, kit.line);
export const arrow: typeof kit.arrow = checked("draw.arrow", SEGMENT, kit.arrow);
export const rect: typeof kit.rect = checked("draw.rect", {
  ...POINT,
  ...SIZE,
  style: options({ ...STROKE, fill: color }),
}, kit.rect);

const anchor = name("text anchor", () => ["start", "middle", "end"]);
export const text: typeof kit.text = checked("draw.text", {
  ...POINT,
  text: words,
  style: options({ anchor, size: finite, bold: flag, color }),
}, kit.text);
