// The pre-pass of the scaled FP16 rungs. It rewrites every row of A and column of B (a "line") as
// FP16 with k running along it, scaled by a power of two that puts its maximum near FP16's.
//
// With one plane a line is hi = fp16(x). With two, each 32 values of hi are followed by their
// lo = fp16(x - hi), and the pass also measures what the pair fails to represent.
//
// A line's scale depends on all of it, yet memory is read only once: threads keep their values in
// registers while they agree on the maximum. Only lines too long for that are partly read again.
#pragma once

#include <cuda_fp16.h>

#include <algorithm>

#include "cluster.cuh"
#include "extremes.cuh"
#include "float4.cuh"
#include "rung.cuh"
#include "scaled_line.cuh"

namespace sgemm {
namespace {

// Lines are padded with empty ones to a multiple of this, so an epilogue can read without checks.
constexpr int kLinePadding = 64;

struct Packed {
  __half* halves;
  Line* lines;
  Index count;
  Index pitch;  // halves from one line to the next
  int k, firstK = 0;

  template <int kPlanes>
  static Index pitchFor(Index k) {
    return roundUp(k, 32) * kPlanes;
  }
  template <int kPlanes>
  static Index bytes(Index count, Index k, int sections = 1) {
    return roundUp(count * pitchFor<kPlanes>(k) * sizeof(__half), 256) +
           sections * roundUp(count, kLinePadding) * sizeof(Line);
  }
  template <int kPlanes>
  static Packed at(char* memory, Index count, Index k, int sections = 1) {
    const Index lineBytes = sections * roundUp(count, kLinePadding) * sizeof(Line);
    return {reinterpret_cast<__half*>(memory + lineBytes), reinterpret_cast<Line*>(memory), count,
            pitchFor<kPlanes>(k), int(k)};
  }

  // k may be cut into sections of one depth, each with scales and Lines of its own.
  template <int kPlanes>
  __device__ Packed section(int which, int depth) const {
    return {halves + which * depth * kPlanes,
            lines + which * roundUp(count, kLinePadding),
            count,
            pitch,
            k,
            which * depth};
  }
};

// A sum of scaled products, back in the caller's units. Neither step overflows or underflows unless
// the result does.
__device__ inline float unscale(float sum, float rowRoot, float colRoot) {
  const float root = rowRoot * colRoot;
  return sum * root * root;
}

constexpr int kHeld = 32;  // values that a thread keeps in registers

template <int kCount>
__device__ Extremes extremesOf(const float (&held)[kCount]) {
  Extremes own;
#pragma unroll
  for (int i = 0; i < kCount; i += 2) own.see(held[i], held[i + 1]);
  return own;
}

// Converts one thread's share of a line, given the line's largest magnitude.
template <int kPlanes>
struct LinePacker {
  float largest, up;  // up = 1 / root
  float lost = 0.0f;
  int peakAt = INT_MAX;

  // The even power of two that brings the peak into [2^14, 2^16), less a margin for rounding up.
  __device__ explicit LinePacker(unsigned largestBits) {
    largest = __uint_as_float(largestBits);
    const bool subnormal = largestBits < 0x00800000;
    const unsigned bits = subnormal ? __float_as_uint(largest * 0x1p24f) : largestBits;
    const int exponent = int((bits + 0x4000) >> 23) - 127 - (subnormal ? 24 : 0);
    up = isfinite(largest) ? __int_as_float((127 + ((15 - exponent) >> 1)) << 23) : 1.0f;
  }

  // Two neighbouring values, as the bits of a half2 in each plane.
  __device__ void convert(float x0, float x1, float& hiBits, float& loBits) const {
    const float2 scaled = {x0 * up * up, x1 * up * up};
    const __half2 hi = __float22half2_rn(scaled);
    hiBits = reinterpret_cast<const float&>(hi);
    if constexpr (kPlanes == 2) {
      const __half2 lo = __floats2half2_rn(scaled.x - __low2float(hi), scaled.y - __high2float(hi));
      loBits = reinterpret_cast<const float&>(lo);
    }
  }

