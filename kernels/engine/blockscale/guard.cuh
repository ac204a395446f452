// The guard of a warp's strip of 16 x BN sums. See docs/accuracy.md.
//
// Values far under their scale's peak lose bits, which costs element (i, j) at most
// lost(i) peak(j) + peak(i) lost(j). It is accepted when that is within sqrt(k) 2^-24 of a lower
// bound on (|X||Y|)(i, j). A few that fail are computed again here, in plain FP32. If there are
// more, nothing is stored, and the caller computes the strip again.
#pragma once

#include <cfloat>

#include "common/scaled_line.cuh"
#include "engine/blockscale/rows.cuh"
#include "engine/schedule/deal.cuh"
#include "engine/split/depth.h"

namespace sgemm {
namespace {

template <typename T, typename Combine>
__device__ T acrossWarp(T value, Combine combine) {
#pragma unroll
  for (int apart = 16; apart > 0; apart /= 2) {
    value = combine(value, __shfl_xor_sync(~0u, value, apart));
  }
  return value;
}

// The largest of a warp's values, none of which is negative. NaN wins.
__device__ inline float largestInWarp(unsigned bits) {
#if SGEMM_SM80
  return __uint_as_float(__reduce_max_sync(~0u, bits));
#else
  return __uint_as_float(acrossWarp(bits, [](unsigned x, unsigned y) { return max(x, y); }));
#endif
}

// What takes a sum in this column to alpha times the dot product.
__device__ inline float factorOf(const Line& column, float alpha) {
  return alpha * column.root * column.root;
}

// NaN if the factor is out of range.
__device__ inline float riskOf(const Line& column, float alpha) {
  const float factor = fabsf(factorOf(column, alpha));
  return ((factor >= FLT_MIN) & (factor <= FLT_MAX)) | (column.peak == 0.0f) ? column.risk : NAN;
}

// All that most strips need to know of a tile's columns.
template <int BN>
struct ColumnNotes {
  alignas(8) float factors[BN];
  float2 worst[BN / 32];  // the largest peak and risk of each 32

  // Called by a whole warp. A column that does not exist has a Line of zeros.
  __device__ void write(int box, const Line& column, float alpha) {
    factors[32 * box + threadIdx.x % 32] = factorOf(column, alpha);
    const float2 largest = {largestInWarp(__float_as_uint(column.peak)),
                            largestInWarp(__float_as_uint(riskOf(column, alpha)))};
    if (threadIdx.x % 32 == 0) worst[box] = largest;
  }
};

// The least magnitude in each of a thread's two lines, of which `cols` columns exist.
template <int kCount>
__device__ float2 leastSums(const float (&sum)[kCount], int cols) {
  const int colsLeft = cols - threadIndexNow() % 4 * 2;
  float least[] = {INFINITY, INFINITY, INFINITY, INFINITY};
  const auto see = [&](bool ragged) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (!ragged || i / 4 * 8 + i % 2 < colsLeft)
        least[i % 4] = fminf(least[i % 4], fabsf(sum[i]));
    }
  };
  cols == 2 * kCount ? see(false) : see(true);
  return {fminf(least[0], least[1]), fminf(least[2], least[3])};
}

// Elements that were computed alone, in plain FP32. Lane i keeps the i-th.
struct LoneElements {
  int count = 0, row = 0, col = -1;
  float sum = 0.0f;
};

// Sums are in X's own units and Y's scaled ones. sum[i] is of the thread's line i / 2 % 2, and of
// column 8 * (i / 4) + 2 * (lane % 4) + i % 2.
template <int BN>
class Guard {
 public:
  LoneElements lone;

  // The strip starts `top` rows into the share.
  __device__ Guard(const float (&sums)[BN / 2], const Line* columns, const Oriented& product,
                   const Share& share, int top)
      : sum_(sums), columns_(columns), p_(product), s_(share), top_(top) {}

