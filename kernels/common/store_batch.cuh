// With beta != 0 an epilogue has to read C. These two keep it from waiting on every element.
#pragma once

#include "gemm.cuh"
#include "ptx.cuh"

namespace sgemm {

// storeC for sums that belong at out[i], where wanted[i]. No load may pass a store, so all the
// loads go first.
template <int kCount>
__device__ inline void storeBatch(const Gemm& g, float* const (&out)[kCount],
                                  const bool (&wanted)[kCount], const float (&sum)[kCount]) {
  float result[kCount];
#pragma unroll
  for (int i = 0; i < kCount; ++i) result[i] = g.alpha * sum[i];
  if (g.beta != 0.0f) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) result[i] += g.beta * (wanted[i] ? *out[i] : 0.0f);
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    if (wanted[i]) *out[i] = result[i];
  }
}

// Has kThreads threads call a tile of C into L2, if the epilogue is going to read it.
template <int BM, int BN, int kThreads>
__device__ inline void prefetchC(const Gemm& g, Corner corner) {
  if (g.beta == 0.0f) return;
  constexpr int kLinesPerRow = ceilDiv(BN, 32);
#pragma unroll 1
  for (int line = threadIdx.x; line < BM * kLinesPerRow; line += kThreads) {
    const Index row = corner.row + line / kLinesPerRow, col = corner.col + line % kLinesPerRow * 32;
    if (row < g.m && col < g.n) SM80_ASM("prefetch.global.L2 [%0];" ::"l"(g.c + row * g.ldc + col));
  }
}

}  // namespace sgemm
