// Files as people write them: each has several kernels, and each kernel its own convention.
// An expectation is the status, and the call that must be found or the words that must be said.

/** A kernel with one thread for each element of C. The three indices are over row, col and i. */
export function defineKernel(
  name: string,
  { a = "row * k + i", b = "i * n + col", c = "row * n + col" } = {},
  { input = "float", output = "float", store = "=", prefix = "" } = {},
): string {
  return `${prefix}__global__ void ${name}(const ${input}* x, const ${input}* y, ${output}* z, int m, int n, int k) {
  const int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += float(x[${a}]) * float(y[${b}]);
  z[${c}] ${store} sum;
}
`;
}

const GEOMETRY = "<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)>>>";
const LIFTED = "<<<dim3((N + 15) / 16, (M + 15) / 16), dim3(16, 16)>>>";
const OPERANDS = "const float* x, const float* y, float* z, int m, int n, int k";

export const defineLauncher = (name: string, kernel: string, parameters = OPERANDS): string =>
  `void ${name}(${parameters}) { ${kernel}${GEOMETRY}(x, y, z, m, n, k); }\n`;

/** A launcher of that name, with a kernel of its own. */
const definePair = (name: string, indices = {}, options = {}, parameters = OPERANDS) =>
  defineKernel(`${name}Kernel`, indices, options) +
  defineLauncher(name, `${name}Kernel`, parameters);

const withTypes = (input: string, output: string) =>
  `const ${input}* x, const ${input}* y, ${output}* z, int m, int n, int k`;

