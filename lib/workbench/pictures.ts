/** The workbench's two pictures: where C is wrong, and what one warp touches. */
import * as draw from "../present/draw/mod.ts";
import { laneLabel, type WarpPicture, WORDS_PER_ROW, WORDS_PER_SECTOR } from "./explain/warp.ts";
import { type ErrorMap, LEGEND } from "./judge/error_map.ts";

const MARK_COLORS = ["#d7ecdf", "#d55e00", "#8e4fb0", "#4b5563", "#e69f00"];
const CELL_PIXELS = 8;

export function mapDrawing({ cells, cellRows, cellCols }: ErrorMap): draw.Drawing {
  const width = Math.max(CELL_PIXELS, Math.floor(256 / cells[0].length));
  const height = Math.min(32, Math.max(CELL_PIXELS, width * cellRows / cellCols));
  // One rectangle for each run of equal cells keeps the notebook small.
  const shapes = cells.flatMap((line, row) =>
    line.flatMap((mark, col) => {
      if (mark === null || mark === line[col - 1]) return [];
      const length = [...line.slice(col), null].findIndex((other) => other !== mark);
      const color = MARK_COLORS[mark];
      return draw.rect(col * width, row * height, length * width, height, {
        fill: color,
        stroke: color,
      });
    })
  );
  const used = LEGEND.map(({ label }, mark) => [label, MARK_COLORS[mark]] as const)
    .filter((_, mark) => cells.some((line) => line.includes(mark)));
  const map = draw.sketch(width * cells[0].length, height * cells.length, shapes);
  return draw.column(
    draw.captioned(map, { title: `C, in cells of ${cellRows}×${cellCols}` }),
    draw.legend(Object.fromEntries(used)),
  );
}

export function warpDrawing({ title, key, rows }: WarpPicture): draw.Drawing {
  const lanesAt = (row: number, col: number) => rows[row].words[col];
  return draw.grid({
    title,
    note: key,
    rows: Math.min(rows.length, 32),
    cols: WORDS_PER_ROW,
    cell: [21, 16],
    color: (row, col) => lanesAt(row, col).length ? draw.hue(lanesAt(row, col)[0]) : null,
    label: (row, col) => laneLabel(lanesAt(row, col)),
    rowLabel: (row) => rows[row].index,
    rules: { cols: WORDS_PER_SECTOR },
  });
}

/** Several loads of one kind, one under another, which share a key. */
export function loadsDrawing(title: string, loads: WarpPicture[]): draw.Drawing {
  const drawings = loads.map((load) => warpDrawing({ ...load, key: "" }));
  return draw.captioned(draw.column(...drawings), { title, note: loads[0].key });
}
