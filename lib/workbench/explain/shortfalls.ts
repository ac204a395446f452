// What a kernel's counts show it to lack. The same tests choose what to mend first, and whether an
// exercise has its rung's technique.
import { formatNumber } from "../../base/numbers.ts";
import type { AccessKind } from "../../emulate/trace.ts";
import { type Counts, type LineCount, type Traffic, trafficOf, waste } from "./counts.ts";

export interface Shortfall {
  /** The rung whose notebook teaches the cure. */
  lesson: string;
  /** What was counted, and what to do about it. */
  evidence: string;
  advice: string;
  /** The line that is most to blame. */
  at?: LineCount;
}

type Test = (counts: Counts) => Shortfall | false;

const [SECTOR_BYTES, FLOAT_BYTES] = [32, 4];
/** A line's waste matters when it is this share of all the traffic in its memory. */
const NOTICEABLE = 0.2;

/**
 * FMAs for each float that a lane loads. A b×b tile makes b/2 from global memory. From shared
 * memory, a thread with one sum makes 1/2, with a column of them under 1, and with 2×2 exactly 1.
 */
const LEAST_FMAS = { blockTile: 3.5, column: 0.6, patch: 0.99 };
/** Lanes to a word of shared memory: 5.3 in a warp laid out 4×8, and 3.6 in one laid out 2×16. */
const LEAST_SHARING = 4.5;

function worstLine({ lines }: Counts, space: string, excess: (line: Traffic) => number) {
  const within = lines.filter(({ kind }) => kind.startsWith(space));
  const [worst] = within.toSorted((x, y) => excess(y) - excess(x));
  const total = (of: (line: Traffic) => number) => within.reduce((sum, line) => sum + of(line), 0);
  return total((line) => Math.max(0, excess(line))) > NOTICEABLE * total(({ cost }) => cost)
    ? worst
    : undefined;
}

const busiest = ({ lines }: Counts, kind: AccessKind) =>
  lines.filter((line) => line.kind === kind).toSorted((x, y) => y.requests - x.requests)[0];
const isNarrow = ({ bytes, requests }: Traffic) => bytes / requests <= 32 * FLOAT_BYTES * 1.1;
const verb = ({ kind }: LineCount) => kind.split("-")[1];

/** From shared memory if that is where its operands come from. */
function fmasPerOperand({ fmasPerByte: { global, shared } }: Counts): number {
  return FLOAT_BYTES * Math.min(global ?? Infinity, shared ?? Infinity);
}

function tooFewSums(least: number, lesson: string, advice: string): Test {
  return (counts) =>
    !counts.uses.tensorCores && fmasPerOperand(counts) < least && {
      lesson,
      evidence: `Each float that a thread loads serves ${
        formatNumber(fmasPerOperand(counts))
      } FMAs.`,
      advice,
      at: busiest(counts, "shared-load") ?? busiest(counts, "global-load"),
    };
}

const lacks =
  (has: (counts: Counts) => boolean, lesson: string, evidence: string, advice: string): Test =>
  (counts) => !has(counts) && { lesson, evidence, advice };

