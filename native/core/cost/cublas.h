// A deliberately optimistic model of strict-FP32 cuBLAS, which the drop-in has to beat before it
// takes a call. tests/dropin/forecast_test.ts holds it to the published times.
#pragma once

#include "engine/product.h"
#include "terms.h"

namespace sgemm::cost {

constexpr int kH100Sms = 132;

// In the same terms as the rungs' models: each SM is as fast as an H100's. A tile's first loads and
// last stores count as more k, and by default so few that cuBLAS is hardly ever faster.
inline double cublasSeconds(const Product& p, int smCount, double fillAndDrain = 16) {
  constexpr double kStartSeconds = 5e-6;
  constexpr double kBestEfficiency = 0.79;  // of the FP32 peak, which it reaches on large squares
  // Beyond a few rows it uses tiles, and the narrowest has 32.
  const auto padded = [](double side) { return side <= 8 ? side : 32 * std::ceil(side / 32); };
  const double m = p.m, n = p.n, k = p.k, batch = p.batch;
  const double working = batch * padded(m) * padded(n) * (k + fillAndDrain) /
                         (kBestEfficiency * kFfmaPerSmSecond * smCount);
  const double floats = m * k * (p.strideA ? batch : 1) + k * n * (p.strideB ? batch : 1) +
                        m * n * batch * (p.beta == 0.0f ? 1 : 2);
  // Its kernels for a single row or column stream faster than any tile does.
  const double streaming = p.m == 1 || p.n == 1 ? 1.15 : 1;
  const double moving = sizeof(float) * floats / (streaming * kMemoryBytesPerSecond);
  return kStartSeconds + std::sqrt(working * working + moving * moving);
}

// Less optimistic: cuBLAS can be a fifth faster than this on a shallow call. With beta != 0 it also
// waits for a C that does not stay in L2: usually for a whole pass, and seldom under a quarter.
inline double likelyCublasSeconds(const Product& p, int smCount) {
  constexpr double kFillAndDrain = 32, kKeptBytes = 30e6, kPassesWaited = 0.25;
  const double bytes = 1.0 * sizeof(float) * p.m * p.n * p.batch;
  const double waited = p.beta != 0.0f && bytes > kKeptBytes ? kPassesWaited * bytes : 0;
  return cublasSeconds(p, smCount, kFillAndDrain) + waited / kMemoryBytesPerSecond;
}

// Below this there are at most a few microseconds to gain, and the host is likely to be what the
// program waits for. It needs no GPU, so the drop-in asks before it even loads the library.
inline bool isTooSmallToGain(const Product& p) {
  constexpr double kLeastSeconds = 20e-6;
  return cublasSeconds(p, kH100Sms) < kLeastSeconds;
}

// The predicted time that a call has to be under. The models are measured only on an H100.
inline double secondsToBeat(const Product& p, const Device& device) {
  constexpr double kMeasuredMargin = 1.08, kUnmeasuredMargin = 1.6;
  return cublasSeconds(p, device.smCount) /
         (device.computeCapability == 90 ? kMeasuredMargin : kUnmeasuredMargin);
}

// Copying C to where an out-of-place call wants its result.
inline double copySeconds(const Product& p) {
  return kLaunchSeconds + 2.5 * sizeof(float) * p.m * p.n * p.batch / kMemoryBytesPerSecond;
}

// Making a Gram product symmetric: one pass over C, and another before it if beta is not 0.
inline double mirrorSeconds(const Product& p) {
  const double passBytes = 1.0 * sizeof(float) * p.m * p.n * p.batch;
  return (p.beta == 0.0f ? 1 : 2) * (kLaunchSeconds + 1.25 * passBytes / kMemoryBytesPerSecond);
}

}  // namespace sgemm::cost
