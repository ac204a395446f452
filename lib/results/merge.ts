/** Joins runs into one published run, or says why they cannot be published. */
import { InvalidArgumentError } from "../base/errors.ts";
import { formatShape } from "../base/shapes.ts";
import { baselineOf } from "../native/rungs.ts";
import { isTimed, peerFinder, type Row } from "./mod.ts";

function refuse(why: string): never {
  throw new InvalidArgumentError(`cannot publish: ${why}`);
}

const where = (row: Row) => `${formatShape(row)} (suite ${row.suite}, ${row.inputs} inputs)`;

/** Rows that are divided by one another, which must therefore stay together. */
function groups(rows: readonly Row[]): Map<string, Map<string, Row>> {
  const found = new Map<string, Map<string, Row>>();
  for (const row of rows) {
    const group = found.getOrInsert(where(row), new Map());
    if (group.has(row.kernel)) refuse(`one file has ${row.kernel} twice at ${where(row)}`);
    group.set(row.kernel, row);
  }
  return found;
}

function checkPublishable(rows: readonly Row[]): void {
  if (!rows.some(isTimed)) refuse("the runs hold no measurement");
  const gpus = [...new Set(rows.map((row) => row.gpu))];
  if (gpus.length > 1) refuse(`the runs are from different GPUs: ${gpus.join(", ")}`);
  const peer = peerFinder(rows);
  for (const row of rows) {
    if (row.status === "failed") refuse(`${row.kernel} failed at ${where(row)}: ${row.reason}`);
    if (isTimed(row) && !peer(row, baselineOf(row.class))) {
      refuse(`${row.kernel} has no ${baselineOf(row.class)} from the same run at ${where(row)}`);
    }
  }
}

/** A later run replaces an earlier one on a problem only by measuring all its kernels again. */
export function mergeRuns(runs: readonly (readonly Row[])[]): Row[] {
  const merged = new Map<string, Map<string, Row>>();
  for (const [problem, group] of runs.flatMap((rows) => [...groups(rows)])) {
    const lost = merged.get(problem)?.keys().find((kernel) => !group.has(kernel));
    if (lost) refuse(`two runs measure ${problem}, and the later one lacks ${lost}`);
    merged.set(problem, group);
  }
  const rows = [...merged.values()].flatMap((group) => [...group.values()]);
  checkPublishable(rows);
  return rows;
}
