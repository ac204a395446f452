/** What the judge can conclude, and what it then advises. */
import type { Fault } from "../../emulate/faults.ts";

const SCALING = "C becomes alpha * sum + beta * C, once for each element.";

/** Each is a title, and advice that holds for any form of file. */
export const CAUSES = {
  "ragged-edge": [
    "ragged edge",
    "Tiles overhang C when m or n is no multiple of the tile. Check rows against m and columns " +
    "against n in every load and store, round the grid up, and keep those threads at the barriers.",
  ],
  "last-k-tile": [
    "last K tile",
    "It is right when k is a whole number of tiles. The loop must reach the last, partial tile, " +
    "and what lies beyond k must be neither read nor added.",
  ],
  "k-tile-count": [
    "the number of K tiles",
    "Follow the first and the last K tile through the loop: which buffer each is loaded into, " +
    "and which is read before and after the loop.",
  ],
  "sum-stops-short": ["sums stop short", "Each sum has k terms. Check where the loop over k ends."],
  "sum-skips-terms": [
    "sums skip terms",
    "Check where each loop over k starts and ends: the one over tiles, and the one within a tile.",
  ],
  "sum-restarted": [
    "sum restarted for each K tile",
    "Set the sums to zero once, before the loop over k, and add to them with +=.",
  ],
  "k-stands-still": [
    "the loads do not move along k",
    "Each turn of the loop over k must load the next columns of A and the next rows of B. Add " +
    "the loop's counter to both indices.",
  ],
  "no-sums": [
    "nothing accumulated",
    "Either no product is added to the sum, or the tiles that it reads hold only zeros.",
  ],
  "transposed": [
    "transposed operand",
    "All three matrices are row-major: A[row * lda + k], B[k * ldb + col], C[row * ldc + col]. " +
    "Packed, lda is k, and ldb and ldc are n. Check the indices of each shared tile too.",
  ],
  "misplaced-sums": [
    "right sums in the wrong places",
    "A sum must be stored at the row of A and the column of B that fed it. Compare the indices " +
    "that read the operands with those of the store.",
  ],
  "sizes": [
    "m, n and k mixed up",
    "A is m×k, B is k×n and C is m×n, all row-major. Check each size in the indices, the bounds, " +
    "the grid and the call.",
  ],
  "grid": [
    "part of C is unwritten",
    "The grid and the bounds checks must cover m rows and n columns. See which size each uses.",
  ],
  "strides": [
    "it ignores or mixes up strides",
    "The rows of A, B and C lie lda, ldb and ldc apart, which can exceed k and n.",
  ],
  "beta-ignored": ["β ignored", SCALING],
  "alpha-ignored": ["α ignored", SCALING],
  "scaling": ["α or β misapplied", SCALING],
  "adds-to-c": [
    "it adds to what C held",
    "C may hold anything beforehand. Store the sum, or clear C first, as cudaMemsetAsync does.",
  ],
  "reads-c": [
    "C read when β is 0",
    "With β = 0, C may hold anything, and 0 × NaN is NaN. Read it only when β is not 0.",
  ],
  "reads-inputs": [
    "A or B read when α is 0",
    "With α = 0, A and B may hold anything, and 0 × NaN is NaN. Skip the sums.",
  ],
  "unwritten": [
    "unwritten output",
    "Each element of C needs one thread that stores it. Check the row and the column of the " +
    "store: they depend on both the block and the thread.",
  ],
  "no-launch": ["nothing was launched", "Look for an early return in the host code."],
  "write-out-of-bounds": [
    "write out of bounds",
    "Check this store's index, and the bounds that guard it.",
  ],
  "read-out-of-bounds": ["read out of bounds", "Check this load's index. A is m×k and B is k×n."],
  "array-overrun": [
    "index outside an array",
    "Compare the index with the size of the array. Dynamic shared memory gets its size, in " +
    "bytes, from the launch.",
  ],
  "misaligned": [
    "misaligned access",
    "A float4 must start on a 16-byte boundary, and a matrix, its rows or a padded tile's need " +
    "not. Test for that, and move single floats where it fails.",
  ],
  "wmma-layout": [
    "WMMA's stride or address is no multiple of 16 bytes",
    "Pad a tile's rows by a multiple of 8 halves or 4 floats, and align the tile to 32 bytes.",
  ],
  "partial-warp": [
    "part of a warp is missing",
    "Every lane that such an instruction names must reach it together. Move it out of the branch.",
  ],
  "uninitialised": [
    "a value starts uninitialised",
    "Variables, arrays and fragments start with garbage. Set each sum to zero before the loop.",
  ],
  "unwritten-memory": [
    "memory is read uninitialised",
    "Shared memory and new allocations start with garbage. Some thread must write each element " +
    "that is read.",
  ],
  "race": [
    "a race",
    "Memory that threads share needs a barrier after it is written, and another before it is " +
    "overwritten: __syncthreads(), or __syncwarp() within a warp.",
  ],
  "race-between-blocks": [
    "a race between blocks",
    "Blocks run in any order. Give each element one writer, or add to it with atomicAdd.",
  ],
  "copy-not-awaited": [
    "a race with an asynchronous copy",
    "Wait for the copy's group, and then pass a barrier before reading what others copied.",
  ],
  "divergent-barrier": [
    "threads wait at different barriers",
    "Every thread of a block must reach the same __syncthreads(). Move it out of the branch.",
  ],
  "nan": ["NaN in the result", "Look for a value that is used before it is loaded."],
  "alters-inputs": ["inputs altered", "A and B belong to the caller. Never write to them."],
  "stale-result": [
    "previous result left in place",
    "Compute all of C on every call, whatever C or an earlier call left behind.",
  ],
  "first-calls-only": [
    "right only on the first calls",
    "Something, such as a __device__ or static variable, carries over from one call to the next.",
  ],
  "precision": [
    "too little precision",
    "Small integers come out exact, so the indexing is right. A kernel that rounds its operands " +
    "to FP16 or TF32 on purpose should imitate a reduced rung, such as v7_wmma. BF16 fits no bound here.",
  ],
  "beyond-peak": [
    "a time that the GPU cannot reach",
    "Do all of the work in every call, and finish it before the next.",
  ],
  "cannot-launch": [
    "it cannot launch",
    "A block has at most 1,024 threads, and they must fit one SM's registers and shared memory.",
  ],
  "out-of-memory": [
    "an allocation is too large",
    "Check its size, and free what each call allocates.",
  ],
  "bad-call": ["a CUDA call failed", "Check the arguments of that call."],
  "host-crash": ["the host code stopped", "The fault is in the code around the launch."],
  "host-touches-device": [
    "host code touches the GPU's memory",
    "A, B and C are on the GPU already. Only kernels and cudaMemcpy can reach them.",
  ],
  "assertion": ["an assertion failed", "The kernel's own assert does not hold for this problem."],
  "endless": [
    "never ends",
    "Check that every loop advances, and that no thread waits for one that has left.",
  ],
  "fault": ["fault", "An index or a pointer is far out of range."],
  "unknown": [
    "no known pattern",
    "Read the map: stripes point to a thread's row or column, blocks to the tile's corner, and " +
    "errors everywhere to the loads or the inner loop.",
  ],
  "unchecked": ["not checked", ""],
} as const satisfies Record<string, readonly [title: string, advice: string]>;

export type Cause = keyof typeof CAUSES;

export interface Finding extends Omit<Fault, "cause"> {
  cause: Cause;
}
