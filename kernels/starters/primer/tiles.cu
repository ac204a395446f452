// Copies A to C, with one thread for each element. Here both are g.m x g.n.
#include "common/gemm.cuh"

using namespace sgemm;

constexpr int BM = 8, BN = 32;  // the rows and columns of a block's tile
constexpr int kThreads = BM * BN;

__global__ void __launch_bounds__(kThreads) copy(Gemm g) {
  const Corner corner = blockCorner<BM, BN>(g);
  Index row = corner.row, col = corner.col;
  // TODO: Move from the tile's corner to this thread's element, and return if it lies outside C.
  row += threadIdx.x / BN;
  col += threadIdx.x % BN;
  if (row >= g.m || col >= g.n) return;
  // END TODO

  // TODO: Copy that element from g.a to g.c. Their rows lie g.lda and g.ldc apart.
  g.c[row * g.ldc + col] = g.a[row * g.lda + col];
  // END TODO
}
