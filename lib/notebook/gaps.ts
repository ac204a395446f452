/** What was asked for and is not among the stored figures, and what is there instead. */
import { someNames } from "../base/names.ts";
import { type Call, distinctShapes, formatShape, sameShape, shapeLabel } from "../base/shapes.ts";
import { code, plain } from "../present/markdown.ts";
import type { Profile, Row } from "../results/mod.ts";
import type { Query } from "../results/stored.ts";

const MOST_LISTED = 8;

const named = (kernels: string[]) => kernels.map(code).join(", ");

/** In octaves, and one more for each of layout, batch and β that differs. */
function distance(a: Call, b: Call): number {
  const sizes = (["m", "n", "k"] as const).map((size) => Math.abs(Math.log2(a[size] / b[size])));
  const details = (["layout", "batch", "beta"] as const).map((key) => Number(a[key] !== b[key]));
  return [...sizes, ...details].reduce((sum, part) => sum + part);
}

function instead(recorded: Row[], kernels: string[], shape: Call, family: string): string {
  const rows = recorded.filter((row) => kernels.includes(row.kernel));
  if (rows.length === 0) return "";
  const ofFamily = rows.filter((row) => row.inputs === family);
  if (ofFamily.length === 0) {
    return ` The recorded inputs are ${
      plain([...new Set(rows.map((row) => row.inputs))].join(", "))
    }.`;
  }
  const byShape = Map.groupBy(ofFamily, formatShape);
  const count = (call: Call) => new Set(byShape.get(formatShape(call))!.map((r) => r.kernel)).size;
  const others = distinctShapes(ofFamily).filter((other) => !sameShape(other, shape));
  const most = Math.max(...others.map(count));
  const labels = others.filter((other) => count(other) === most)
    .sort((a, b) => distance(a, shape) - distance(b, shape)).map(shapeLabel);
  if (labels.length === 0) return "";
  return ` Recorded shapes, nearest first: ${someNames(labels, MOST_LISTED)}.`;
}

/** A paragraph for each problem of `query` that `shown`, which is part of `recorded`, falls short on. */
export function missingRows(query: Query, shown: Row[], recorded: Row[]): string[] {
  return query.shapes.flatMap((shape) =>
    query.inputs.flatMap((family) => {
      const rows = shown.filter((row) => sameShape(row, shape) && row.inputs === family);
      const missing = query.kernels.filter((kernel) => !rows.some((row) => row.kernel === kernel));
      if (missing.length === 0) return [];
      return `**Not recorded:** ${named(missing)} at ${shapeLabel(shape)} on ${
        plain(family)
      } inputs.` +
        instead(recorded, missing, shape, family);
    })
  );
}

/** A paragraph, if any of `kernels` is not in `shown`. */
export function missingProfiles(kernels: string[], shown: Profile[]): string[] {
  const missing = kernels.filter((kernel) => !shown.some((profile) => profile.kernel === kernel));
  return missing.length ? [`**Not profiled:** ${named(missing)}.`] : [];
}
