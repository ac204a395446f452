// The counts as figures that can be compared from one kernel to the next.
import { markdownTable } from "../../present/table.ts";
import type { Counts } from "./counts.ts";

const [LANES, FLOAT_BYTES] = [32, 4];

/** A whole warp makes each request, and each multiply-add. */
const perFma = ({ shape: { m, n, k } }: Counts, total: number) =>
  total / (m * n * k / LANES) || NaN;

/** None depends on the size of the problem. NaN means that there is nothing of the kind to count. */
export const QUANTITIES = {
  globalLoadsPerFma: {
    title: "Global loads for each multiply-add",
    of: (counts) => perFma(counts, counts.counters.globalLoadRequests),
  },
  sharedLoadsPerFma: {
    title: "Shared loads for each multiply-add",
    of: (counts) => perFma(counts, counts.counters.sharedLoadRequests),
  },
  sectorsPerLoad: {
    title: "Sectors for each global load of a warp",
    of: ({ counters }) => counters.globalLoadSectors / counters.globalLoadRequests,
  },
  fmasPerGlobalFloat: {
    title: "Multiply-adds for each float from global memory",
    of: ({ fmasPerByte }) => FLOAT_BYTES * (fmasPerByte.global ?? NaN),
  },
  fmasPerSharedFloat: {
    title: "Multiply-adds for each float from shared memory",
    of: ({ fmasPerByte }) => FLOAT_BYTES * (fmasPerByte.shared ?? NaN),
  },
  wavefrontsPerFma: {
    title: "Wavefronts of shared loads for each multiply-add of a warp",
    of: (counts) => perFma(counts, counts.counters.sharedLoadWavefronts),
  },
} satisfies Record<string, { title: string; of(counts: Counts): number }>;
export type Quantity = keyof typeof QUANTITIES;

/** A column for each kernel, under a heading in Markdown. */
export function countsTable(columns: (readonly [heading: string, counts: Counts])[]): string {
  const rows = Object.values(QUANTITIES)
    .map(({ title, of }) => ({ title, cells: columns.map(([, counts]) => of(counts)) }))
    .filter(({ cells }) => !cells.every(Number.isNaN));
  return markdownTable(
    ["Counted on the CPU emulator", ...columns.map(([heading]) => heading)],
    rows.map(({ title, cells }) => [title, ...cells]),
  );
}
