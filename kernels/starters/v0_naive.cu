// imitates: v0_naive
//
// One thread per element of C. Neighbouring threads take neighbouring ROWS.
//
// Each BM x BN tile of C gets one block of kThreads threads. Grid and block are one-dimensional.
// g holds m, n, k, alpha, beta and the row-major matrices a, b, c with strides lda, ldb, ldc.
#include "common/gemm.cuh"

using namespace sgemm;

constexpr int BM = 32, BN = 32;
constexpr int kThreads = BM * BN;

__global__ void __launch_bounds__(kThreads) naive(Gemm g) {
  const Corner corner = blockCorner<BM, BN>(g);
  const Index row = corner.row + threadIdx.x % BM;
  const Index col = corner.col + threadIdx.x / BM;
  // TODO: Return if this element lies outside C.
  if (row >= g.m || col >= g.n) return;
  // END TODO

  float sum = 0.0f;
  // TODO: Add up the products of this row of A and this column of B.
  for (Index k = 0; k < g.k; ++k) sum += g.a[row * g.lda + k] * g.b[k * g.ldb + col];
  // END TODO

  // TODO: Store alpha * sum + beta * C. With beta = 0, C may hold NaN and must not be read.
  float& out = g.c[row * g.ldc + col];
  out = g.beta == 0.0f ? g.alpha * sum : g.alpha * sum + g.beta * out;
  // END TODO
}
