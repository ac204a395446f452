/** Learners' answers to the puzzles and exercises, and what the judge must say of the wrong ones. */
import { edited } from "../../fixtures/broken_kernels.ts";
import { typed } from "./pages.ts";

export interface Answer {
  name: string;
  source: string;
  /** Run only with --full. */
  slow?: boolean;
}

/** In place of a gap's code: the page's own lines. */
const OURS = undefined;

const writing = (name: string, ...gaps: (string | undefined)[]): Answer => ({
  name,
  source: typed(name, ...gaps),
});
const changing = (name: string, ...edits: [string, string][]): Answer => ({
  name,
  source: edited(typed(name), ...edits),
});
const slow = (answer: Answer): Answer => ({ ...answer, slow: true });

const COPY_WITHOUT_ZEROS = `
  if (row < g.m && k0 + tileCol < g.k) tileA[tileRow][tileCol] = g.a[row * g.lda + k0 + tileCol];
  if (col < g.n && k0 + tileRow < g.k) tileB[tileRow][tileCol] = g.b[(k0 + tileRow) * g.ldb + col];
  __syncthreads();`;
const SPREAD = "tileCol + j * kThreadCols";

export const OTHER_WAYS: Record<string, Answer> = {
  "four blocks that stride over the array": writing(
    "grid",
    OURS,
    "for (; i < n; i += gridDim.x * blockDim.x) c[i] = a[i] + a[i];\nreturn;",
    "timesTwo<<<dim3(4), threads>>>(a, c, n);\ncudaDeviceSynchronize();",
  ),
  "managed memory": slow(
    writing(
      "copies",
      `for (float** p : {&deviceA, &deviceB, &deviceC}) cudaMallocManaged(p, 4 * n);
     for (int i = 0; i < n; i++) deviceA[i] = a[i], deviceB[i] = b[i];`,
      `add<<<n / 256 + 1, 256>>>(deviceA, deviceB, deviceC, n);
     cudaDeviceSynchronize();
     memcpy(c, deviceC, 4 * n);`,
    ),
  ),
  "shifts and masks": slow(
    writing(
      "warps",
      "warp = threadIdx.x >> 5;\nlane = threadIdx.x & 31;",
      `for (int first = 0; first < cols; first += warpSize) {
       const int at = row * cols + first + lane;
       if (first + lane < cols) c[at] = row + a[at];
     }`,
    ),
  ),
  "reversing on the way in, with the barriers elsewhere": writing(
    "barriers",
    "__syncthreads();\nrun[63 - me] = a[start + me];\n__syncthreads();",
    "c[start + me] = run[me];",
  ),
  "threads that go down the columns": writing(
    "tiles",
    "row = row + threadIdx.x % BM;\ncol = col + threadIdx.x / BM;",
    "if (row < g.m && col < g.n) g.c[col + g.ldc * row] = g.a[col + g.lda * row];",
  ),
  "fmaf, int indices and an if for β": writing(
    "v0_naive",
    OURS,
    "for (int i = 0; i < g.k; i++) sum = fmaf(g.a[row * g.lda + i], g.b[i * g.ldb + col], sum);",
    `if (g.beta == 0) g.c[row * g.ldc + col] = g.alpha * sum;
     else g.c[row * g.ldc + col] = g.alpha * sum + g.beta * g.c[row * g.ldc + col];`,
  ),
  "lanes in reverse order": slow(writing(
    "v1_coalesce",
    "row += threadIdx.x >> 5;\ncol += 31 - threadIdx.x % 32;",
  )),
  "a shorter last sum in place of zeros": writing(
    "v2_smem",
    COPY_WITHOUT_ZEROS,
    "for (int k = 0; k < BK && k0 + k < g.k; k++) sum += tileA[tileRow][k] * tileB[k][tileCol];\n__syncthreads();",
  ),
  "leaving the reuse to the compiler": writing(
    "v3_1dtile",
    "for (int i = 0; i < TM; i++) sum[i] += tileA[tileRow + i][k] * tileB[k][tileCol];",
  ),
  "adjacent columns": changing("v4_2dtile", [`[${SPREAD}]`, "[tileCol * TN + j]"], [
    SPREAD,
    "tileCol * TN + j",
  ]),
  "patches of 4 × 4": slow(changing("v4_2dtile", ["BM = 128, BN = 128", "BM = 64, BN = 64"], [
    "TM = 8, TN = 8",
    "TM = 4, TN = 4",
  ])),
  "casts, and single floats from the tile of B": slow(
    writing(
      "v5_vectorize",
      OURS,
      OURS,
      `for (int i = 0; i < TM; i += 4) *(float4*)&a[i] = *(float4*)&tiles.a[k][tileRow + i];
     for (int j = 0; j < TN; j++) b[j] = tiles.b[k][tileCol + j / 4 * 4 * kThreadCols + j % 4];`,
    ),
  ),
  "numbering down the columns, and fetching before the barrier": writing(
    "v6_warptile",
    "tileRow = warp % 4 * WM + lane % 4 * 4;\ntileCol = warp / 4 * WN + lane / 4 * 4;",
    "land(now);\nfetch(k0 + BK);\n__syncthreads();",
  ),
};

