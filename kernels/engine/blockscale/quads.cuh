// Scaling a strip of X with no surveyor. The four lanes that share a line agree on its scale.
#pragma once

#include "engine/blockscale/rows.cuh"

namespace sgemm {
namespace {

// Returns what undoes the scales of a slice. Sets `mayLose` if a value is small enough to lose
// bits.
__device__ inline float2 findScales(const RawRows& raw, RowScale (&scales)[2], int slice,
                                    bool& mayLose) {
  float down[2];
#pragma unroll
  for (int line = 0; line < 2; ++line) {
    Extremes own;
#pragma unroll
    for (const float2 pair : raw.pairs[line]) own.see(pair.x, pair.y);
    unsigned most = max(own.most(), __shfl_xor_sync(~0u, own.most(), 1));
    most = max(most, __shfl_xor_sync(~0u, most, 2));
    down[line] = scales[line].see(most, slice);
    mayLose |= own.mayLose(down[line]);
  }
  return {down[0], down[1]};
}

__device__ inline void countLosses(const RawRows& raw, float2 downs, RowScale (&scales)[2]) {
#pragma unroll
  for (int line = 0; line < 2; ++line) {
    const float down = line ? downs.y : downs.x, up = inverseOfPower(down);
#pragma unroll
    for (const float2 pair : raw.pairs[line]) {
      if (losesBits(pair.x, up)) scales[line].lost += down;
      if (losesBits(pair.y, up)) scales[line].lost += down;
    }
  }
}

// After the last slice.
__device__ inline void poolLosses(RowScale (&scales)[2]) {
#pragma unroll
  for (RowScale& row : scales) {
    row.lost += __shfl_xor_sync(~0u, row.lost, 1), row.lost += __shfl_xor_sync(~0u, row.lost, 2);
  }
}

}  // namespace
}  // namespace sgemm