  // Returns false if the whole strip must be computed again. So it must if there are lone elements,
  // and worthComputing() says that they are not.
  template <typename Worth>
  __device__ bool accepts(const RowScale (&scales)[2], const ColumnNotes<BN>& notes,
                          unsigned long long* recomputed, Worth worthComputing) {
    if (p_.k < kShallowest) return false;
    const float2 worst = notes.worst[min(lane_, BN / 32 - 1)];
    const float power = fmaxf(scales[0].peak.power(), scales[1].peak.power());
    const bool lossless =
        (scales[0].lost + scales[1].lost + worst.y == 0.0f) & (power <= kLargestPeak);
    if (__all_sync(~0u, lossless)) return true;
    describeRows(scales);
    const float2 worstOfAll = {largestInWarp(__float_as_uint(worst.x)),
                               largestInWarp(__float_as_uint(worst.y))};
    if (isPlainlySafe(sum_, s_.cols, worstOfAll)) return true;
    if (!findLoneElements(notes, worthComputing)) return false;
    if (lone.count > 0) recomputeLoneElements(recomputed);
    return true;
  }

 private:
  static constexpr float kLargestPeak = 0x1p70f;  // times Y's 2^16 and 2^29 of k, it is finite
  static constexpr int kPatchSums = 16;           // a thread's share of 32 columns
  // Single elements cost trips to memory: one for an appeal, and one for each kDepthPerTrip of k
  // to compute one. A strip gets a trip for every so many of its values of Y, which keeps the time
  // to a fraction of its own recomputing, and the lone elements to fewer than a warp has lanes.
  static constexpr int kDepthPerTrip = 256, kValuesPerTrip = 256 * kSlice;

  struct Row {
    float peak, risk;  // as in a Line, but in X's own units
    int peakSlice;
  };

  const float (&sum_)[BN / 2];
  const Line* columns_;
  const Oriented& p_;
  const Share& s_;
  const int top_, lane_ = threadIndexNow() % 32, ownRow_ = lane_ >> 2 << 1,
                  ownCol_ = (lane_ & 3) * 2;
  Row rows_[2];

  __device__ void describeRows(const RowScale (&scales)[2]) {
#pragma unroll
    for (int line = 0; line < 2; ++line) {
      const auto [peak, lost] = scales[line];
      const float risk = lost * (kMostLost * 0x1p24f) * rsqrtf(int(p_.k));
      rows_[line] = {2 * peak.power(), peak.power() <= kLargestPeak ? risk : NAN, peak.slice()};
    }
  }

  // The least that (|X||Y|)(i, j) must be.
  __device__ static float needed(const Row& row, float columnPeak, float columnRisk) {
    return row.risk * columnPeak + row.peak * columnRisk;
  }

  // Loops over patches are not unrolled, or their code would outgrow the instruction cache.
  __device__ void take(float (&patch)[kPatchSums], int left) const {
#pragma unroll
    for (int first = 0; first < BN / 2; first += kPatchSums) {
      if (2 * first != left) continue;
#pragma unroll
      for (int i = 0; i < kPatchSums; ++i) {
        asm volatile("mov.f32 %0, %1;" : "=f"(patch[i]) : "f"(sum_[first + i]));
      }
    }
  }

  // The usual case: each line's least sum is enough for the worst of the columns.
  template <int kCount>
  __device__ bool isPlainlySafe(const float (&sums)[kCount], int cols, float2 worst) const {
    const auto [peak, risk] = worst;
    const float2 least = leastSums(sums, cols);
    return __all_sync(
        ~0u, (least.x >= needed(rows_[0], peak, risk)) & (least.y >= needed(rows_[1], peak, risk)));
  }

