// Adds up what the emulator counted, by source line and for the whole call.
import { basename } from "node:path";
import type { Shape } from "../../base/shapes.ts";
import { tellingFrame } from "../../emulate/faults.ts";
import { type Played, threadsPerSm } from "../../emulate/gpus.ts";
import type { AccessKind, Launch, Request, Site } from "../../emulate/trace.ts";
import { groupBy } from "../../present/select.ts";

const SUMMED = ["requests", "cost", "ideal", "bytes", "distinctBytes"] as const;
export type Traffic = Record<typeof SUMMED[number], number>;

/** One line's accesses of one kind. `cost` is in sectors, or wavefronts of shared memory. */
export interface LineCount extends Traffic {
  file: string;
  line: number;
  kind: AccessKind;
  worst: Request;
}

export interface KernelCount extends Omit<Launch, "kernel" | "sites" | "footprint" | "blocksRun"> {
  name: string;
  /** The share of an SM's warps that its blocks can fill. */
  occupancy: number;
}

export interface Counts {
  shape: Shape;
  /** Only some blocks ran, and their counts are scaled to the grid. */
  sampled: boolean;
  counters: Record<
    | `global${"Load" | "Store"}${"Requests" | "Sectors"}`
    | `shared${"Load" | "Store"}${"Requests" | "Wavefronts"}`,
    number
  >;
  /** The product's m·n·k multiply-adds, for each byte that lanes load. Null if they load none. */
  fmasPerByte: { global: number | null; shared: number | null };
  /** The instructions that it ran, of those that mark a technique. */
  uses: { asyncCopies: boolean; tensorCores: boolean; mmaSync: boolean };
  /** The block barriers in each step of K, where that is known. */
  barriersPerStep: number | null;
  kernels: KernelCount[];
  lines: LineCount[];
  /** The loads among `lines`, told apart by the matrix or array that they read too. */
  loads: LineCount[];
}

/** The sectors or wavefronts beyond the ideal. */
export const waste = ({ cost, ideal }: Pick<Traffic, "cost" | "ideal">): number => cost - ideal;

function sum(all: readonly Traffic[]): Traffic {
  const entries = SUMMED.map((key) => [key, all.reduce((total, each) => total + each[key], 0)]);
  return Object.fromEntries(entries) as Traffic;
}

export function trafficOf({ lines }: Pick<Counts, "lines">, kind: AccessKind): Traffic {
  return sum(lines.filter((line) => line.kind === kind));
}

function linesOf(sites: Site[], fileName: string, byMemory = false): LineCount[] {
  const accesses = sites.filter(({ kind }) => /^(?:global|shared)-/.test(kind)).map((site) => {
    const { file = fileName, line = 0 } = tellingFrame(site.frames, fileName) ?? {};
    return { ...site, kind: site.kind as AccessKind, file: basename(file), line };
  });
  const groups = groupBy(
    accesses,
    ({ file, line, kind, worst }) => [file, line, kind, byMemory && worst.memory],
  );
  return groups.map((group) => {
    const [{ file, line, kind, worst }] = group.toSorted((x, y) => waste(y.worst) - waste(x.worst));
    return { file, line, kind, ...sum(group), worst };
  }).sort((x, y) =>
    Number(y.file === fileName) - Number(x.file === fileName) || x.file.localeCompare(y.file) ||
    x.line - y.line || x.kind.localeCompare(y.kind)
  );
}

function barriersPerStep(launches: readonly Launch[]): number | null {
  const [{ sites, blocksRun, footprint: { depth, step } }] = launches;
  if (launches.length > 1 || !step) return null;
  const barriers = sites.filter(({ kind }) => kind === "barrier");
  return sum(barriers).requests / blocksRun / (depth / step);
}

/** `launches` must not be empty. */
export function count(
  launches: readonly Launch[],
  shape: Shape,
  gpu: Played,
  fileName: string,
): Counts {
  const sites = launches.flatMap(({ sites, blocks, blocksRun }) =>
    sites.map((site) => ({
      ...site,
      ...Object.fromEntries(SUMMED.map((key) => [key, Math.round(site[key] * blocks / blocksRun)])),
    }))
  );
  const lines = linesOf(sites, fileName);
  const [globalLoads, globalStores, sharedLoads, sharedStores] = (
    ["global-load", "global-store", "shared-load", "shared-store"] as const
  ).map((kind) => trafficOf({ lines }, kind));
  const perByte = ({ bytes }: Traffic) => bytes ? shape.m * shape.n * shape.k / bytes : null;
  const kernels = launches.map(({ kernel, sites: _, footprint: __, blocksRun: ___, ...rest }) => ({
    name: kernel,
    ...rest,
    occupancy: rest.blocksPerSm * Math.ceil(rest.threads / 32) * 32 / threadsPerSm(gpu),
  }));
  return {
    shape,
    sampled: launches.some(({ blocks, blocksRun }) => blocksRun < blocks),
    counters: {
      globalLoadRequests: globalLoads.requests,
      globalLoadSectors: globalLoads.cost,
      globalStoreRequests: globalStores.requests,
      globalStoreSectors: globalStores.cost,
      sharedLoadRequests: sharedLoads.requests,
      sharedLoadWavefronts: sharedLoads.cost,
      sharedStoreRequests: sharedStores.requests,
      sharedStoreWavefronts: sharedStores.cost,
    },
    fmasPerByte: { global: perByte(globalLoads), shared: perByte(sharedLoads) },
    uses: {
      asyncCopies: sites.some(({ opcode }) => opcode.startsWith("cp.async")),
      tensorCores: sites.some(({ kind }) => kind === "tensor"),
      mmaSync: sites.some(({ opcode }) => opcode.startsWith("mma.")),
    },
    barriersPerStep: barriersPerStep(launches),
    kernels: [...new Map(kernels.map((kernel) => [kernel.name, kernel])).values()],
    lines,
    loads: linesOf(sites.filter(({ kind }) => kind.endsWith("-load")), fileName, true),
  };
}
