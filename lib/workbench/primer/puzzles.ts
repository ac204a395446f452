// What each of the primer's puzzles asks. Their text is in kernels/starters/primer/.
import type { Counts } from "../explain/counts.ts";
import { missingTechnique, type Shortfall } from "../explain/shortfalls.ts";
import type { Advice } from "./run.ts";

/** Of the input A and the output C. An array has no `cols`, and packed rows have no `padding`. */
export interface Size {
  rows: number;
  cols?: number;
  padding?: number;
}

export interface Puzzle {
  /** A statement over A, C, the rows M and the columns N. A bare kernel needs none. */
  call?: string;
  /** In order, each with one more difficulty than the last. */
  sizes: Size[];
  expected(a: (row: number, col: number) => number, row: number, col: number): number;
  /** For elements that were never written, and for those that hold something else. */
  unwritten: string;
  wrong: string;
  /** Takes the place of both, if the code, without its comments, shows a well-known slip. */
  slip?(code: string): string | false;
  advice?: Advice;
  /** What a right answer may still lack, from the counts at the first size. */
  lacks?(counts: Counts): Omit<Shortfall, "lesson"> | undefined;
}

const ROUND_UP =
  "Dividing integers rounds down, so a count of blocks is (n + threads - 1) / threads.";
const SPARE_THREADS = "The last block has more threads than there are elements left. " +
  "Those with an index of n or more must return before they touch memory.";
const OUTSIDE_TILE = "A tile at the edge overhangs the matrix. Its threads with row >= g.m or " +
  "col >= g.n must return. If they do, check that each matrix is indexed with its own stride.";
const OUTSIDE_ROW = "A row has cols elements, and element (row, col) is at row * cols + col.";
const ONE_WRITER = "Two threads have been given the same element.";
const EARLIER_BLOCKS = "threadIdx.x starts again from 0 in each block, so add the threads of the " +
  "blocks before this one: there are blockIdx.x of them, with blockDim.x threads each.";
const IN_BYTES = "cudaMalloc counts bytes, so each array needs n * sizeof(float).";

/** `solve` gets arrays in the host's memory, of which b[i] is i. */
const ON_THE_HOST = `float *hostA = new float[3 * M], *hostB = hostA + M, *hostC = hostB + M;
  cudaMemcpy(hostA, A, M * sizeof(float), cudaMemcpyDeviceToHost);
  cudaMemcpy(hostC, C, M * sizeof(float), cudaMemcpyDeviceToHost);
  for (int i = 0; i < M; ++i) hostB[i] = i;
  solve(hostA, hostB, hostC, M);
  cudaMemcpy(C, hostC, M * sizeof(float), cudaMemcpyHostToDevice);
  delete[] hostA`;

export const PUZZLES: Record<string, Puzzle> = {
  grid: {
    call: "solve(A, C, M)",
    sizes: [{ rows: 64 }, { rows: 256 }, { rows: 100 }, { rows: 1 }, { rows: 70_000 }],
    expected: (a, row) => 2 * a(row, 0),
    unwritten: `Every element needs a thread. ${ROUND_UP} If there are enough, check i.`,
    wrong: "c[i] must be twice a[i].",
    slip: (code) =>
      (!code.includes("blockIdx") ||
        /gridDim.x\s*\*\s*blockIdx|blockIdx.x\s*\*\s*gridDim/.test(code)) && EARLIER_BLOCKS,
    advice: {
      "read-out-of-bounds": SPARE_THREADS,
      "write-out-of-bounds": SPARE_THREADS,
      "race": `${ONE_WRITER} threadIdx.x tells the threads of a block apart.`,
      "race-between-blocks": `${ONE_WRITER} ${EARLIER_BLOCKS}`,
      "cannot-launch": "A launch is <<<blocks, threads>>>, in that order: at least one block, " +
        `of 1 to 1,024 threads. ${ROUND_UP}`,
    },
  },
  copies: {
    call: ON_THE_HOST,
    sizes: [{ rows: 256 }, { rows: 100 }, { rows: 1 }],
    expected: (a, row) => a(row, 0) + row,
    unwritten: "The result stays on the GPU until cudaMemcpy brings it back to c, and that " +
      "counts bytes: n * sizeof(float).",
    wrong: "New memory holds garbage. Copy n * sizeof(float) bytes of both a and b before the " +
      "launch, launch a thread for every element, and copy deviceC back after it.",
    advice: {
      "read-out-of-bounds": IN_BYTES,
      "write-out-of-bounds": IN_BYTES,
      "unwritten-memory": "New memory holds garbage. Copy both a and b to the GPU before the " +
        "launch, n * sizeof(float) bytes of each.",
    },
  },
  warps: {
    call: "solve(A, C, M, N)",
    sizes: [{ rows: 64, cols: 128 }, { rows: 45, cols: 77 }],
    expected: (a, row, col) => a(row, col) + row,
    unwritten: "Each row needs a warp. A row can be longer than 32, so a lane takes columns " +
      "lane, lane + 32, lane + 64 and so on.",
    wrong: "c[row * cols + col] must be a[row * cols + col] + row.",
    advice: {
      "read-out-of-bounds": OUTSIDE_ROW,
      "write-out-of-bounds": OUTSIDE_ROW,
      "race": `${ONE_WRITER} Each warp needs its own row, and each lane its own columns.`,
      "race-between-blocks": `${ONE_WRITER} Within a block, warp must run from 0 to 31.`,
    },
    lacks(counts) {
      const scattered = missingTechnique(counts, "v1_coalesce");
      const advice =
        "Threads 0 to 31 are one warp. They must take 32 neighbouring columns of one " +
        "row, and then the next 32.";
      return scattered && { ...scattered, advice };
    },
  },
  barriers: {
    call: "solve(A, C, M)",
    sizes: [{ rows: 64 }, { rows: 256 }],
    expected: (a, row) => a(row - row % 64 + 63 - row % 64, 0),
    unwritten: "Each turn of the loop must set c[start + me].",
    wrong: "Within a run, element me comes from element 63 - me.",
    advice: { "array-overrun": "run has the elements 0 to 63, whichever run it holds." },
    lacks: ({ counters }) =>
      counters.sharedLoadRequests ? undefined : {
        evidence: "It reads nothing from shared memory.",
        advice: "Let each thread load only a[start + me], and pass it on through run.",
      },
  },
  tiles: {
    sizes: [{ rows: 16, cols: 64 }, { rows: 21, cols: 45 }, { rows: 21, cols: 45, padding: 3 }],
    expected: (a, row, col) => a(row, col),
    unwritten: "threadIdx.x runs from 0 to BM * BN - 1, and each value needs its own element. " +
      "Add its place in the tile to the corner's row and column.",
    wrong: "Element (row, col) of A is g.a[row * g.lda + col], and C has g.ldc in place of g.lda.",
    slip: (code) =>
      code.includes("threadIdx.y") &&
      "The block is one-dimensional, so threadIdx.y is always 0. Split threadIdx.x instead.",
    advice: {
      "read-out-of-bounds": OUTSIDE_TILE,
      "write-out-of-bounds": OUTSIDE_TILE,
      "race": `${ONE_WRITER} Split threadIdx.x into a row and a column, with / BN and % BN.`,
      "race-between-blocks": `${ONE_WRITER} A block must keep to BM rows and BN columns, ` +
        "starting from its corner.",
    },
  },
};