  // Checks every element against its own row and column. Returns false if too many fail.
  template <typename Worth>
  __device__ bool findLoneElements(const ColumnNotes<BN>& notes, Worth worthComputing) {
    int tripsLeft = 2 + (s_.kEnd - s_.kBegin) * BN / kValuesPerTrip;
#pragma unroll 1
    for (int left = 0; left < s_.cols; left += 32) {
      float patch[kPatchSums] = {};
      take(patch, left);
      // Columns that do not exist can only make this fail.
      if (isPlainlySafe(patch, 32, notes.worst[left / 32])) continue;
      const Line column = columns_[min(left + lane_, s_.cols - 1)];
      const float risk = riskOf(column, s_.out.alpha);
      unsigned doubted = 0;
#pragma unroll
      for (int i = 0; i < kPatchSums; ++i) {
        const int line = i / 2 % 2, col = left + i / 4 * 8 + ownCol_ + i % 2;
        const float bar =
            needed(rows_[line], __shfl_sync(~0u, column.peak, col), __shfl_sync(~0u, risk, col));
        const bool exists = (col < s_.cols) & (top_ + ownRow_ + line < s_.rows);
        doubted |= unsigned(exists & !(fabsf(patch[i]) >= bar)) << i;
      }
      tripsLeft -= warpUniform(acrossWarp(__popc(doubted), [](int x, int y) { return x + y; }));
      if (tripsLeft < 0) return false;
      while (const unsigned lanes = __ballot_sync(~0u, doubted)) {
        const int owner = __ffs(lanes) - 1, i = __ffs(__shfl_sync(~0u, doubted, owner)) - 1;
        if (lane_ == owner) doubted &= doubted - 1;
        const Row own = i / 2 % 2 ? rows_[1] : rows_[0];
        const Row facts{__shfl_sync(~0u, own.peak, owner), __shfl_sync(~0u, own.risk, owner),
                        __shfl_sync(~0u, own.peakSlice, owner)};
        const int row = owner / 4 * 2 + i / 2 % 2, col = left + i / 4 * 8 + owner % 4 * 2 + i % 2;
        if (winsAppeal(row, col, facts)) continue;
        if (lane_ == lone.count) lone.row = row, lone.col = col;
        ++lone.count, tripsLeft -= int(s_.kEnd - s_.kBegin) / kDepthPerTrip;
        if (tripsLeft < 0) return false;
      }
    }
    return lone.count == 0 || worthComputing();
  }

  __device__ float2 operandsAt(int row, int col, Index k) const {
    if (k >= s_.kEnd) return {};
    return {*p_.x.at(s_.member, s_.row + top_ + row, k), *p_.y.at(s_.member, s_.col + col, k)};
  }

  // A sum can be small by chance. Any one product is a lower bound too, so try those in the slices
  // where the two lines peak.
  __device__ bool winsAppeal(int row, int col, const Row& facts) const {
    const Line column = columns_[col];
    const float bar = needed(facts, column.peak, riskOf(column, s_.out.alpha));
    if (__any_sync(~0u, bar != bar)) return false;
    const float2 one = operandsAt(row, col, s_.kBegin + facts.peakSlice * kSlice + lane_);
    const float2 other = operandsAt(row, col, max(Index{column.peakAt}, s_.kBegin) + lane_);
    return __any_sync(~0u, fmaxf(fabsf(one.x * column.scale(one.y)),
                                 fabsf(other.x * column.scale(other.y))) >= bar);
  }

  __device__ void recomputeLoneElements(unsigned long long* recomputed) {
    constexpr int kAtOnce = kDepthPerTrip / 32;
#pragma unroll 1
    for (int turn = 0; turn < lone.count; ++turn) {
      const int row = __shfl_sync(~0u, lone.row, turn), col = __shfl_sync(~0u, lone.col, turn);
      const float* x = p_.x.at(s_.member, s_.row + top_ + row, s_.kBegin + lane_);
      const float* y = p_.y.at(s_.member, s_.col + col, s_.kBegin + lane_);
      const Index xStep = p_.x.alongK ? 32 : 32 * p_.x.ld, yStep = p_.y.alongK ? 32 : 32 * p_.y.ld;
      float sum = 0.0f;
#pragma unroll 1
      for (int left = s_.kEnd - s_.kBegin; left > 0; left -= 32 * kAtOnce) {
        float2 pairs[kAtOnce];
#pragma unroll
        for (int i = 0; i < kAtOnce; ++i, x += xStep, y += yStep)
          pairs[i] = 32 * i + lane_ < left ? float2{*x, *y} : float2{};
#pragma unroll
        for (const float2 pair : pairs) sum += pair.x * pair.y;
      }
      sum = acrossWarp(sum, [](float x, float y) { return x + y; });
      if (lane_ == turn) lone.sum = sum;
    }
    if (recomputed && lane_ == 0) atomicAdd(recomputed, lone.count * (s_.kEnd - s_.kBegin));
  }
};

}  // namespace
}  // namespace sgemm
