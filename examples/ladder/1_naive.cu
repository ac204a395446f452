// One thread for each element of C.
constexpr int TILE = 16;

__global__ void product(int M, int N, int K, float alpha, const float* A, const float* B,
                        float beta, float* C) {
  const int row = blockIdx.y * TILE + threadIdx.x;
  const int col = blockIdx.x * TILE + threadIdx.y;
  if (row >= M || col >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += A[row * K + k] * B[k * N + col];
  C[row * N + col] = alpha * sum + (beta == 0 ? 0 : beta * C[row * N + col]);
}

void multiply(int M, int N, int K, float alpha, const float* A, const float* B, float beta,
              float* C) {
  const dim3 grid((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
  product<<<grid, dim3(TILE, TILE)>>>(M, N, K, alpha, A, B, beta, C);
}
