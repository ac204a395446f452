// Each thread keeps a patch of sums in registers. It has no bounds checks, so it takes whole tiles.
// call: product<<<dim3(N / TILE, M / TILE), dim3(SIDE, SIDE)>>>(N, K, A, B, C)
constexpr int SIDE = 16, PATCH = 4, TILE = SIDE * PATCH;

__global__ void product(int N, int K, const float* A, const float* B, float* C) {
  const int row = blockIdx.y * TILE + threadIdx.y;
  const int col = blockIdx.x * TILE + threadIdx.x;
  __shared__ float tileA[TILE][SIDE], tileB[SIDE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  float sums[PATCH][PATCH] = {};
  for (int k0 = 0; k0 < K; k0 += SIDE) {
    for (int i = 0; i < TILE; i += SIDE) {
      tileA[y + i][x] = A[(row + i) * K + k0 + x];
      tileB[y][x + i] = B[(k0 + y) * N + col + i];
    }
    __syncthreads();
    for (int k = 0; k < SIDE; ++k)
      for (int i = 0; i < PATCH; ++i)
        for (int j = 0; j < PATCH; ++j)
          sums[i][j] += tileA[y + i * SIDE][k] * tileB[k][x + j * SIDE];
    __syncthreads();
  }
  for (int i = 0; i < PATCH; ++i)
    for (int j = 0; j < PATCH; ++j) C[(row + i * SIDE) * N + col + j * SIDE] = sums[i][j];
}
