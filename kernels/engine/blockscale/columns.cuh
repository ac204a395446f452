// The operand that the tensor cores read from shared memory, split there without a pre-pass.
//
// A thread takes one line of Y. It turns each slice into 32 hi and then 32 lo, in the same box. A
// new scale for every slice would cost each sum a second multiplication, so the scale is set by the
// first slice, with room to grow. If a later slice outgrows it, the sums so far are scaled down.
#pragma once

#include "common/scaled_line.cuh"
#include "engine/blockscale/lines.cuh"

namespace sgemm {
namespace {

struct alignas(16) ColumnScale {
  static constexpr int kScaledPeak = 13;  // or one less, since the scale is a square
  float up = 0x1p92f;
  static_assert(((kScaledPeak - kLeastPeakExponent) & ~1) == 92, "the scale of the least peak");
  Peak peak;
  unsigned belowLeast = ~0u;
  float lost = 0.0f;  // in scaled units. A later scale only makes it an overestimate.

  // Lowers the scale, if a value of this size would overflow.
  __device__ void fit(unsigned most, int scaledPeak = kScaledPeak) {
    constexpr float kLargestHalf = 65504.0f;
    if (floatOfSize(most) * up > kLargestHalf) {
      const int exponent = int(most >> 24) - 127;
      up = floatOfSize(sizeOfPower((scaledPeak - exponent) & ~1));
    }
  }

  // Takes in a slice. Returns what the sums so far must be multiplied by.
  __device__ float see(const LineValues& line, int slice) {
    peak.see(line.all.most(), slice), belowLeast = min(belowLeast, line.all.belowLeast);
    const float oldDown = inverseOfPower(up);
    fit(line.all.most());
    if (line.all.mayLose(inverseOfPower(up))) {
#pragma unroll
      for (int first = 0; first < kSlice; first += 8) {
        if (!line.eights[first / 8].mayLose(inverseOfPower(up))) continue;
#pragma unroll
        for (int k = first; k < first + 8; ++k)
          lost += losesBits(line.values[k], up) ? kMostLost : 0.0f;
      }
    }
    return slice == 0 ? 1.0f : up * oldDown;
  }

  // After the last slice. The first was at firstK, and the whole product is k deep.
  __device__ Line describe(int firstK, int k) const {
    // Scaled down this far, an earlier sum may have underflowed.
    const bool sunk = belowLeast < __float_as_uint(0x1p-26f * inverseOfPower(up));
    const float risk = (sunk ? lost + kMostLost : lost) * 0x1p24f * rsqrtf(k);
    const float root = __uint_as_float((3 * 127 << 22) - __float_as_uint(up) / 2);
    return {root, peak.power() * up * 2, isfinite(peak.power()) ? risk : NAN,
            firstK + peak.slice() * kSlice};
  }
};

// Multiplies a thread's sums, laid out as the tensor cores leave them, by each column's factor.
template <int kCount>
__device__ void rescale(float (&sum)[kCount], const float* factors) {
  const float2* own = reinterpret_cast<const float2*>(factors) + threadIndexNow() % 4;
#pragma unroll
  for (int i = 0; i < kCount; i += 2) {
    const float2 factor = own[i / 4 * 4];
    sum[i] *= factor.x, sum[i + 1] *= factor.y;
  }
}

}  // namespace
}  // namespace sgemm