  // Value i of `held` is at positionOf(i). Few threads have the peak or a small value, so most skip
  // all of this.
  template <int kCount, typename Position>
  __device__ void survey(const float (&held)[kCount], const Extremes& own, Position positionOf) {
    if (kPlanes == 1 || own.allZero()) return;
    if (floatOfSize(own.most()) == largest) {
      int found = 0;
#pragma unroll
      for (int i = kCount - 1; i >= 0; --i) found = fabsf(held[i]) == largest ? i : found;
      peakAt = min(peakAt, positionOf(found));
    }
    const float least = own.least() * up * up;
    if (least >= kLeastWhole) return;
#pragma unroll
    for (const float x : held) {
      const float scaled = x * up * up, rest = scaled - __half2float(__float2half_rn(scaled));
      const float error = rest - __half2float(__float2half_rn(rest));
      lost += fmaxf(fmaf(fabsf(scaled), -0x1p-23f, fabsf(error)), 0.0f);
    }
    // Values under FP16's normal range are charged even when they show no error. Scaling may have
    // flushed them, and the tensor core aligns their products as if they were 2^-14.
    if (least < kLeastNormalHalf) lost += kCount * 0x1p-34f;
  }

  __device__ Line describe(float lineLost, int linePeakAt, int depth, const Packed& out) const {
    const float risk = isfinite(largest) ? lineLost * 0x1p24f * rsqrtf(out.k) : nanf("");
    return {1.0f / up, largest * up * up, risk, out.firstK + (linePeakAt < depth ? linePeakAt : 0)};
  }
};

constexpr int kPackThreads = 512, kPackWarps = kPackThreads / 32;
constexpr int kMostColumnBlocks = 8;  // the largest portable cluster

struct PackShared {
  unsigned perWarp[3][kPackWarps][32];  // largest, lost, peakAt
  unsigned blockLargest[32];
  unsigned perBlock[2][kMostColumnBlocks][32];   // lost, peakAt
  float4 turned[kPackWarps][32][kHeld / 4 + 1];  // padded against bank conflicts
};

// Combines one value from each of `width` neighbouring threads, always in the same order.
template <typename T, typename Combine>
__device__ T combineAcross(int width, T value, unsigned (&perWarp)[kPackWarps][32],
                           Combine combine) {
  for (int apart = min(width, 32) / 2; apart > 0; apart /= 2) {
    value = combine(value, __shfl_xor_sync(~0u, value, apart));
  }
  if (width <= 32) return value;
  T* slots = reinterpret_cast<T*>(perWarp);
  if (threadIdx.x % 32 == 0) slots[threadIdx.x / 32] = value;
  __syncthreads();
  value = slots[threadIdx.x / width * (width / 32) + threadIdx.x % (width / 32)];
  for (int apart = width / 64; apart > 0; apart /= 2) {
    value = combine(value, __shfl_xor_sync(~0u, value, apart));
  }
  return value;
}

// Rows of A already run along k. `width` threads share one, and each holds kCount values.
template <int kPlanes, bool kAligned, int kCount = kHeld>
__device__ void packRows(const Gemm& g, const Packed& out, Index block, int width,
                         PackShared& shared) {
  const Index row = block * (kPackThreads / width) + threadIdx.x / width;
  const int depth = row < g.m ? g.k : 0, padded = roundUp(depth, 32);
  const int first = threadIdx.x % width * 4, stride = width * 4;
  const float* from = g.a + row * g.lda;
  float held[kCount];
  Extremes own;
  const auto load = [&](int k0) {
#pragma unroll
    for (int i = 0; i < kCount / 4; ++i) {
      const int k = k0 + i * stride;
      unpack(&held[4 * i], load4<kAligned>(from + k, depth - k));
    }
    own = extremesOf(held);
  };

  // Backwards, so that the values still held afterwards are the first that are needed.
  const int span = stride * (kCount / 4);
  unsigned largest = 0;
  for (int k0 = (g.k - 1) / span * span; k0 >= 0; k0 -= span) {
    load(k0 + first);
    largest = max(largest, own.most() / 2);
  }
  largest = combineAcross(width, largest, shared.perWarp[0],
                          [](unsigned x, unsigned y) { return max(x, y); });

  LinePacker<kPlanes> packer(largest);
  __half* line = out.halves + row * out.pitch;
  for (int k0 = first; k0 < padded; k0 += span) {
    if (k0 != first) load(k0);
    packer.survey(held, own, [&](int i) { return k0 + i / 4 * stride + i % 4; });
#pragma unroll
    for (int i = 0; i < kCount / 4; ++i) {
      if (k0 + i * stride >= padded) break;
      float2 hi, lo;
      packer.convert(held[4 * i], held[4 * i + 1], hi.x, lo.x);
      packer.convert(held[4 * i + 2], held[4 * i + 3], hi.y, lo.y);
      __half* to = line + (k0 / 32 * 32 * kPlanes + k0 % 32) + i * stride * kPlanes;
      *reinterpret_cast<float2*>(to) = hi;
      if (kPlanes == 2) *reinterpret_cast<float2*>(to + 32) = lo;
    }
  }

  float lost = 0.0f;
  int peakAt = 0;
  if (kPlanes == 2) {
    lost = combineAcross(width, packer.lost, shared.perWarp[1],
                         [](float x, float y) { return x + y; });
    peakAt = combineAcross(width, packer.peakAt, shared.perWarp[2],
                           [](int x, int y) { return min(x, y); });
  }
  if (first == 0 && row < roundUp(g.m, kLinePadding))
    out.lines[row] = packer.describe(lost, peakAt, g.k, out);
}

// Columns of B must be turned. A cluster of `blocks` takes 32 of them, one per lane, and deals k
// out to its warps 32 at a time.
template <int kPlanes>
__device__ void packColumns(const Gemm& g, const Packed& out, unsigned block, int blocks,
                            PackShared& shared) {
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, rank = block % blocks;
  const Index col0 = Index{block / blocks} * 32, col = col0 + lane;
  const int depth = g.k, first = (rank * kPackWarps + warp) * kHeld,
            span = blocks * kPackWarps * kHeld;
  float held[kHeld];
  Extremes own;
  const auto load = [&](int k0) {
    const float* from = g.b + k0 * g.ldb + col;
    const int left = col < g.n ? depth - k0 : 0;
#pragma unroll
    for (int i = 0; i < kHeld; ++i, from += g.ldb) held[i] = i < left ? *from : 0.0f;
    own = extremesOf(held);
  };

  unsigned largest = 0;
  for (int k0 = (depth - 1) / span * span; k0 >= 0; k0 -= span) {
    load(k0 + first);
    largest = max(largest, own.most() / 2);
  }
  shared.perWarp[0][warp][lane] = largest;
  __syncthreads();
  if (warp == 0) {
    for (int other = 1; other < kPackWarps; ++other)
      largest = max(largest, shared.perWarp[0][other][lane]);
    shared.blockLargest[lane] = largest;
  }
  syncCluster(/*publish=*/warp == 0);
  unsigned fromBlocks[kMostColumnBlocks];
#pragma unroll
  for (int i = 0; i < kMostColumnBlocks; ++i) {
    fromBlocks[i] = i < blocks ? readFromBlock(&shared.blockLargest[lane], i) : 0;
  }
  for (const unsigned other : fromBlocks) largest = max(largest, other);

  LinePacker<kPlanes> packer(largest);
  for (int k0 = first; k0 < depth; k0 += span) {
    if (k0 != first) load(k0);
    packer.survey(held, own, [&](int i) { return k0 + i; });
    // Each lane leaves its line in shared memory, as chunks of eight halves. Then neighbouring
    // lanes store neighbouring chunks.
    constexpr int kChunks = 4 * kPlanes;
    auto& turned = shared.turned[warp];
#pragma unroll
    for (int i = 0; i < kHeld; i += 8) {
      float4 hi, lo;
      packer.convert(held[i], held[i + 1], hi.x, lo.x);
      packer.convert(held[i + 2], held[i + 3], hi.y, lo.y);
      packer.convert(held[i + 4], held[i + 5], hi.z, lo.z);
      packer.convert(held[i + 6], held[i + 7], hi.w, lo.w);
      turned[lane][i / 8] = hi;
      if (kPlanes == 2) turned[lane][4 + i / 8] = lo;
    }
    __syncwarp();
    const int chunk = lane % kChunks, lines = min(g.n - col0, Index{32});
    __half* to = out.halves + (col0 + lane / kChunks) * out.pitch + k0 * kPlanes + chunk * 8;
#pragma unroll 1
    for (int line = lane / kChunks; line < lines; line += 32 / kChunks) {
      *reinterpret_cast<float4*>(to) = turned[line][chunk];
      to += 32 / kChunks * out.pitch;
    }
    __syncwarp();
  }

  float lost = 0.0f;
  unsigned peakAt = INT_MAX;
  const auto gather = [&](const unsigned (*losts)[32], const unsigned (*peaks)[32], int count) {
    lost = 0.0f;
    for (int i = 0; i < count; ++i) {
      lost += __uint_as_float(losts[i][lane]), peakAt = min(peakAt, peaks[i][lane]);
    }
  };
  if (kPlanes == 2) {
    shared.perWarp[1][warp][lane] = __float_as_uint(packer.lost);
    shared.perWarp[2][warp][lane] = packer.peakAt;
    __syncthreads();
    if (warp == 0) {
      gather(shared.perWarp[1], shared.perWarp[2], kPackWarps);
      writeToBlock(&shared.perBlock[0][rank][lane], 0, __float_as_uint(lost));
      writeToBlock(&shared.perBlock[1][rank][lane], 0, peakAt);
    }
  }
  // This also keeps the block's shared memory alive for its neighbours' reads.
  syncCluster(/*publish=*/kPlanes == 2 && warp == 0);
  if (rank == 0 && warp == 0) {
    if (kPlanes == 2) gather(shared.perBlock[0], shared.perBlock[1], blocks);
    out.lines[col] = packer.describe(lost, peakAt, g.k, out);
  }
}

// How many threads share a row, and how many blocks a column, so that they can hold all of it.
inline int threadsPerRow(Index k, int held = kHeld) {
  int threads = 8;
  while (threads < kPackThreads && threads * held < k) threads *= 2;
  return threads;
}
inline int blocksPerColumn(Index k, const Device& device) {
  const int most = std::min(kMostColumnBlocks, device.mostClusterBlocks);
  int blocks = 1;
  while (2 * blocks <= most && blocks * kPackWarps * kHeld < k) blocks *= 2;
  return blocks;
}

struct PackJob {
  Packed a, b;
  unsigned* counters;  // zeroed on the way, for the kernels that follow
  Index counterCount;
  int rowWidth, clusterSize, columnBlocks;
};

template <int kPlanes>
__global__ void __launch_bounds__(kPackThreads, 1024 / kPackThreads)
    packOperands(Gemm g, PackJob job) {
  auto& shared = dynamicShared<PackShared>();
  letNextKernelStart();
  for (Index i = Index{blockIdx.x} * kPackThreads + threadIdx.x; i < job.counterCount;
       i += Index{gridDim.x} * kPackThreads) {
    job.counters[i] = 0;
  }
  if (blockIdx.x < job.columnBlocks) {
    packColumns<kPlanes>(g, job.b, blockIdx.x, job.clusterSize, shared);
  } else if (holdsFloat4s(g.a, g.k, g.lda)) {
    packRows<kPlanes, true>(g, job.a, blockIdx.x - job.columnBlocks, job.rowWidth, shared);
  } else {
    packRows<kPlanes, false>(g, job.a, blockIdx.x - job.columnBlocks, job.rowWidth, shared);
  }
}

// Positions along a packed line must fit in 32 bits.
constexpr Index kDeepestPack = Index{1} << 29;

template <int kPlanes>
cudaError_t pack(const Gemm& g, const Call& call, const Packed& a, const Packed& b,
                 unsigned* counters = nullptr, Index counterCount = 0) {
  PackJob job{a, b, counters, counterCount, threadsPerRow(g.k), blocksPerColumn(g.k, call.device),
              0};
  job.columnBlocks = roundUp(g.n, kLinePadding) / 32 * job.clusterSize;
  const Index rowBlocks = ceilDiv(roundUp(g.m, kLinePadding) * job.rowWidth, kPackThreads);
  const Index blocks = job.columnBlocks + roundUp(rowBlocks, job.clusterSize);
  return launch(packOperands<kPlanes>, {blocks, kPackThreads, sizeof(PackShared), job.clusterSize},
                call.stream, g, job);
}

}  // namespace
}  // namespace sgemm