export const LAUNCHERS = {
  source: `#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <vector>
${defineKernel("product")}
extern "C" void solve(const float* A, const float* B, float* C, int M, int N, int K) {
  product<<<dim3((K + 15) / 16, (M + 15) / 16), dim3(16, 16)>>>(A, B, C, M, K, N);
}
namespace blas {
template <typename T>
void multiply(cudaStream_t stream, T* z, const T* y_b, const T* x_a, size_t k, size_t n, size_t m) {
  product<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16), 0, stream>>>(x_a, y_b, z, m, n, k);
}
}
void byExtents(float* M, float* N, float* P, int rows_M, int cols_M, int rows_N, int cols_N,
               int rows_P, int cols_P) {
  product<<<dim3((cols_P + 15) / 16, (rows_P + 15) / 16), dim3(16, 16)>>>(
      M, N, P, rows_M, cols_N, (cols_M + rows_N) / 2);
}
struct Matrix { int width, height; float* elements; };
void onStructs(const Matrix a, const Matrix b, Matrix c) {
  const int m = a.height, n = b.width, k = a.width;
  product${GEOMETRY}(a.elements, b.elements, c.elements, m, n, k);
}
void onHost(const float* a, const float* b, float* c, int m, int n, int k) {
  std::vector<float> both(a, a + m * k);
  both.insert(both.end(), b, b + k * n);
  float* x;
  cudaMalloc(&x, (both.size() + m * n) * sizeof(float));
  cudaMemcpy(x, both.data(), both.size() * sizeof(float), cudaMemcpyHostToDevice);
  product${GEOMETRY}(x, x + m * k, x + both.size(), m, n, k);
  cudaMemcpy(c, x + both.size(), m * n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(x);
}
void onCpu(${OPERANDS}) {
  for (int at = 0; at < m * n; ++at) {
    z[at] = 0;
    for (int i = 0; i < k; ++i) z[at] += x[at / n * k + i] * y[i * n + at % n];
  }
}
${definePair("byColumns", { a: "i * m + row", b: "col * k + i", c: "col * m + row" })}
${definePair("gemm_nt", { b: "col * k + i" })}
${definePair("inHalves", {}, { input: "half" }, withTypes("half", "float"))}
${
    definePair(
      "inBfloats",
      {},
      { input: "__nv_bfloat16", output: "__nv_bfloat16" },
      withTypes("__nv_bfloat16", "__nv_bfloat16"),
    )
  }
${definePair("inDoubles", {}, { input: "double", output: "double" }, withTypes("double", "double"))}
${definePair("unnamedLayout", { b: "col * k + i" })}
${definePair("accumulating", {}, { store: "+=" })}
${definePair("wrongIndex", { a: "row * k + i / 2" })}
${
    definePair(
      "wrongHalves",
      { b: "i * n + col / 2" },
      { input: "half" },
      withTypes("half", "float"),
    )
  }
void exchangedGrid(${OPERANDS}) {
  product<<<dim3((m + 15) / 16, (n + 15) / 16), dim3(16, 16)>>>(x, y, z, m, n, k);
}
${defineKernel("timed")}
void benchmark(${OPERANDS}) {
  cudaEvent_t start;
  cudaEventCreate(&start), cudaEventRecord(start);
  for (int repeat = 0; repeat < 100000; ++repeat) timed${GEOMETRY}(x, y, z, m, n, k);
}
${definePair("gemmRelu", {}, { store: "= (sum > 0) *" })}
__global__ void add(const float* x, const float* y, float* z, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) z[i] = x[i] + y[i];
}
`,
  expected: {
    solve: ["correct", "solve(A, B, C, M, K, N)"],
    multiply: ["correct", "blas::multiply(stream, C, B, A, K, N, M)"],
    onStructs: ["correct", "onStructs(Matrix{K, M, A}, Matrix{N, K, B}, Matrix{N, M, C})"],
    byExtents: ["correct", "byExtents(A, B, C, M, K, K, N, M, N)"],
    onHost: ["correct", /pointers to host memory/],
    exchangedGrid: ["wrong", /^Squares pass, but it is wrong at/],
    byColumns: ["correct", "byColumns(column_major(A), column_major(B), column_major(C), M, N, K)"],
    gemm_nt: ["correct", "gemm_nt(A, column_major(B), C, M, N, K)"],
    inHalves: ["correct", /bound for FP16 operands\./],
    inBfloats: ["correct", /bound for BF16 operands and accumulators/],
    inDoubles: ["correct", /FP32's error bound[^]*are FP64/],
    unnamedLayout: [
      "unchecked",
      /only if B is column-major[^]*\(A, column_major\(B\), C, M, N, K\)/,
    ],
    accumulating: ["unchecked", /only if C starts as zeros/],
    timed: ["correct", `timed${LIFTED}(A, B, C, M, N, K)`],
    wrongIndex: ["wrong", "wrongIndex(A, B, C, M, N, K)"],
    wrongHalves: ["wrong", "wrongHalves(A, B, C, M, N, K)"],
  },
};

export const LAUNCHES_IN_MAIN = {
  source: `#include <cstdlib>
#define WIDTH 1024
#define SIDE 4096
#define LAUNCH(kernel, grid) kernel<<<grid, block>>>(a, b, c, m, n, k)
${
    ["plain", "byMacro", "byHelper", "shortGrid", "inChunks"].map((name) => defineKernel(name))
      .join("")
  }
${defineKernel("onZeros", {}, { store: "+=" })}
${defineKernel("onGarbage", {}, { store: "+=" })}
${defineKernel("onUnknown", {}, { store: "+=" })}
float* allocate() { return nullptr; }
${defineKernel("tiled", {}, { prefix: "template <int Tile> " })}
__global__ void oneSize(float* out, const float* a, const float* b, int width) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= width * width) return;
  float sum = 0;
  for (int i = 0; i < width; ++i) sum += a[at / width * width + i] * b[i * width + at % width];
  out[at] = sum;
}
${
    [["fixedSize", "i"], ["fixedAndWrong", "i / 2"]].map(([name, index]) =>
      `__global__ void ${name}(const float* a, const float* b, float* c) {
  const int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int i = 0; i < SIDE; ++i) sum += a[row * SIDE + ${index}] * b[i * SIDE + col];
  c[row * SIDE + col] = sum;
}`
    ).join("\n")
  }
#define N 64
__global__ void onArrays(float a[N][N], float b[N][N], float c[N][N]) {
  float sum = 0;
  for (int i = 0; i < N; ++i) sum += a[blockIdx.x][i] * b[i][threadIdx.x];
  c[blockIdx.x][threadIdx.x] = sum;
}
template <typename Kernel>
void time(Kernel kernel, dim3 grid, int side, float* a, float* b, float* c, int m, int n, int k) {
  kernel<<<grid, dim3(side, side)>>>(a, b, c, m, n, k);
}
int main(int argc, char** argv) {
  int m = atoi(argv[1]), n, k = 512;
  n = 256;
  float *a, *b, *c, *zeros;
  cudaMalloc(&a, m * k * sizeof(float)), cudaMalloc(&b, k * n * sizeof(float));
  cudaMalloc(&c, SIDE * SIDE * sizeof(float)), cudaMalloc((void**)&zeros, m * n * sizeof(float));
  cudaMemset(zeros, 0, m * n * sizeof(float));
  constexpr int tile = 16;
  dim3 block(tile, tile), grid;
  grid.x = (n + 15) / 16;
  grid.y = (m + 15) / 16;
  plain << <grid, block >> >(a, b, c, m, n, k);
  LAUNCH(byMacro, grid);
  time(byHelper, grid, tile, a, b, c, m, n, k);
  shortGrid<<<dim3(n / 32, m / 16), block>>>(a, b, c, m, n, k);
  onZeros<<<grid, block>>>(a, b, zeros, m, n, k);
  float* unknown = allocate();
  onUnknown<<<grid, block>>>(a, b, unknown, m, n, k);
  onGarbage<<<grid, block>>>(a, b, c, m, n, k);
  for (int repeat = 0; repeat < 3; ++repeat) tiled<tile><<<grid, block>>>(a, b, c, m, n, k);
  const int blockCount = ceil(WIDTH * WIDTH / 128.0);
  oneSize<<<blockCount, 128>>>(c, a, b, WIDTH);
  for (int half = 0; half < 2; ++half) {
    inChunks<<<dim3(n / 16, m / 32), block>>>(a + half * m / 2 * k, b, c + half * m / 2 * n, m, n, k);
  }
  onArrays<<<N, N>>>((float(*)[N])a, (float(*)[N])b, (float(*)[N])c);
  fixedSize<<<dim3(SIDE / 16, SIDE / 16), block>>>(a, b, c);
  fixedAndWrong<<<dim3(SIDE / 16, SIDE / 16), block>>>(a, b, c);
}
`,
  expected: {
    plain: ["correct", `plain${LIFTED}(A, B, C, M, N, K)`],
    byMacro: ["correct", `byMacro${LIFTED}(A, B, C, M, N, K)`],
    byHelper: ["correct", `byHelper${LIFTED}(A, B, C, M, N, K)`],
    shortGrid: ["wrong", /unwritten output/],
    inChunks: ["correct", /found by trial/],
    onZeros: ["correct", /C is zeroed first/],
    onUnknown: ["unchecked", /only if C starts as zeros/],
    onGarbage: ["wrong", /added to what C held/],
    tiled: ["correct", `tiled<16>${LIFTED}(A, B, C, M, N, K)`],
    oneSize: ["correct", "oneSize<<<int(ceil(N * N / 128.0)), 128>>>(C, A, B, N)"],
    fixedSize: ["correct", /^Correct at 4096³, its only size[^]*a copy with 256³/],
    onArrays: ["correct", /^Correct at 64³, its only size/],
    fixedAndWrong: ["wrong", /^Wrong at 256³/],
  },
};

