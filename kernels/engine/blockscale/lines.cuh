// One thread's view of a whole line of a box.
#pragma once

#include "common/float4.cuh"
#include "engine/blockscale/boxes.cuh"
#include "engine/blockscale/terms.cuh"

namespace sgemm {
namespace {

struct LineValues {
  float values[kSlice];
  Extremes eights[kSlice / 8], all;
};

// Lane i of a warp has line i of one box. The boxes start `offset` bytes after `base`.
struct LineAccess {
  int along, across;  // where its line starts, in bytes, if it runs along k and if it does not

  __device__ explicit LineAccess(int box) {
    const unsigned line = threadIndexNow() % 32;
    along = box * sizeof(Box) + 4 * Box::placeOf(line, 0), across = box * sizeof(Box) + 4 * line;
  }

  template <bool kAlongK>
  __device__ LineValues read(void* base, int offset) const {
    LineValues line;
    float (&v)[kSlice] = line.values;
#pragma unroll
    for (int k = 0; k < kSlice; ++k) {
      if (!kAlongK) v[k] = at(base, offset + across, k, 0);
      if (kAlongK && k % 4 == 0) unpack(&v[k], asFloat4(at(base, offset + along, 0, k)));
    }
#pragma unroll
    for (int k = 0; k < kSlice; k += 2) line.eights[k / 8].see(v[k], v[k + 1]);
#pragma unroll
    for (const Extremes& eight : line.eights) line.all.see(eight);
    return line;
  }

  __device__ LineValues read(void* base, int offset, bool alongK) const {
    return alongK ? read<true>(base, offset) : read<false>(base, offset);
  }

  // How many values of lane `owner`'s line lose bits. Each lane of the warp looks at one.
  __device__ int countLosses(void* base, int offset, bool alongK, int owner, float up) const {
    const float value =
        alongK ? at(base, offset + across, owner, 0) : at(base, offset + along, 0, owner);
    return __popc(__ballot_sync(~0u, losesBits(value, __shfl_sync(~0u, up, owner))));
  }

  // Replaces the box's lines with 32 hi and then 32 lo each, along k. Called by the whole warp.
  __device__ void writeSplit(void* base, int offset, const float (&v)[kSlice], float up) const {
    __syncwarp();
#pragma unroll
    for (int k = 0; k < kSlice; k += 8) {
      uint4 hi, lo;
      split(v[k], v[k + 1], up, hi.x, lo.x), split(v[k + 2], v[k + 3], up, hi.y, lo.y);
      split(v[k + 4], v[k + 5], up, hi.z, lo.z), split(v[k + 6], v[k + 7], up, hi.w, lo.w);
      reinterpret_cast<uint4&>(at(base, offset + along, 0, k / 2)) = hi;
      reinterpret_cast<uint4&>(at(base, offset + along, 0, (kSlice + k) / 2)) = lo;
    }
  }

 private:
  __device__ static float& at(void* base, int first, int run, int word) {
    const int place = (first ^ 4 * (Box::placeOf(run, word) % 32)) + 4 * 32 * run;
    return *reinterpret_cast<float*>(static_cast<char*>(base) + place);
  }
};

}  // namespace
}  // namespace sgemm
