// What a scale for FP16 depends on: the largest of a line's values, and the least.
#pragma once

#include <cfloat>

namespace sgemm {
namespace {

// Split into FP16 hi and lo, a scaled value under kLeastWhole has a subnormal lo, and hi + lo may
// be off by kMostLost.
constexpr int kLeastWholeExponent = -2;
constexpr float kLeastWhole = 1.0f / (1 << -kLeastWholeExponent), kMostLost = 0x1p-25f;
constexpr float kLeastNormalHalf = 0x1p-14f;

// A size is a magnitude as an integer: a float's bits, shifted over its sign.
__device__ inline float floatOfSize(unsigned size) { return __uint_as_float(size / 2); }

// The largest of some magnitudes, and the least that is not zero. Each is kept as the bits of the
// float just under it. Under zero that is negative: the least as an int, and huge as an unsigned.
struct Extremes {
  int belowMost = -1;
  unsigned belowLeast = ~0u;

  __device__ void see(float x, float y) {
    const int one = below(x), other = below(y);
    belowMost = __vimax3_s32(belowMost, one, other);
    belowLeast = __vimin3_u32(belowLeast, one, other);
  }
  __device__ void see(const Extremes& others) {
    belowMost = max(belowMost, others.belowMost), belowLeast = min(belowLeast, others.belowLeast);
  }

  // A size. NaN counts as Inf.
  __device__ unsigned most() const { return 2u * min(belowMost, __float_as_int(FLT_MAX)) + 2; }
  __device__ float least() const { return __uint_as_float(belowLeast + 1); }
  __device__ bool allZero() const { return belowMost < 0; }

  // Whether any value is small enough to lose bits, under the scale that `down` undoes.
  __device__ bool mayLose(float down) const {
    return belowLeast < __float_as_uint(down) - (-kLeastWholeExponent << 23);
  }

 private:
  // One instruction drops the sign and subtracts, and it is not on the busy integer pipe.
  __device__ static int below(float x) { return __float_as_int(__fadd_rz(fabsf(x), -0x1p-149f)); }
};

}  // namespace
}  // namespace sgemm
