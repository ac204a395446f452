// A tile of plain FP32 multiply-adds for a Product: any layout, any alignment and any GPU.
//
// Warps stand kWarpRows x kWarpCols. Each owns kDown x kAcross patches of 16 x 32 sums, and a
// thread has 4 x 4 of every patch. Operands are read word by word into registers, a step ahead.
#pragma once

#include <type_traits>

#include "common/float4.cuh"
#include "engine/schedule/deal.cuh"
#include "engine/tiles/stager.cuh"

namespace sgemm {
namespace {

// One step's values of kLines lines, on their way from global to shared memory.
template <int kLines, int BK, int kThreads>
struct Slab {
  using Shared = float[BK][kLines + 4];
  static_assert(kLines % (kThreads / 8) == 0 && BK % (kThreads / 32) == 0, "threads share evenly");
  float held[kLines * BK / kThreads];

  __device__ static unsigned thread() { return threadIdx.x % kThreads; }

  // Calls visit(i, run, along) for this thread's values. A run is a line if kAlongK, else one k.
  template <bool kAlongK, typename Visit>
  __device__ static void forEachHeld(Visit visit) {
    constexpr int kAbreast = kAlongK ? 8 : 32, kPerRun = (kAlongK ? BK : kLines) / kAbreast;
#pragma unroll
    for (int i = 0; i < kLines * BK / kThreads; ++i) {
      visit(i, i / kPerRun * (kThreads / kAbreast), i % kPerRun * kAbreast);
    }
  }

  __device__ void load(const Lines& from, const float* corner, int lines, int depth) {
    const int abreast = from.alongK ? 8 : 32;
    const int run = from.alongK ? thread() / 8 : thread() / 32;
    const int along = thread() & (abreast - 1);
    const int runsLeft = (from.alongK ? lines : depth) - run;
    const int alongLeft = (from.alongK ? depth : lines) - along;
    const float* first = corner + run * from.ld + along;
    const auto readAll = [&](auto alongK, bool whole) {
      constexpr bool kAlongK = decltype(alongK)::value;
      const Index runsApart = kThreads / (kAlongK ? 8 : 32) * from.ld;
      forEachHeld<kAlongK>([&](int i, int down, int across) {
        if (down > 0 && across == 0) first += runsApart;
        held[i] = whole || (down < runsLeft && across < alongLeft) ? first[across] : 0.0f;
      });
    };
    if (lines >= kLines && depth == BK) {
      from.alongK ? readAll(std::true_type{}, true) : readAll(std::false_type{}, true);
    } else {
      from.alongK ? readAll(std::true_type{}, false) : readAll(std::false_type{}, false);
    }
  }

  // Calls a later step's values into L2, one 128-byte run to a thread.
  __device__ static void prefetch(const Lines& from, const float* corner, int lines) {
    const int line = from.alongK ? thread() : thread() / 32 * 32;
    const float* run = corner + (from.alongK ? line * from.ld : thread() % 32 * from.ld + line);
    if (line < min(lines, kLines)) asm volatile("prefetch.global.L2 [%0];" ::"l"(run));
  }

  __device__ void store(Shared& to, bool alongK) const {
    const int t = thread();
    if (alongK) {
      forEachHeld<true>([&](int i, int line, int k) { to[t % 8 + k][t / 8 + line] = held[i]; });
    } else {
      forEachHeld<false>([&](int i, int k, int line) { to[t / 32 + k][t % 32 + line] = held[i]; });
    }
  }
};

// With kSliced each step is summed apart, which takes registers and makes the error several times
// less.
template <int kWarpRows, int kWarpCols, int kDown, int kAcross, int kDepth, bool kSliced = false>
struct PlainTile {
  static constexpr int BM = kWarpRows * kDown * Stager::kRows;
  static constexpr int BN = kWarpCols * kAcross * Stager::kCols;
  static constexpr int BK = kDepth, kThreads = 32 * kWarpRows * kWarpCols, kStripsPerWarp = kDown;
  // The deepest tiles have an SM to themselves, and no other block to hide the wait for DRAM.
  static constexpr bool kPrefetches = BK == 32 || (BK == 16 && kThreads == 256);
  using SlabX = Slab<BM, BK, kThreads>;
  using SlabY = Slab<BN, BK, kThreads>;
  using Sums = float[4 * kDown][4 * kAcross];

  union Shared {
    struct {
      alignas(16) typename SlabX::Shared x;
      alignas(16) typename SlabY::Shared y;
    } slabs[2];
    Stager stagers[kThreads / 32];
  };

  const int warp = unsigned(warpIndex()) % (kThreads / 32), lane = threadIndexNow() % 32;
  const int top = warp / kWarpCols * kDown * Stager::kRows;
  const int left = warp % kWarpCols * kAcross * Stager::kCols;
  // Lanes that differ in bit 1 read the same X, and in bit 0 the same Y, which halves the
  // wavefronts of both.
  const int ownRow = (lane / 16 * 2 + lane % 2) * 4, ownCol = lane / 2 % 8 * 4;

