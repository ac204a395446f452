/** Finding results that are already on disk. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { InvalidArgumentError } from "../base/errors.ts";
import { formatShape, sameShape, type Shape } from "../base/shapes.ts";
import { baselineOf } from "../native/rungs.ts";
import { readResults, RESULTS_FILE, type Row } from "./mod.ts";
import type { Profile } from "./profile/profile.ts";
import { readProfiles } from "./profile/store.ts";

export interface StoredRun {
  rows: Row[];
  profiles: Profile[];
}

/** Rows of tuned kernels are left out: the course is about the source and its own halves. */
export function readRun(dir: string): StoredRun {
  const rows = existsSync(join(dir, RESULTS_FILE)) ? readResults(dir) : [];
  return {
    rows: rows.filter((row) => !row.tuning || row.kernel.endsWith("_half")),
    profiles: readProfiles(dir),
  };
}

/** The runs under `dir`, newest first. One that is unfinished or damaged is passed over. */
export function* runsIn(dir: string): Generator<StoredRun> {
  if (!existsSync(dir)) return;
  const folders = readdirSync(dir, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  for (const name of folders.map((entry) => entry.name).sort().reverse()) {
    try {
      yield readRun(join(dir, name));
    } catch (error) {
      if (!(error instanceof InvalidArgumentError)) throw error;
    }
  }
}

export interface Query {
  kernels: string[];
  shapes: Shape[];
  inputs: string[];
}

/**
 * For each shape and input family, the rows of the one run and suite that has most of the kernels.
 * Rows of different runs are never put side by side. The baselines come too.
 */
export function select(rows: readonly Row[], { kernels, shapes, inputs }: Query): Row[] {
  const wanted = (row: Row) => kernels.includes(row.kernel);
  return shapes.flatMap((shape) =>
    inputs.flatMap((family) => {
      const matches = rows.filter((row) => sameShape(row, shape) && row.inputs === family);
      const [best = []] = [...Map.groupBy(matches, (row) => `${row.run} ${row.suite}`).values()]
        .sort((a, b) => b.filter(wanted).length - a.filter(wanted).length);
      const chosen = best.filter(wanted);
      const isBaseline = (row: Row) => chosen.some((c) => baselineOf(c.class) === row.kernel);
      return best.filter((row) => wanted(row) || isBaseline(row));
    })
  );
}

/** Whether `rows` answer all of `query`. A refusal is an answer. */
export function covers(rows: readonly Row[], { kernels, shapes, inputs }: Query): boolean {
  const have = new Set(rows.map((row) => `${row.kernel} ${formatShape(row)} ${row.inputs}`));
  return kernels.every((kernel) =>
    shapes.every((shape) => inputs.every((i) => have.has(`${kernel} ${formatShape(shape)} ${i}`)))
  );
}