/** In the order in which to mend them. */
const TESTS = {
  // Lanes that share an address cost less than their bytes, so only what exceeds those is counted.
  coalescing(counts) {
    const at = worstLine(counts, "global", ({ cost, bytes }) => cost - bytes / SECTOR_BYTES);
    return at !== undefined && {
      lesson: "v1_coalesce",
      evidence: `A warp's ${verb(at)} touches ${at.worst.cost} sectors, where ` +
        `${at.worst.ideal} would hold its data.`,
      advice: "Coalesce it: let neighbouring threads take neighbouring columns.",
      at,
    };
  },
  registers({ kernels }) {
    const { spillBytes = 0, stackBytes = 0 } = kernels.find((each) => each.stackBytes) ?? {};
    // A call of printf or assert takes a few words of stack.
    return (spillBytes > 32 || stackBytes - spillBytes > 64) && {
      lesson: "v4_2dtile",
      evidence: spillBytes
        ? `Each thread spills ${spillBytes} bytes of registers to memory.`
        : `Each thread keeps ${stackBytes} bytes of arrays in memory, and not in registers.`,
      advice: spillBytes
        ? "Give a thread fewer sums, or the block fewer threads."
        : "Index them only by constants, in loops that unroll.",
    };
  },
  sharedTiles(counts) {
    const fmas = FLOAT_BYTES * (counts.fmasPerByte.global ?? Infinity);
    return (!counts.fmasPerByte.shared || fmas < LEAST_FMAS.blockTile) && {
      lesson: "v2_smem",
      evidence: `Each float loaded from global memory serves ${formatNumber(fmas)} FMAs` +
        (counts.fmasPerByte.shared ? "." : ", and none is loaded from shared memory."),
      advice: "Load a tile into shared memory once, and let the whole block use it.",
      at: busiest(counts, "global-load"),
    };
  },
  banks(counts) {
    const at = worstLine(counts, "shared", waste);
    return at !== undefined && {
      lesson: "v2b_bankfree",
      evidence: `A warp's ${verb(at)} takes ${at.worst.cost} wavefronts of shared memory, ` +
        `where ${at.worst.ideal} would do.`,
      advice: "Remove the bank conflict: pad the tile's rows, or let neighbouring threads take " +
        "neighbouring words.",
      at,
    };
  },
  column: tooFewSums(
    LEAST_FMAS.column,
    "v3_1dtile",
    "Give each thread a column of sums that share one load.",
  ),
  patch: tooFewSums(
    LEAST_FMAS.patch,
    "v4_2dtile",
    "Give each thread a patch of sums, such as 8×8, and add outer products.",
  ),
  occupancy({ kernels }) {
    const low = kernels.find(({ occupancy, threads }) => occupancy < 0.12 || threads < 32);
    return low !== undefined && {
      lesson: "v4_2dtile",
      evidence:
        `An SM holds ${low.blocksPerSm} of its blocks of ${low.threads} threads, limited by ${low.limit}.`,
      advice: "Choose tiles that leave an SM at least eight whole warps.",
    };
  },
  vectors(counts) {
    return !counts.uses.asyncCopies && isNarrow(trafficOf(counts, "global-load")) && {
      lesson: "v5_vectorize",
      evidence: "Its global loads move one float for each lane.",
      advice: "Load four at a time, as a float4.",
      at: busiest(counts, "global-load"),
    };
  },
  warpTiles(counts) {
    // A load that no two lanes share is the epilogue's.
    const lines = counts.lines.filter(({ bytes, distinctBytes }) => bytes > distinctBytes);
    const { bytes, distinctBytes } = trafficOf({ lines }, "shared-load");
    const sharing = bytes ? bytes / distinctBytes : 1;
    return !counts.uses.tensorCores && sharing < LEAST_SHARING && {
      lesson: "v6_warptile",
      evidence: `Each word that a warp loads from shared memory serves ${
        formatNumber(sharing)
      } of its lanes.`,
      advice: "Give each warp a compact patch of the tile, with its lanes laid out 4×8.",
      at: busiest(counts, "shared-load"),
    };
  },
  doubleBuffer: lacks(
    ({ barriersPerStep }) => (barriersPerStep ?? 0) < 1.5,
    "v2c_doublebuffer",
    "It passes two barriers for each K tile.",
    "Load the next tile into a second buffer while this one is used.",
  ),
  asyncCopies: lacks(
    ({ uses }) => uses.asyncCopies,
    "v6b_ptx",
    "Its tiles reach shared memory through registers.",
    "Copy them with cp.async, a few tiles ahead.",
  ),
  tensorCores: lacks(
    ({ uses }) => uses.tensorCores,
    "v7_wmma",
    "It multiplies with FMAs, and not on tensor cores.",
    "Use tensor cores; v9_tf32x3 shows how to keep FP32's accuracy on them.",
  ),
  mmaSync: lacks(
    ({ uses }) => uses.mmaSync,
    "v7d_mma",
    "It runs no mma.sync.",
    "Lay fragments out yourself, with ldmatrix and mma.sync.",
  ),
  // The emulator runs no wgmma, so whatever it has counted has none.
  wgmma: lacks(() => false, "v8_wgmma", "It runs no wgmma.", "On Hopper, use TMA and wgmma."),
} satisfies Record<string, Test>;

/** What each rung adds. The exercise of any other asks only for a right product. */
const TECHNIQUES: Record<string, (keyof typeof TESTS)[]> = {
  v1_coalesce: ["coalescing"],
  v1b_cacheblock: ["patch"],
  v2_smem: ["sharedTiles"],
  v2b_bankfree: ["sharedTiles", "banks"],
  v2c_doublebuffer: ["sharedTiles", "doubleBuffer"],
  v3_1dtile: ["sharedTiles", "column"],
  v4_2dtile: ["sharedTiles", "patch"],
  v5_vectorize: ["sharedTiles", "patch", "vectors"],
  v6_warptile: ["sharedTiles", "patch", "warpTiles"],
  v6b_ptx: ["sharedTiles", "patch", "asyncCopies"],
  v6c_streamk: ["sharedTiles", "patch"],
  v7_wmma: ["tensorCores"],
  v7b_wmma_tf32: ["tensorCores"],
  v7c_wmma_async: ["tensorCores", "asyncCopies"],
  v7d_mma: ["mmaSync"],
  v8_wgmma: ["wgmma"],
  v8b_cluster: ["wgmma"],
  v8c_fp16: ["wgmma"],
  v9_tf32x3: ["tensorCores"],
  v9b_fp16x3: ["wgmma"],
  v9c_fused: ["wgmma"],
};

function first(tests: Test[], counts: Counts): Shortfall | undefined {
  return tests.map((test) => test(counts)).find((found) => found !== false);
}

export function mendFirst(counts: Counts): Shortfall {
  return first(Object.values(TESTS), counts)!;
}

/** Undefined if the counts show the rung's technique. */
export function missingTechnique(counts: Counts, rung: string): Shortfall | undefined {
  return first((TECHNIQUES[rung] ?? []).map((name) => TESTS[name]), counts);
}

const everyLoadWide: Test = (counts) => {
  const { requests } = trafficOf(counts, "global-load");
  const at = counts.lines.find((line) =>
    line.kind === "global-load" && isNarrow(line) && line.requests > NOTICEABLE * requests
  );
  return at !== undefined && {
    lesson: "v5_vectorize",
    evidence: "One of its global loads still moves one float for each lane.",
    advice: "Load four at a time, as a float4.",
    at,
  };
};

/** A lesson's exercise asks for all that its page does, which a file from elsewhere need not have. */
const ALSO_ASKED: Record<string, Test[]> = {
  v5_vectorize: [everyLoadWide],
  v6_warptile: [TESTS.doubleBuffer],
};

/** Undefined if the counts show all that the exercise in the rung's lesson asks for. */
export function missingInExercise(counts: Counts, rung: string): Shortfall | undefined {
  return missingTechnique(counts, rung) ?? first(ALSO_ASKED[rung] ?? [], counts);
}
