// The epilogue of the scaled FP16 rungs. wgmma scatters a row of C over many threads, two sums
// each, so a warp regroups its sums in shared memory and TMA stores them while the warp moves on.
#pragma once

#include "pack.cuh"
#include "tma.cuh"
#include "wgmma.cuh"

namespace sgemm {
namespace {

// A warp's 16 x 64 sums, as two swizzled boxes.
struct alignas(1024) Staging {
  float boxes[2][16][32];
  __device__ float& at(int row, int col) { return boxes[col / 32][row][col % 32 ^ row % 8 * 4]; }
};

struct Output {
  CUtensorMap map;
  bool byTma;  // it moves aligned groups of 16 bytes

  cudaError_t describe(const Gemm& g) {
    byTma = holdsFloat4s(g.c, g.n, g.ldc) && g.ldc <= kMostTmaExtent;
    if (!byTma) return cudaSuccess;
    return describeMatrix(map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, g.c, g.m, g.n, g.ldc, 16);
  }
};

// A warpgroup's 64 x 64 patch of C, of which each thread holds 32 sums as wgmma leaves them.
struct Patch {
  static constexpr int kSide = 64, kSums = 32;
  static_assert(kSide == kLinePadding, "a patch that starts inside C has all its lines");
  int top, left;
  int thread = threadIdx.x % kWarpgroup;

  __device__ int rowOf(int i) const {
    return top + thread / 32 * 16 + thread % 32 / 4 + i / 2 % 2 * 8;
  }
  __device__ int colOf(int i) const { return left + thread % 4 * 2 + i / 4 * 8 + i % 2; }
  // The other way round: who holds an element of C, and as which sum.
  __device__ static unsigned holderOf(unsigned row, unsigned col) {
    return row % kSide / 16 * 32 + row % 8 * 4 + col % 8 / 2;
  }
  __device__ static unsigned sumOf(unsigned row, unsigned col) {
    return col % kSide / 8 * 4 + row % 16 / 8 * 2 + col % 2;
  }

  // One bit for each of this thread's sums that lies inside C.
  __device__ unsigned sumsInside(const Gemm& g) const {
    unsigned bits = ~0u;
    if (top + kSide <= g.m && left + kSide <= g.n) return bits;
#pragma unroll 1
    for (int i = 0; i < kSums; ++i) {
      if (rowOf(i) >= g.m || colOf(i) >= g.n) bits ^= 1u << i;
    }
    return bits;
  }

  // What C holds at this thread's sums. With kAligned, C holds float4s.
  template <bool kAligned>
  __device__ void readOld(const Gemm& g, float (&old)[kSums]) const {
#pragma unroll
    for (int half = 0; half < 4; half += 2) {
      const float* first = g.c + rowOf(half) * g.ldc + colOf(0);
      const int cols = rowOf(half) < g.m ? g.n - colOf(0) : 0;
#pragma unroll
      for (int col = 0; col < kSide; col += 8) {
        float2 pair = {};
        if (kAligned && col < cols) pair = *reinterpret_cast<const float2*>(first + col);
        if (!kAligned && col < cols) pair.x = first[col];
        if (!kAligned && col + 1 < cols) pair.y = first[col + 1];
        old[col / 2 + half] = pair.x, old[col / 2 + half + 1] = pair.y;
      }
    }
  }

  // Scales back and stores the sums. Where a bit of `rejected` is set, C keeps its old value unless
  // beta is 0.
  __device__ void store(const Gemm& g, const Output& out, Staging& staging, const float* sum,
                        const Line* rows, const Line* cols, unsigned rejected = 0) const {
    const int lane = thread % 32, warpTop = top + thread / 32 * 16;
    if (__all_sync(~0u, rejected == ~0u)) return;
    const float rowRoot[] = {rows[rowOf(0)].root, rows[rowOf(2)].root};
    float value[kSums];
#pragma unroll
    for (int i = 0; i < kSums; ++i)
      value[i] = g.alpha * unscale(sum[i], rowRoot[i / 2 % 2], cols[colOf(i)].root);
    if (g.beta != 0.0f) {
      float old[kSums];
      out.byTma ? readOld<true>(g, old) : readOld<false>(g, old);
#pragma unroll
      for (int i = 0; i < kSums; ++i) {
        value[i] = rejected >> i & 1 ? old[i] : value[i] + g.beta * old[i];
      }
    }

    waitForStoredBoxes();
    __syncwarp();
#pragma unroll
    for (int i = 0; i < kSums; i += 2) {
      float& pair = staging.at(rowOf(i) - warpTop, colOf(i) - left);
      reinterpret_cast<float2&>(pair) = {value[i], value[i + 1]};
    }
    publishToAsyncReaders();
    __syncwarp();
    if (out.byTma) {
      if (lane == 0) {
        storeBox(out.map, warpTop, left, staging.boxes[0]);
        storeBox(out.map, warpTop, left + 32, staging.boxes[1]);
      }
      return;
    }

    // Otherwise a lane takes two columns.
    const int rowsInside = g.m - warpTop, colsInside = g.n - left;
    const int rowsOf[] = {lane < colsInside ? rowsInside : 0,
                          lane + 32 < colsInside ? rowsInside : 0};
#pragma unroll
    for (int i = 0; i < kSums; ++i) value[i] = staging.at(i / 2, lane + i % 2 * 32);
    float* to = g.c + warpTop * g.ldc + left + lane;
#pragma unroll
    for (int row = 0; row < 16; ++row, to += g.ldc) {
      if (row < rowsOf[0]) to[0] = value[2 * row];
      if (row < rowsOf[1]) to[32] = value[2 * row + 1];
    }
  }
};

// Calls visit(patch) for those of a warpgroup's patches that start inside C, with the patch's sums
// moved to the front of `sum`. Unrolling this loop instead would overflow the instruction cache.
template <int kCount, typename Visit>
__device__ void forEachPatch(const Gemm& g, int top, int col, float (&sum)[kCount], Visit visit) {
  const int end = top < g.m ? min(Index{col + 2 * kCount}, g.n) : col;
#pragma unroll 1
  for (int left = col; left < end; left += Patch::kSide) {
    visit(Patch{top, left});
#pragma unroll
    for (int i = Patch::kSums; i < kCount; ++i) sum[i - Patch::kSums] = sum[i];
  }
}

}  // namespace
}  // namespace sgemm
