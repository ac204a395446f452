/** The named sets of shapes that `bench` and `verify` take. */
import { type Call, parseShapes } from "../../base/shapes.ts";
import { CALLS, type Group } from "./calls.ts";
import { HALVES, stepsOf } from "./halves.ts";

export interface Suite {
  about: string;
  shapes: Call[];
  /** Whether a kernel is run when the user names none. By default, all are. */
  includes?: (kernel: string) => boolean;
  /** Input families, or ["all"], when the user names none. By default, uniform. */
  inputs?: string[];
  /** A few kernels on many problems, shown in one table and not as a ladder for each. */
  series?: boolean;
  /** A kernel whose timed runs would take longer than this gets fewer of them. */
  secondsPerKernel?: number;
  /** Warm-ups go on for this long, so that the timed calls run at the power limit. */
  warmupSeconds?: number;
}

const only = (...names: string[]) => (kernel: string) => names.includes(kernel);

/** Four shapes of each kind, so that no kind dominates the geometric mean. */
const AUTO_SHAPES = parseShapes(
  Object.values({
    squares: "512, 1024, 4096, 8192",
    odd: "511x513x1025, 1537x1531x1543, 3001x2003x1009, 4095x4097x4093",
    transformer: "8192x2304x768, 8192x768x3072, 2048x11008x4096, 2048x4096x11008",
    skinny: "16x4096x4096, 32x11008x4096, 48x2048x2048, 64x8192x8192",
    deep: "64x64x262144, 128x128x65536, 256x256x32768, 512x384x16384",
    shallow: "4096x4096x64, 2048x2048x128, 16384x1024x192, 8192x8192x256",
  }).join(),
);

const group = (name: Group, about: string): Suite => ({
  about: `auto on ${about}`,
  shapes: CALLS[name],
  includes: only("auto"),
  inputs: ["normal"],
  series: true,
  secondsPerKernel: 0.1,
});

const TABLE = {
  default: { about: "every kernel at 4096³", shapes: parseShapes("4096") },
  named: {
    about: "every kernel on five more shapes, one of them ragged",
    shapes: parseShapes("512, 1024, 256x384x640, 511x513x1025, 4096x2048x4096"),
    secondsPerKernel: 1,
  },
  large: {
    about: "v6_warptile and above at 2048³ and 8192³",
    shapes: parseShapes("2048, 8192"),
    includes: (kernel) => !/^v[0-5]\D/.test(kernel),
    secondsPerKernel: 1,
  },
  sweep: {
    about: "speed against size, from 256³ to 8192³",
    shapes: parseShapes("256, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192"),
    includes: only("v4_2dtile", "v6b_ptx", "v6c_streamk", "v8b_cluster", "v9d_blockscale", "auto"),
    series: true,
    secondsPerKernel: 0.6,
  },
  auto: {
    about: "auto on 24 square, odd, transformer, skinny, deep and shallow shapes",
    shapes: AUTO_SHAPES,
    includes: only("auto"),
    series: true,
    secondsPerKernel: 0.6,
  },
  streamk: {
    about: "v6c_streamk, its parent and the split rungs on shapes that leave SMs idle",
    shapes: parseShapes("128x128x65536, 256x256x16384, 512x512x8192, 768, 1536, 13824x192x5120"),
    includes: only("v6b_ptx", "v6c_streamk", "v9b_fp16x3", "v9c_fused", "v9d_blockscale"),
    series: true,
    secondsPerKernel: 1,
  },
  halves: {
    about: "the rungs that make two changes, with only the first, beside parent and rung",
    shapes: parseShapes("4096"),
    includes: (kernel) => HALVES.flatMap(stepsOf).includes(kernel),
  },
  families: {
    about: "the v9 rungs and auto at 4096³ on every input family",
    shapes: parseShapes("4096"),
    includes: (kernel) => /^(v9|auto$)/.test(kernel),
    inputs: ["all"],
    series: true,
    secondsPerKernel: 0.1,
  },
  hard: {
    about: "the auto suite's shapes, with the inputs that force recomputing",
    shapes: AUTO_SHAPES,
    includes: only("auto"),
    inputs: ["wide", "cancelling", "huge", "nonfinite"],
    series: true,
    secondsPerKernel: 0.03,
  },
  training: group("training", "a linear layer's NT, NN and TN products"),
  inference: group("inference", "1 to 192 tokens times a large transposed weight"),
  science: group("science", "rank-k updates, Gram matrices, distances and middling squares"),
  random: group("random", "shapes of every layout and alignment, with beta 0 or 1"),
  batched: group("batched", "attention heads and other batches"),
  sustained: {
    about: "auto at 4096³ and 8192³ after two seconds of calls, at the power limit",
    shapes: parseShapes("4096, 8192"),
    includes: only("auto"),
    series: true,
    secondsPerKernel: 0.6,
    warmupSeconds: 2,
  },
} satisfies Record<string, Suite>;

export type SuiteName = keyof typeof TABLE;
export const SUITES: Record<SuiteName, Suite> = TABLE;
export const SUITE_NAMES = Object.keys(SUITES) as SuiteName[];

export const isSeries = (suite: string): boolean =>
  SUITE_NAMES.some((name) => name === suite && SUITES[name].series);
