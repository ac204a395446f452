// A warp's way out to a C that is not aligned. Sums pass through shared memory, 16 x 32 at a time,
// so that neighbouring lanes store neighbouring words, whichever way C lies.
#pragma once

#include "common/ptx.cuh"
#include "engine/product.h"

namespace sgemm {
namespace {

struct alignas(16) Stager {
  static constexpr int kRows = 16, kCols = 32;
  float words[kRows * kCols];  // in the order that they have in C

  // Spreads 2 x 2 and 4 x 4 blocks of sums over the banks, turned or not, and keeps fours together.
  __device__ static int swizzled(int place) {
    return place ^ (place >> 3 & 8) ^ ((place >> 1 ^ place >> 3) & 16);
  }
  __device__ static int placeOf(int row, int col, bool turned) {
    return swizzled(turned ? col * kRows + row : row * kCols + col);
  }

  // Stores the first rows x cols of a patch at (row, col) of `out`, and adds the bias and
  // beta * C. fill() puts the warp's sums, times alpha, into the words.
  template <typename Fill>
  __device__ void flush(const Target& out, const float* bias, int row, int col, int rows, int cols,
                        Fill fill) const {
    const int lane = threadIndexNow() % 32, runsApart = out.turned ? 2 : 1;
    const int run = out.turned ? lane >= kRows : 0, along = lane - run * kRows;
    const int runsLeft = (out.turned ? cols : rows) - run;
    const int count = along >= (out.turned ? rows : cols) ? 0
                      : out.turned                        ? (runsLeft + 1) / 2
                                                          : runsLeft;
    const auto forEachWord = [&](auto visit) {
      float* place = out.at(row, col) + run * out.ld + along;
#pragma unroll
      for (int i = 0; i < kRows; ++i, place += runsApart * out.ld) {
        asm volatile("" : "+l"(place));  // or every address would be kept in registers
        if (i < count) visit(i, *inGlobalMemory(place));
      }
    };

    // No load may pass a store, so the loads from C all go first.
    float old[kRows] = {}, sums[kRows];
    if (out.beta != 0.0f) forEachWord([&](int i, const float& inC) { old[i] = inC; });
    const float added = bias && count > 0 ? bias[(out.turned ? row : col) + along] : -0.0f;
    fill();
    __syncwarp();
#pragma unroll
    for (int i = 0; i < kRows; ++i) sums[i] = words[lane ^ swizzled(32 * i)] + added;
    __syncwarp();
    if (out.beta != 0.0f) {
#pragma unroll
      for (int i = 0; i < kRows; ++i) sums[i] += out.beta * old[i];
    }
    forEachWord([&](int i, float& inC) { inC = sums[i]; });
  }
};

}  // namespace
}  // namespace sgemm
