// Finishing a warp's strip of 16 x BN sums: the guard, and then the stores.
#pragma once

#include "engine/blockscale/columns.cuh"
#include "engine/blockscale/guard.cuh"
#include "engine/tiles/stager.cuh"

namespace sgemm {
namespace {

// Two neighbours in C, if col < cols. In C++ these become branches round 4-byte accesses.
__device__ inline float2 loadPair(const float* from, int col, int cols) {
  float2 pair = {};
  asm volatile("{ .reg .pred p; setp.lt.s32 p, %3, %4; @p ld.global.v2.f32 {%0, %1}, [%2]; }"
               : "+f"(pair.x), "+f"(pair.y)
               : "l"(from), "r"(col), "r"(cols));
  return pair;
}
__device__ inline void storePair(float* to, float2 pair, int col, int cols) {
  asm volatile(
      "{ .reg .pred p; setp.lt.s32 p, %3, %4; @p st.global.v2.f32 [%0], {%1, %2}; }" ::"l"(to),
      "f"(pair.x), "f"(pair.y), "r"(col), "r"(cols));
}

// Where a strip goes. Its sums are times alpha already, and laid out as guard.cuh says. A thread
// reads kPairsAtOnce pairs of C before it waits for any.
template <int BN, int kPairsAtOnce>
struct StripStore {
  const float (&sum)[BN / 2];
  Target out;  // from the strip's corner on
  int rows, cols;
  unsigned lane = threadIndexNow() % 32;
  int ownRow = lane / 4 * 2, ownCol = lane % 4 * 2;

  // One of the two pairs that a thread has in every eight columns. Its sums are neighbours in C.
  template <bool kTurned>
  __device__ float2 pair(int i) const {
    if (!kTurned) return {sum[2 * i], sum[2 * i + 1]};
    return {sum[i / 2 * 4 + i % 2], sum[i / 2 * 4 + i % 2 + 2]};
  }
  template <bool kTurned>
  __device__ static int rowOfPair(int i) {
    return kTurned ? 0 : i % 2;
  }
  template <bool kTurned>
  __device__ static int colOfPair(int i) {
    return i / 2 * 8 + (kTurned ? i % 2 : 0);
  }

  __device__ bool fitsPairs() const {
    return out.aligned(2) && (out.turned ? rows : cols) % 2 == 0;
  }

  // Straight from the registers. A warp's pairs fill whole sectors.
  template <bool kTurned, bool kReadsC>
  __device__ void storePairs() const {
    // No load may pass a store, so a batch of C is read before any of it is written.
    constexpr int kBatch = kReadsC ? kPairsAtOnce : BN / 4;
    static_assert(BN / 4 % kBatch == 0);
    const int colsLeft[] = {ownRow < rows ? cols - ownCol : 0,
                            ownRow + 1 < rows ? cols - ownCol : 0};
    const Index perEight = kTurned ? 8 * out.ld : 8;
    float* first = out.at(ownRow, ownCol);
#pragma unroll
    for (int done = 0; done < BN / 4; done += kBatch) {
      // Returns where the next batch starts.
      const auto forEachPair = [&](auto visit) {
        float* place = first;
#pragma unroll
        for (int i = 0; i < kBatch; ++i) {
          // Without this, every address would be worked out afresh, or kept in registers.
          if (kTurned && i % 2 == 0) asm volatile("" : "+l"(place));
          visit(i, place + i % 2 * out.ld, colOfPair<kTurned>(done + i),
                colsLeft[rowOfPair<kTurned>(i)]);
          if (i % 2) place += perEight;
        }
        return place;
      };
      float2 old[kBatch];
      if (kReadsC) {
        forEachPair([&](int i, float* inC, int col, int end) { old[i] = loadPair(inC, col, end); });
      }
      first = forEachPair([&](int i, float* inC, int col, int end) {
        float2 sums = pair<kTurned>(done + i);
        if (kReadsC) sums.x += out.beta * old[i].x, sums.y += out.beta * old[i].y;
        storePair(inC, sums, col, end);
      });
    }
  }

  template <bool kTurned>
  __device__ void stage(Stager& stager, int patch) const {
    const int first = Stager::placeOf(ownRow, ownCol, kTurned);
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const int place =
          first ^ Stager::placeOf(rowOfPair<kTurned>(i), colOfPair<kTurned>(i), kTurned);
      reinterpret_cast<float2&>(stager.words[place]) = pair<kTurned>(8 * patch + i);
    }
  }

