// A stream-K tile for a C of only a few columns. Such a product only streams A past, so there is
// nothing to share: each warp takes a few rows, and its lanes divide k between them.
#pragma once

#include "gemm.cuh"
#include "outer_product.cuh"

namespace sgemm {
namespace {

struct DotTile {
  static constexpr int kThreads = 256, kBlocksPerSm = 2, kRowsPerWarp = 4;
  static constexpr int BM = kThreads / 32 * kRowsPerWarp, BN = 4, BK = 256;
  static constexpr bool kRecomputes = false;
  struct Shared {};

  const int warpRow = threadIdx.x / 32 * kRowsPerWarp, lane = threadIdx.x % 32;
  float sum[kRowsPerWarp][BN] = {};

  __device__ void accumulate(const Gemm& g, Corner corner, Index kBegin, Index kEnd, Shared&) {
    const float* a[kRowsPerWarp];  // rows past the edge of A repeat its last row
    for (int i = 0; i < kRowsPerWarp; ++i)
      a[i] = g.a + min(corner.row + warpRow + i, g.m - 1) * g.lda;
    const int cols = min(g.n - corner.col, Index{BN});
    for (Index k0 = kBegin + lane; k0 < kEnd; k0 += BK) {
      // All of a step's loads are issued before any is used.
      constexpr int kPerLane = BK / 32;
      const int left = min(kEnd - k0, Index{BK});
      float fromA[kPerLane][kRowsPerWarp], fromB[kPerLane][BN];
      const float* b = g.b + k0 * g.ldb + corner.col;
#pragma unroll
      for (int e = 0; e < kPerLane; ++e, b += 32 * g.ldb) {
        for (int i = 0; i < kRowsPerWarp; ++i)
          fromA[e][i] = 32 * e < left ? a[i][k0 + 32 * e] : 0.0f;
        for (int j = 0; j < BN; ++j) fromB[e][j] = 32 * e < left && j < cols ? b[j] : 0.0f;
      }
#pragma unroll
      for (int e = 0; e < kPerLane; ++e) addOuterProduct(sum, fromA[e], fromB[e]);
    }
  }

  __device__ void store(const Gemm& g, Corner corner, Shared&) {
#pragma unroll
    for (int e = 0; e < kRowsPerWarp * BN; ++e) {
      float total = sum[e / BN][e % BN];
      for (int apart = 16; apart > 0; apart /= 2) total += __shfl_xor_sync(~0u, total, apart);
      const Index row = corner.row + warpRow + e / BN, col = corner.col + e % BN;
      if (lane == e && row < g.m && col < g.n) storeC(g, row, col, total);
    }
  }
};

}  // namespace
}  // namespace sgemm
