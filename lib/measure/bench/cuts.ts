/** Says what a run left out to fit the GPU. */
import { shapeLabel } from "../../base/shapes.ts";
import type { Row, RunInfo } from "../../results/mod.ts";
import type { Cut } from "./bench.ts";
import { CELL_SECONDS, DEFAULT_RUNS } from "./budget.ts";

export interface CutCell {
  row: Row;
  cut: Cut;
}

const MOST_NAMED = 4;

const SENTENCES: Record<Cut, (cells: string) => string> = {
  runs: (cells) =>
    `fewer than ${DEFAULT_RUNS} runs, to save time on this GPU: ${cells}. --runs N sets the number.`,
  time: (cells) =>
    `skipped to keep within ${CELL_SECONDS} s a kernel: ${cells}. --runs N lifts that cap.`,
  memory: (cells) =>
    `skipped for lack of memory on this GPU: ${cells}. --shapes takes smaller ones.`,
};

/** Such as "v0_naive at 4096³; 12 kernels at 8192³". */
function listed(rows: Row[]): string {
  return [...new Set(rows.map((row) => shapeLabel(row)))].map((shape) => {
    const names = new Set(rows.filter((row) => shapeLabel(row) === shape).map((row) => row.kernel));
    return `${
      names.size > MOST_NAMED ? `${names.size} kernels` : [...names].join(", ")
    } at ${shape}`;
  }).join("; ");
}

/** A sentence for each kind of cut. `run` is one that asked for the ceilings. */
export function describeCuts(run: RunInfo, cells: readonly CutCell[]): string[] {
  const notes = Object.entries(SENTENCES).flatMap(([kind, sentence]) => {
    const rows = cells.filter(({ cut }) => cut === kind).map(({ row }) => row);
    return rows.length > 0 ? [sentence(listed(rows))] : [];
  });
  if (run.ceilingCopyGbps !== undefined) return notes;
  return [...notes, "the ceilings were not measured, for lack of memory on this GPU."];
}