  // The loop is not unrolled, or its code would outgrow the instruction cache.
  __device__ void storeThrough(Stager& stager, const float* bias, const LoneElements& lone) const {
#pragma unroll 1
    for (int left = 0; left < cols; left += 32) {
      stager.flush(out, bias, 0, left, rows, cols - left, [&] {
#pragma unroll
        for (int patch = 0; patch < BN / 32; ++patch) {
          if (32 * patch == left)
            out.turned ? stage<true>(stager, patch) : stage<false>(stager, patch);
        }
        if (lone.count == 0) return;
        __syncwarp();
        if (unsigned(lone.col - left) >= 32) return;
        stager.words[Stager::placeOf(lone.row, lone.col - left, out.turned)] = out.alpha * lone.sum;
      });
    }
  }
};

// The bias runs along the columns, or along the rows if the strip is `turned`.
template <int kCount>
__device__ void addBias(float (&sum)[kCount], const float* bias, bool turned, int rows, int cols) {
  const int lane = threadIndexNow() % 32, row = lane / 4 * 2;
  if (turned) {
    const float own[] = {bias[min(row, rows - 1)], bias[min(row + 1, rows - 1)]};
#pragma unroll
    for (int i = 0; i < kCount; ++i) sum[i] += own[i / 2 % 2];
    return;
  }
  float held[kCount / 16];
#pragma unroll
  for (int i = 0; i < kCount / 16; ++i) held[i] = bias[min(32 * i + lane, cols - 1)];
#pragma unroll
  for (int i = 0; i < kCount / 2; ++i) {
    const float own = __shfl_sync(~0u, held[i / 8], i / 2 * 8 + lane % 4 * 2 + i % 2);
    float &upper = sum[i / 2 * 4 + i % 2], &lower = sum[i / 2 * 4 + i % 2 + 2];
    upper += own, lower += own;
    asm volatile("" : "+f"(upper), "+f"(lower));  // or all the shuffles would go first, and spill
  }
}

// Stores sums that are times alpha already, and the lone elements in their places. Unless there are
// any, send(s) may take the sums instead, and says whether it did. If the stager is used,
// staged() is called afterwards.
template <int kPairsAtOnce, int kCount, typename Send, typename Staged>
__device__ void storeStrip(float (&sum)[kCount], const LoneElements& lone, const Oriented& p,
                           const Share& s, Stager& stager, Send send, Staged staged) {
  const Target out = s.out;
  const int rows = min(s.rows, kStrip), cols = min(s.cols, 2 * kCount);
  const float* bias = s.biasIn(p);
  if (lone.count == 0) {
    if (bias) addBias(sum, bias, out.turned, rows, cols), bias = nullptr;
    if (send(s)) return;
  }
  const StripStore<2 * kCount, kPairsAtOnce> strip{sum, out, rows, cols};
  const bool readsC = out.beta != 0.0f;
  if (lone.count > 0 || !strip.fitsPairs()) {
    strip.storeThrough(stager, bias, lone);
    staged();
  } else if (out.turned) {
    readsC ? strip.template storePairs<true, true>() : strip.template storePairs<true, false>();
  } else {
    readsC ? strip.template storePairs<false, true>() : strip.template storePairs<false, false>();
  }
}

struct Always {
  __device__ bool operator()() const { return true; }
};

// Guards and stores the strip that starts `top` rows into the share. Returns false, with C
// untouched, if it must be computed again.
template <int kPairsAtOnce, int BN, typename Send, typename Staged, typename Worth = Always>
__device__ bool finishStrip(float (&sum)[BN / 2], const RowScale (&scales)[2],
                            const ColumnNotes<BN>& notes, const Line* columns, const Oriented& p,
                            const Share& s, int top, Stager& stager, unsigned long long* recomputed,
                            Send send, Staged staged, Worth worthComputing = {}) {
  if (top >= s.rows) return true;
  Guard<BN> guard(sum, columns, p, s, top);
  if (!guard.accepts(scales, notes, recomputed, worthComputing)) return false;
  rescale(sum, notes.factors);  // now, or each read of a factor would queue behind the stores
  storeStrip<kPairsAtOnce>(sum, guard.lone, p, s.from(top, 0), stager, send, staged);
  return true;
}

// Computes a share's rejected strips again, in plain FP32. `rejected` has a bit for each of this
// warp's.
template <typename Tile, typename Sync>
__device__ void recomputeStrips(const Oriented& p, const Share& s, unsigned rejected,
                                typename Tile::Shared& shared, Sync sync,
                                unsigned long long* recomputed) {
  const Tile tile;
  for (int i = 0; i < Tile::kStripsPerWarp; ++i) {
    if (!(rejected >> i & 1) || !recomputed || tile.lane > 0) continue;
    atomicAdd(recomputed,
              min(s.rows - tile.top - i * kStrip, kStrip) * s.cols * (s.kEnd - s.kBegin));
  }
#pragma unroll 1
  for (int left = 0; left < s.cols; left += Tile::BN)  // a new Tile, or its addresses would spill
    Tile().run(p, s.from(0, left), shared, sync, rejected);
}

}  // namespace
}  // namespace sgemm
