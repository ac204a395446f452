// The generated blocks about whole programs under the drop-in.
import type { ProgramRow } from "../../results/programs.ts";
import { paragraphs } from "../markdown.ts";
import { conditions, errorTable, speedTable, type Table } from "../programs.ts";
import { markdownTable } from "../table.ts";
import { NOT_MEASURED } from "./cells.ts";

const block =
  (tableOf: (rows: readonly ProgramRow[]) => Table) => (rows: readonly ProgramRow[]): string => {
    const [header, lines] = tableOf(rows);
    return lines.length
      ? paragraphs(markdownTable(header, lines, 1), conditions(rows))
      : NOT_MEASURED;
  };

export const speeds = block(speedTable);
export const errors = block(errorTable);
