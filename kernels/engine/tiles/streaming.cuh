// A tile for a Y of only a few lines, where all the time goes on reading X.
//
// X is read once, straight into registers, with lanes along whichever way it lies. Words are read
// singly, so alignment does not matter. Many threads share each dot product and each sums in short
// runs, which keeps the error near that of pairwise summation.
#pragma once

#include "engine/schedule/deal.cuh"

namespace sgemm {
namespace {

template <int kCols, bool kAlongK>
struct StreamingTile {
  static constexpr int kThreads = 256, kWarps = kThreads / 32;
  static constexpr int kLines = 4, kDepths = 8;  // a thread reads kLines x kDepths of X a step
  static constexpr int kAcross = kAlongK ? kWarps : 32, kDeep = kThreads / kAcross;  // threads
  static constexpr int BM = kLines * kAcross, BN = kCols, BK = kDepths * kDeep;
  static_assert(kCols <= kWarps, "a warp adds up each column");

  struct Shared {
    float y[2][BN][BK + 32 / BN];  // padded against bank conflicts
    float subtotals[kAlongK ? 1 : kWarps][BN][32];
  };

  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int ownLine = kAlongK ? warp : lane, ownDepth = kAlongK ? lane : warp;

  template <typename Sync>
  __device__ void run(const Oriented& p, const Share& s, Shared& shared, Sync sync) const {
    float sum[kLines][BN] = {};
    int side = 0;
#pragma unroll 1
    for (Index k = s.kBegin; k < s.kEnd; k += BK, side ^= 1) {
      const int depth = min(s.kEnd - k, Index{BK});
      float x[kLines][kDepths];
      readX(x, p.x.at(s.member, s.row + ownLine, k + ownDepth), p.x.ld, s.rows, depth);
      copyY(shared.y[side], p.y, s, k, depth);
      sync();
#pragma unroll
      for (int col = 0; col < BN; ++col) {
        float run[kLines] = {};
#pragma unroll
        for (int d = 0; d < kDepths; ++d) {
          const float y = shared.y[side][col][ownDepth + d * kDeep];
#pragma unroll
          for (int i = 0; i < kLines; ++i) run[i] += x[i][d] * y;
        }
#pragma unroll
        for (int i = 0; i < kLines; ++i) sum[i][col] += run[i];
      }
    }
    const float* bias = s.biasIn(p);
    kAlongK ? addUpLanes(sum, s, bias) : addUpWarps(sum, s, bias, shared, sync);
    sync();
  }

 private:
  __device__ void readX(float (&x)[kLines][kDepths], const float* first, Index ld, int rows,
                        int depth) const {
#pragma unroll
    for (int i = 0; i < kLines * kDepths; ++i) {
      const int held = kAlongK ? i / kDepths : i % kLines, d = kAlongK ? i % kDepths : i / kLines;
      const int line = held * kAcross, k = d * kDeep;
      const bool exists = line < rows - ownLine && k < depth - ownDepth;
      x[held][d] = exists ? __ldcs(first + (kAlongK ? line * ld + k : k * ld + line)) : 0.0f;
    }
  }

  __device__ static void copyY(float (&to)[BN][BK + 32 / BN], const Lines& from, const Share& s,
                               Index firstK, int depth) {
    constexpr int kEach = ceilDiv(BN * BK, kThreads);
    const float* corner = from.at(s.member, s.col, firstK);
    const auto forEachValue = [&](auto visit) {
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        const unsigned e = threadIdx.x + i * kThreads;
        if (BN * BK < kThreads && e >= BN * BK) continue;
        visit(i, int(from.alongK ? e / BK : e % BN), int(from.alongK ? e % BK : e / BN));
      }
    };
    float held[kEach];
    forEachValue([&](int i, int col, int k) {
      const Index place = from.alongK ? col * from.ld + k : k * from.ld + col;
      held[i] = col < s.cols && k < depth ? corner[place] : 0.0f;
    });
    forEachValue([&](int i, int col, int k) { to[col][k] = held[i]; });
  }

  __device__ void addUpLanes(float (&sum)[kLines][BN], const Share& s, const float* bias) const {
    float own = 0.0f;
#pragma unroll
    for (int i = 0; i < kLines * BN; ++i) {
      float total = sum[i / BN][i % BN];
#pragma unroll
      for (int apart = 16; apart > 0; apart /= 2) total += __shfl_xor_sync(~0u, total, apart);
      if (lane == i) own = total;
    }
    const int row = ownLine + lane / BN * kAcross, col = lane % BN;
    if (lane < kLines * BN && row < s.rows && col < s.cols) s.out.store(row, col, own, bias);
  }

  template <typename Sync>
  __device__ void addUpWarps(float (&sum)[kLines][BN], const Share& s, const float* bias,
                             Shared& shared, Sync sync) const {
    if constexpr (!kAlongK) {
#pragma unroll
      for (int i = 0; i < kLines; ++i) {
        if (i > 0) sync();
#pragma unroll
        for (int col = 0; col < BN; ++col) shared.subtotals[warp][col][lane] = sum[i][col];
        sync();
        const int row = lane + i * kAcross;
        if (warp >= s.cols || row >= s.rows) continue;
        const auto pair = [&](int w) {
          return shared.subtotals[w][warp][lane] + shared.subtotals[w + 1][warp][lane];
        };
        s.out.store(row, warp, (pair(0) + pair(2)) + (pair(4) + pair(6)), bias);
      }
    }
  }
};

}  // namespace
}  // namespace sgemm
