// Wrong on purpose: it saves a barrier that it needs.
constexpr int TILE = 16;

__global__ void product(int M, int N, int K, float alpha, const float* A, const float* B,
                        float beta, float* C) {
  const int row = blockIdx.y * TILE + threadIdx.y;
  const int col = blockIdx.x * TILE + threadIdx.x;
  __shared__ float tileA[TILE][TILE], tileB[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int k0 = 0; k0 < K; k0 += TILE) {
    tileA[y][x] = row < M && k0 + x < K ? A[row * K + k0 + x] : 0;
    tileB[y][x] = col < N && k0 + y < K ? B[(k0 + y) * N + col] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += tileA[y][k] * tileB[k][x];
  }
  if (row >= M || col >= N) return;
  C[row * N + col] = alpha * sum + (beta == 0 ? 0 : beta * C[row * N + col]);
}

void multiply(int M, int N, int K, float alpha, const float* A, const float* B, float beta,
              float* C) {
  const dim3 grid((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
  product<<<grid, dim3(TILE, TILE)>>>(M, N, K, alpha, A, B, beta, C);
}