export const KERNELS_ALONE = {
  source: `${defineKernel("columnsInX")}
template <int TILE>
__global__ void rowsInX(int M, int K, int N, const float* A, const float* B, float* C) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  const int x = threadIdx.x % TILE, y = threadIdx.x / TILE;
  const int row = blockIdx.x * TILE + y, col = blockIdx.y * TILE + x;
  float sum = 0;
  for (int base = 0; base < K; base += TILE) {
    left[y][x] = A[row * K + base + x], right[y][x] = B[(base + y) * N + col];
    __syncthreads();
    for (int i = 0; i < TILE; ++i) sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  C[row * N + col] = sum;
}
${defineKernel("neverRight", { a: "row * k + i / 2" })}`,
  expected: {
    columnsInX: ["correct", `columnsInX${LIFTED}(A, B, C, M, N, K)`],
    rowsInX: [
      "correct",
      "rowsInX<32><<<dim3((M + 31) / 32, (N + 31) / 32), 1024>>>(M, K, N, A, B, C)",
    ],
    neverRight: ["unchecked", /is not the kernel's[^]*\n\/\/ call: neverRight<<</],
  },
};

/** One kernel whose call has to be found, for the benchmark. The first file is the one to judge. */
export const UNBOUND_PROJECTS: Record<string, Record<string, string>> = {
  "A launch in `main`": {
    "main.cu": `#include <cstdio>\n${defineKernel("product")}
int main() {
  const int m = 1024, n = 512, k = 256;
  float *x, *y, *z;
  cudaMalloc(&x, m * k * 4), cudaMalloc(&y, k * n * 4), cudaMalloc(&z, m * n * 4);
  product${GEOMETRY}(x, y, z, m, n, k);
}`,
  },
  "A header and its runner": {
    "src/kernels/product.cuh": defineKernel("product"),
    "src/runner.cu": `#include "kernels/product.cuh"\n${defineLauncher("run", "product")}`,
  },
  "A kernel with no launch": { "product.cu": defineKernel("product") },
};
