// A stream-K tile for a C of at most eight rows. Such a product only streams B past, so B goes
// straight to registers: each lane takes two columns, and the block's warps divide k between them.
#pragma once

#include "float4.cuh"

namespace sgemm {
namespace {

struct FlatTile {
  static constexpr int kThreads = 256, kBlocksPerSm = 2, kWarps = kThreads / 32;
  static constexpr int BM = 8, TN = 2, BN = 32 * TN, kPerWarp = 16, BK = kWarps * kPerWarp;
  static constexpr bool kRecomputes = false;
  static_assert(BM == kWarps, "each warp finishes one row");
  struct alignas(16) Shared {
    float a[kWarps][BM][kPerWarp];
    float sums[kWarps][BM][BN];
  };

  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  float sum[BM][TN] = {};

  __device__ void accumulate(const Gemm& g, Corner corner, Index kBegin, Index kEnd,
                             Shared& shared) {
    // A lane fetches four values of A. Rows past its edge repeat its last row.
    const int rowOfA = lane / 4, kOfA = lane % 4 * 4;
    const float* a = g.a + min(corner.row + rowOfA, g.m - 1) * g.lda + kOfA;
    const int cols = min(g.n - corner.col, Index{BN}) - lane;
    for (Index k0 = kBegin + warp * kPerWarp; k0 < kEnd; k0 += BK) {
      // All of a step's loads are issued before any is used.
      const int left = min(kEnd - k0, Index{kPerWarp});
      const float4 fromA = load4<false>(a + k0, left - kOfA);
      float b[kPerWarp][TN];
      const float* from = g.b + k0 * g.ldb + corner.col + lane;
#pragma unroll
      for (int k = 0; k < kPerWarp; ++k, from += g.ldb) {
        for (int j = 0; j < TN; ++j) b[k][j] = k < (32 * j < cols ? left : 0) ? from[32 * j] : 0.0f;
      }
      __syncwarp();
      asFloat4(shared.a[warp][rowOfA][kOfA]) = fromA;
      __syncwarp();
#pragma unroll
      for (int k = 0; k < kPerWarp; k += 4) {
#pragma unroll
        for (int i = 0; i < BM; ++i) {
          float four[4];
          unpack(four, asFloat4(shared.a[warp][i][k]));
          for (int e = 0; e < 4 * TN; ++e) sum[i][e % TN] += four[e / TN] * b[k + e / TN][e % TN];
        }
      }
    }
  }

  __device__ void store(const Gemm& g, Corner corner, Shared& shared) {
#pragma unroll
    for (int e = 0; e < BM * TN; ++e)
      shared.sums[warp][e / TN][lane + e % TN * 32] = sum[e / TN][e % TN];
    __syncthreads();
    for (int col = lane; col < BN; col += 32) {
      float total = 0.0f;
      for (const auto& ofWarp : shared.sums) total += ofWarp[warp][col];
      if (corner.row + warp < g.m && corner.col + col < g.n)
        storeC(g, corner.row + warp, corner.col + col, total);
    }
  }
};

}  // namespace
}  // namespace sgemm
