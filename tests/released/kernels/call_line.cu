// An ordinary file with a call line that uses every name that the judge defines.
// imitates: v1_coalesce
// call: solve(A, lda, B, ldb, C, ldc, M, K, N, alpha, beta, stream)
#define TILE 16  // tune: 8 16

__global__ void product(const float* a, int lda, const float* b, int ldb, float* c, int ldc, int m,
                        int k, int n, float alpha, float beta) {
  const int row = blockIdx.y * TILE + threadIdx.y;
  const int col = blockIdx.x * TILE + threadIdx.x;
  if (row >= m || col >= n) return;
  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += a[row * lda + i] * b[i * ldb + col];
  // This reads C when beta is 0, so the last level that it passes is `strides`.
  c[row * ldc + col] = alpha * sum + beta * c[row * ldc + col];
}

void solve(const float* a, int lda, const float* b, int ldb, float* c, int ldc, int m, int k, int n,
           float alpha, float beta, cudaStream_t stream) {
  const dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
  product<<<grid, dim3(TILE, TILE), 0, stream>>>(a, lda, b, ldb, c, ldc, m, k, n, alpha, beta);
}
