/** Tables of whole programs with and without the drop-in. */
import { formatError, formatMs, formatPercent, formatTimes } from "../base/numbers.ts";
import { PROGRAMS } from "../measure/programs/list.ts";
import { comparisons, lossGap, type ProgramRow } from "../results/programs.ts";
import { plain as asText } from "./markdown.ts";

export type Table = [header: string[], rows: string[][]];

const titleOf = ({ program }: ProgramRow) => PROGRAMS[program]?.title ?? asText(program);

/** Programs that are only there to show that nothing is lost have no run with TF32. */
const withTf32 = (rows: readonly ProgramRow[]) => comparisons(rows).filter(({ tf32 }) => tf32);

export function speedTable(rows: readonly ProgramRow[]): Table {
  return [
    ["Program", "Plain step, ms", "Accelerated", "Arithmetic taken", "With TF32 instead"],
    comparisons(rows).map(({ plain, accelerated, tf32 }) => [
      titleOf(plain),
      formatMs(plain.stepMs),
      formatTimes(accelerated && plain.stepMs / accelerated.stepMs),
      formatPercent(accelerated?.taken && 100 * accelerated.taken, 0),
      formatTimes(tf32 && plain.stepMs / tf32.stepMs),
    ]),
  ];
}

export function errorTable(rows: readonly ProgramRow[]): Table {
  return [
    ["Program", "Error, plain", "Accelerated", "TF32", "Loss gap, accelerated", "TF32"],
    withTf32(rows).map(({ plain, accelerated, tf32 }) => [
      titleOf(plain),
      ...[plain, accelerated, tf32].map((row) => formatError(row?.error)),
      ...[accelerated, tf32].map((row) => formatError(lossGap(row, plain))),
    ]),
  ];
}

/** Where the figures come from, in Markdown. */
export function conditions(rows: readonly ProgramRow[]): string {
  const all = (field: "gpu" | "software") =>
    [...new Set(rows.map((row) => asText(row[field])))].join(" and ");
  return `From \`deno task bench:programs\`: ${all("gpu")}, with ${all("software")}.`;
}
