/**
 * How much of a slide things take, in the pixels of notebooks/site/deck.css. These are estimates:
 * deck.js measures each slide in the browser, and shrinks one that turns out too full.
 */
import type { Element } from "hast";
import { selectAll } from "hast-util-select";
import { wordsOf } from "../page/tree.ts";

/** What is below a slide's title. */
export const BODY = { width: 1168, height: 596 };
/** Between one thing and the next. */
export const GAP = 14;
/** The width of the text beside a picture. */
export const COLUMN = 340;
export const COLUMN_GAP = 28;

export interface Type {
  line: number;
  /** The mean width of a character. */
  character: number;
  indent: number;
}

export const LEAD: Type = { line: 33, character: 12, indent: 0 };
export const POINT: Type = { line: 30, character: 10.6, indent: 30 };
export const CAPTION: Type = { line: 28, character: 10, indent: 0 };
const CODE: Type = { line: 22, character: 10.25, indent: 28 };
const CELL: Type = { line: 25, character: 9.8, indent: 24 };

export const LISTING_PADDING = 20;
const CELL_PADDING = 8;
const FORMULA_HEIGHT = 84;

function wrapped(characters: number, type: Type, width: number): number {
  return type.line * Math.max(1, Math.ceil(characters * type.character / (width - type.indent)));
}

export function textHeight(text: Element, type: Type, width: number): number {
  const formulas = selectAll(".displayed", text);
  const characters = formulas.reduce((sum, f) => sum - wordsOf(f).length, wordsOf(text).length);
  // A narrow column wastes more at the ends of its lines.
  const words = characters > 0 ? wrapped(characters, type, width - 30) : 0;
  const pictures = selectAll("img", text).map(({ properties }) => Number(properties.height));
  const breaks = selectAll("li li, p + p, pre, br", text).length;
  return words + formulas.length * FORMULA_HEIGHT + breaks * type.line + Math.max(0, ...pictures);
}

export function lineHeight(code: string): number {
  return wrapped(code.length, CODE, BODY.width);
}

/** The height of each of a table's rows. Where they do not fit, the widest columns wrap. */
export function rowHeights(rows: Element[]): number[] {
  const lengths = rows.map((row) => selectAll("th, td", row).map((cell) => wordsOf(cell).length));
  const wanted = (lengths[0] ?? []).map((_, c) =>
    CELL.indent + CELL.character * Math.max(...lengths.map((row) => row[c] ?? 0))
  );
  const total = (widest: number) => wanted.reduce((sum, w) => sum + Math.min(w, widest), 0);
  let widest = BODY.width;
  while (widest > 80 && total(widest) > BODY.width) widest -= 10;
  return lengths.map((row) =>
    CELL_PADDING + Math.max(CELL.line, ...row.map((length) => wrapped(length, CELL, widest)))
  );
}