export const MISTAKES: Record<string, [Answer, cause: RegExp]> = {
  "too few blocks": [
    writing("grid", OURS, OURS, "timesTwo<<<n / threads, threads>>>(a, c, n);"),
    /n = 100[^]*Nothing wrote 36 [^]*rounds down/,
  ],
  "a guard that is one out": [
    slow(writing("grid", OURS, "if (i > n) return;")),
    /reads a\[100\][^]*has 100 elements/,
  ],
  "threadIdx alone": [
    slow(writing("grid", "i = threadIdx.x;")),
    /starts again from 0 in each block/,
  ],
  "gridDim for blockDim": [
    slow(writing("grid", "i = blockIdx.x * gridDim.x + threadIdx.x;")),
    /with blockDim.x threads each/,
  ],
  "threads before blocks": [
    slow(
      writing("grid", OURS, OURS, "timesTwo<<<threads, (n + threads - 1) / threads>>>(a, c, n);"),
    ),
    /<<<blocks, threads>>>, in that order/,
  ],
  "calling the kernel": [
    writing("grid", OURS, OURS, "timesTwo(a, c, n);"),
    /not called but launched/,
  ],
  "printf without its header": [writing("grid", 'printf("here");'), /needs #include <stdio.h>/],
  "sizes in elements": [
    slow(changing("copies", ["bytes = n * sizeof(float)", "bytes = n"])),
    /cudaMalloc counts bytes/,
  ],
  "the host's pointers": [
    slow(changing("copies", [">>>(deviceA, deviceB", ">>>(a, b"])),
    /needs pointers from cudaMalloc/,
  ],
  "a copy the wrong way": [
    changing("copies", ["DeviceToHost", "HostToDevice"]),
    /destination is in the GPU's memory, but it is in the host's/,
  ],
  "leaving the result on the GPU": [
    slow(changing("copies", ["cudaMemcpy(c,", "// cudaMemcpy(c,"])),
    /result stays on the GPU/,
  ],
  "two indices on a pointer": [
    writing("warps", OURS, "c[row][lane] = a[row][lane] + row;"),
    /one array: a\[row \* stride \+ col\]/,
  ],
  "a stretch of the row for each lane": [
    writing(
      "warps",
      OURS,
      `const int each = (cols + 31) / 32;
     for (int col = lane * each; col < min(cols, (lane + 1) * each); col++) {
       c[row * cols + col] = a[row * cols + col] + row;
     }`,
    ),
    /values are right[^]*touches 16 sectors, where 4/,
  ],
  "one barrier": [
    writing("barriers", OURS, "c[start + me] = run[63 - me];"),
    /n = 256. Cause: a race[^]*before it is overwritten/,
  ],
  "going round shared memory": [
    slow(writing("barriers", "", "c[start + me] = a[start + 63 - me];")),
    /reads nothing from shared memory/,
  ],
  "g.n for the strides": [
    writing("tiles", OURS, "g.c[row * g.n + col] = g.a[row * g.n + col];"),
    /gaps between the rows[^]*its own stride/,
  ],
  "threadIdx.y": [
    changing("tiles", ["threadIdx.x / BN", "threadIdx.y"]),
    /threadIdx.y is always 0/,
  ],
  "alpha without g": [
    writing("v0_naive", OURS, OURS, "g.c[row * g.ldc + col] = alpha * sum;"),
    /write g\.alpha/,
  ],
  "always reading C": [
    slow(writing(
      "v0_naive",
      OURS,
      OURS,
      "g.c[row * g.ldc + col] = g.alpha * sum + g.beta * g.c[row * g.ldc + col];",
    )),
    /C read when β is 0[^]*Look under line[^]*TODO: Store/,
  ],
  "no guard": [writing("v0_naive", ""), /ragged edge[^]*Line \d+ still says TODO/],
  "declaring row again": [
    writing("v1_coalesce", "Index row = corner.row + threadIdx.x / BN;"),
    /row exists already/,
  ],
  "v0's choice of elements": [
    slow(writing("v1_coalesce", "row += threadIdx.x % BM;\ncol += threadIdx.x / BM;")),
    /a right product, but[^]*touches 32 sectors/,
  ],
  "stale values beyond the edge": [
    slow(writing("v2_smem", COPY_WITHOUT_ZEROS)),
    /last K tile[^]*Look under line[^]*TODO: Copy/,
  ],
  "forgetting k0": [
    changing("v2_smem", ["kA = k0 + tileCol, kB = k0 + tileRow", "kA = tileCol, kB = tileRow"]),
    /do not move along k[^]*first 32 of the \d+ values along k of A and of B/,
  ],
  "forgetting k0 in B": [
    slow(changing("v2_smem", ["kB = k0 + tileRow", "kB = tileRow"])),
    /first 32 of the \d+ values along k of B/,
  ],
  "forgetting the corner": [
    changing("v3_1dtile", ["corner.row + tileRow + i", "tileRow + i"]),
    /Two blocks store the same element/,
  ],
  "columns that differ between the read and the store": [
    changing("v4_2dtile", [`[${SPREAD}]`, "[tileCol + j]"]),
    /right sums of other columns[^]*Look under line[^]*TODO: Read/,
  ],
  "= for +=": [
    slow(changing("v4_2dtile", ["sum[i][j] +=", "sum[i][j] ="])),
    /add to them with \+=[^]*TODO: Add their outer product/,
  ],
  "unguarded stores": [
    slow(changing("v4_2dtile", ["if (row < g.m && col < g.n) storeC", "storeC"])),
    /write out of bounds[^]*storeC/,
  ],
  "copying B a float at a time": [
    writing(
      "v5_vectorize",
      OURS,
      `for (int j = col; j < col + 4; j++) {
       const bool inside = k0 + k < g.k && corner.col + j < g.n;
       tiles.b[k][j] = inside ? g.b[(k0 + k) * g.ldb + corner.col + j] : 0.0f;
     }`,
    ),
    /still moves one float for each lane/,
  ],
  "two barriers and nothing in flight": [
    writing("v6_warptile", OURS, "fetch(k0);\n__syncthreads();\nland(now);\n__syncthreads();"),
    /a right product, but[^]*two barriers for each K tile/,
  ],
  "a stride without the padding": [
    slow(changing("v7_wmma", ["j * F], BN + PAD", "j * F], BN"])),
    /which nothing has written[^]*load_matrix_sync\(b/,
  ],
};
