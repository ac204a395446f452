/** Rungs that make two changes at once, and the settings that take the second away again. */
import { rungFacts } from "../../native/rungs.ts";

export interface Half {
  /** The kernel's name in a run. */
  name: string;
  rung: string;
  /** Values for the rung's `tunable`s. */
  settings: string;
  /** What the half adds to the rung's parent, and what the rung adds to the half. */
  changes: readonly [string, string];
}

const half = (rung: string, settings: string, first: string, second: string): Half => (
  { name: `${rung}_half`, rung, settings, changes: [first, second] }
);

export const HALVES: readonly Half[] = [
  half("v5_vectorize", "BM=64", "float4 moves, on v4's tile", "a block tile twice as tall"),
  half("v6_warptile", "TM=8", "double-buffered warp tiles", "16 × 8 sums in each thread"),
  half("v6b_ptx", "BN=128 TM=16", "the cp.async loop, on v6's tiles", "wider tiles"),
  half("v7c_wmma_async", "BN=128 DEPTH=32", "cp.async, on v7b's tile", "a wider and deeper tile"),
  half("v7d_mma", "STAGES=2", "mma.sync, with two stages", "a third stage"),
  half("v8b_cluster", "CLUSTER=1", "a producer warp in a persistent block", "cluster multicast"),
];

export const isHalf = (kernel: string): boolean => HALVES.some(({ name }) => name === kernel);

/** The rung's parent, the half and the rung. */
export const stepsOf = ({ name, rung }: Half): string[] => [rungFacts(rung).parent!, name, rung];