  // Computes and stores the BM x BN tile at the share's corner. sync() is a barrier for the tile's
  // threads, which start at a multiple of their number. `wanted` has a bit for each of the warp's
  // strips of 16 rows. With none, it only loads.
  template <typename Sync>
  __device__ void run(const Oriented& p, const Share& s, Shared& shared, Sync sync,
                      unsigned wanted = ~0u) const {
    if (top >= s.rows || left >= s.cols) wanted = 0;
    const float* x = p.x.at(s.member, s.row, s.kBegin);
    const float* y = p.y.at(s.member, s.col, s.kBegin);
    Index depthLeft = s.kEnd - s.kBegin;
    SlabX nextX;
    SlabY nextY;
    const auto loadNext = [&] {
      const int depth = min(depthLeft, Index{BK});
      nextX.load(p.x, x, s.rows, depth), nextY.load(p.y, y, s.cols, depth);
      x += p.x.alongK ? BK : BK * p.x.ld, y += p.y.alongK ? BK : BK * p.y.ld;
      if (kPrefetches && depthLeft >= 2 * BK)
        SlabX::prefetch(p.x, x, s.rows), SlabY::prefetch(p.y, y, s.cols);
    };

    Sums sum = {};
    loadNext();
#pragma unroll 1
    for (int side = 0; depthLeft > 0; side ^= 1) {
      auto& slabs = shared.slabs[side];
      nextX.store(slabs.x, p.x.alongK), nextY.store(slabs.y, p.y.alongK);
      sync();
      depthLeft -= BK;
      if (depthLeft > 0) loadNext();
      if (!wanted) continue;
      Sums slice = {};
      multiply(kSliced ? slice : sum, slabs.x, slabs.y);
#pragma unroll
      for (int i = 0; kSliced && i < 16 * kDown * kAcross; ++i) {
        sum[i / (4 * kAcross)][i % (4 * kAcross)] += slice[i / (4 * kAcross)][i % (4 * kAcross)];
      }
    }
    sync();
    if (wanted) store(sum, s, s.biasIn(p), shared.stagers[warp], kDown > 1 ? wanted : ~0u);
    sync();
  }

 private:
  __device__ void multiply(Sums& sum, typename SlabX::Shared& x, typename SlabY::Shared& y) const {
#pragma unroll 16
    for (int k = 0; k < BK; ++k) {
      float ofX[4 * kDown], ofY[4 * kAcross];
#pragma unroll
      for (int i = 0; i < kDown; ++i) unpack(&ofX[4 * i], asFloat4(x[k][top + 16 * i + ownRow]));
#pragma unroll
      for (int j = 0; j < kAcross; ++j) unpack(&ofY[4 * j], asFloat4(y[k][left + 32 * j + ownCol]));
#pragma unroll
      for (int i = 0; i < 4 * kDown; ++i) {
#pragma unroll
        for (int j = 0; j < 4 * kAcross; ++j) sum[i][j] += ofX[i] * ofY[j];
      }
    }
  }

  // Four sums of a patch that are neighbours in C, times alpha.
  __device__ static float4 four(const Sums& sum, int patch, int i, const Target& out) {
    const int row = patch / kAcross * 4, col = patch % kAcross * 4;
    const auto one = [&](int j) {
      return out.alpha * (out.turned ? sum[row + j][col + i] : sum[row + i][col + j]);
    };
    return {one(0), one(1), one(2), one(3)};
  }

  __device__ void store(const Sums& sum, const Share& s, const float* bias, Stager& stager,
                        unsigned wanted) const {
    const Target out = s.out;
    const int rows = s.rows, cols = s.cols;
    if (!out.turned && out.aligned() && cols % 4 == 0 && !bias) {
#pragma unroll
      for (int patch = 0; patch < kDown * kAcross; ++patch) {
        const int row = top + patch / kAcross * 16 + ownRow,
                  col = left + patch % kAcross * 32 + ownCol;
        if (col < cols && (wanted >> patch / kAcross & 1))
          storeFours(sum, patch, out, row, col, rows - row);
      }
      return;
    }
    // Not unrolled: this is long code that is run once.
#pragma unroll 1
    for (int patch = 0; patch < kDown * kAcross; ++patch) {
      const int row = top + patch / kAcross * 16, col = left + patch % kAcross * 32;
      if (row >= rows || col >= cols || !(wanted >> patch / kAcross & 1)) continue;
      stager.flush(out, bias, row, col, rows - row, cols - col, [&] {
#pragma unroll
        for (int i = 0; i < 4 * kDown * kAcross; ++i) {
          if (i / 4 != patch) continue;
          const int place = out.turned ? Stager::placeOf(ownRow, ownCol + i % 4, true)
                                       : Stager::placeOf(ownRow + i % 4, ownCol, false);
          asFloat4(stager.words[place]) = four(sum, i / 4, i % 4, out);
        }
      });
    }
  }

  __device__ static void storeFours(const Sums& sum, int patch, const Target& out, int row, int col,
                                    int rowsLeft) {
    float4 old[4] = {};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (out.beta != 0.0f && i < rowsLeft) old[i] = asFloat4(*out.at(row + i, col));
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      float4 v = four(sum, patch, i, out);
      if (out.beta != 0.0f) {
        v = {v.x + out.beta * old[i].x, v.y + out.beta * old[i].y, v.z + out.beta * old[i].z,
             v.w + out.beta * old[i].w};
      }
      if (i < rowsLeft) asFloat4(*out.at(row + i, col)) = v;
    }
  }
};

}  // namespace
}  // namespace sgemm
