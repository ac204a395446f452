// The three products of one slice, by wgmma, as in v9b_fp16x3 but with X in registers.
#pragma once

#include "common/wgmma.cuh"
#include "engine/blockscale/rows.cuh"

namespace sgemm {
namespace {

// Starts overwriting `slice`. The caller waits for it.
template <int kCount>
__device__ void startSlice(float (&slice)[kCount], const SplitRows& x, Descriptor y) {
  // A line of Y is 32 hi then 32 lo, and one wgmma takes 16 of them.
  constexpr int kHi = 0, kLo = 2;
  beginWgmmas();
  // Small terms first, while the accumulator is too small for its truncation to matter.
  wgmmaFp16<false>(slice, x.lo[0], y + kHi);
  wgmmaFp16<true>(slice, x.lo[1], y + kHi + 1);
  wgmmaFp16<true>(slice, x.hi[0], y + kLo);
  wgmmaFp16<true>(slice, x.hi[1], y + kLo + 1);
  wgmmaFp16<true>(slice, x.hi[0], y + kHi);
  wgmmaFp16<true>(slice, x.hi[1], y + kHi + 1);
  commitWgmmas();
}

}  // namespace
}  // namespace sgemm
