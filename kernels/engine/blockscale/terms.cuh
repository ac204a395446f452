// Scaling a slice of a line into FP16's range, and splitting it into hi + lo. See docs/accuracy.md.
#pragma once

#include <cuda_fp16.h>

#include "common/extremes.cuh"

namespace sgemm {
namespace {

// A slice is scaled as if its peak were at least 2^-80, so that undoing the scale stays exact.
constexpr int kLeastPeakExponent = -80;
// Slices are numbered in the 24 bits under an exponent.
constexpr long long kDeepestSplit = 1 << 29;

__host__ __device__ constexpr unsigned sizeOfPower(int exponent) {
  return unsigned(exponent + 127) << 24;
}
__device__ inline float inverseOfPower(float power) {
  return __uint_as_float((2 * 127 << 23) - __float_as_uint(power));
}
constexpr unsigned kExponentBits = 0xff000000;

// Whether x * up may differ from its hi + lo by more than FP32's rounding. A small value that is
// the difference of larger ones has few bits, and FP16's subnormals often hold them all.
__device__ inline bool losesBits(float x, float up) {
  const float scaled = fabsf(x) * up;
  const float rounded = __fadd_rn(scaled, 0.5f) - 0.5f;  // to a multiple of 2^-24
  return (x != 0.0f) & (scaled < kLeastWhole) & ((rounded != scaled) | (scaled < kLeastNormalHalf));
}

// The exponent of a line's largest value so far, and a slice that holds it.
struct Peak {
  unsigned bits = 0;

  __device__ void see(unsigned most, int slice) {
    bits = max(bits, (most & kExponentBits) | slice);
  }
  __device__ int slice() const { return bits & ~kExponentBits; }
  // The values are under twice this. It is 0 if all are subnormal, and Inf if any is not finite.
  __device__ float power() const { return floatOfSize(bits & kExponentBits); }
};

// Two neighbours along k, as the bits of a half2 for each term.
__device__ inline void split(float x, float y, float up, unsigned& hi, unsigned& lo) {
  x *= up, y *= up;
  const __half2 high = __floats2half2_rn(x, y);
  const __half2 low = __floats2half2_rn(x - __low2float(high), y - __high2float(high));
  hi = reinterpret_cast<const unsigned&>(high), lo = reinterpret_cast<const unsigned&>(low);
}

}  // namespace
}  // namespace sgemm
