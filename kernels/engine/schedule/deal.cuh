// Stream-K (see stream_k.cuh) for a Product: any layout, either orientation, and a batch.
//
// The work is dealt out as "hands", one to a block at a time. The first hands are equal runs of the
// shared tiles' steps along k, and each of the others is one whole tile.
#pragma once

#include <algorithm>

#include "common/float4.cuh"
#include "common/ptx.cuh"
#include "common/workspace.cuh"
#include "engine/schedule/divisor.cuh"
#include "engine/schedule/plan.h"

namespace sgemm {
namespace {

// A hand's part of one tile.
struct Share {
  unsigned member;  // of the batch
  Index row, col;   // its first line of X, and of Y
  int rows, cols;   // how many of them exist
  Index kBegin, kEnd;
  Target out;  // from the tile's corner on

  // The bias from the corner on, or null. A partial sum has none.
  __device__ const float* biasIn(const Oriented& p) const {
    return p.bias && !out.partial ? inGlobalMemory(p.bias) + (out.turned ? row : col) : nullptr;
  }

  // What lies from (top, left) on. Its rows or cols may be zero or less.
  __device__ Share from(int top, int left) const {
    Share rest = *this;
    rest.row += top, rest.rows -= top, rest.col += left, rest.cols -= left;
    rest.out = out.from(top, left);
    return rest;
  }

  // Has kThreads threads call the share's part of C into L2, if it is going to be read.
  template <int kThreads>
  __device__ void prefetchOut() const {
    if (out.beta == 0.0f) return;
    const int runs = out.turned ? cols : rows, length = out.turned ? rows : cols;
    const float* first = out.c + threadIdx.x % kThreads * out.ld;
#pragma unroll 1
    for (int run = threadIdx.x % kThreads; run < runs;
         run += kThreads, first += kThreads * out.ld) {
#pragma unroll 4
      for (int along = 0; along < length; along += 32) {
        asm volatile("prefetch.global.L2 [%0];" ::"l"(first + along));
      }
    }
  }
};

struct Deal : planning::Cut {
  static constexpr unsigned kBand = 8;  // rows of tiles

  Oriented product;
  int bm, bn, bk;  // bm and bn are multiples of 4 if any tile is shared
  unsigned tileRows, memberTiles, bandTiles;
  Divisor byMember, byBand, byLastHeight, byTileSteps;
  float* partials = nullptr;  // the share of tile t from sharer s is number t + s

  Deal(const Product& p, const planning::Cut& cut, int tileM, int tileN, int tileK)
      : Cut(cut), product(orient(p, cut.swapped)), bm(tileM), bn(tileN), bk(tileK) {
    tileRows = ceilDiv(product.x.count, bm), memberTiles = tileRows * tileCols;
    bandTiles = std::min(kBand, tileRows) * tileCols;
    byMember = Divisor(memberTiles), byBand = Divisor(bandTiles);
    byLastHeight = Divisor((tileRows - 1) % kBand + 1);
    byTileSteps = Divisor(sharers ? stepsPerTile : 1);
  }

  __host__ __device__ unsigned hands() const { return sharers + wholeTiles; }
  std::size_t partialBytes() const { return roundUp(Cut::partialBytes(bm, bn), 256); }

  // Tiles go down the columns of a band, so those in flight form a square, which shares the most
  // in L2.
  __device__ Share whole(unsigned tile) const {
    const unsigned member = tile / byMember, inMember = tile - member * memberTiles;
    const unsigned band = inMember / byBand, inBand = inMember - band * bandTiles;
    const unsigned height = min(kBand, tileRows - band * kBand);
    const unsigned across = height == kBand ? inBand / kBand : inBand / byLastHeight;
    const Index row = Index{band * kBand + inBand - across * height} * bm, col = Index{across} * bn;
    Target out = product.out.from(row, col);
    out.c += member * product.strideOut;
    const int rows = min(product.x.count - row, Index{bm});
    const int cols = min(product.y.count - col, Index{bn});
    return {member, row, col, rows, cols, 0, product.k, out};
  }

  // A hand has one share, or two where its run crosses from one tile into the next.
  __device__ int sharesIn(unsigned hand) const {
    if (hand >= sharers) return 1;
    const unsigned begin = hand * unsigned(stepsPerSharer), next = begin / byTileSteps + 1;
    const bool crosses = begin + unsigned(stepsPerSharer) > next * unsigned(stepsPerTile);
    return crosses && next < sharedTiles ? 2 : 1;
  }

  __device__ Share share(unsigned hand, int which) const {
    const bool shared = hand < sharers;
    const unsigned begin = hand * unsigned(stepsPerSharer), steps = stepsPerTile;
    const unsigned tile = shared ? begin / byTileSteps + which : hand - sharers + sharedTiles;
    Share s = whole(tile);
    if (!shared) return s;
    const int first = begin - tile * steps;
    s.kBegin = Index{max(first, 0)} * bk;
    s.kEnd = min((first + stepsPerSharer) * bk, product.k);
    s.out = {
        partials + Index{tile + hand} * bm * bn, s.out.turned ? bm : bn, s.out.turned, true, 1, 0};
    return s;
  }
};

constexpr int kShareAdders = 256;

// Each float4 of a shared tile is added up by 2^wayBits threads, each taking every so-many-th
// share. The order is fixed, so the bits are too.
struct Adding {
  int wayBits;
  unsigned tileBlocks;
  Divisor byTileBlocks, byLength, bySharerSteps;

  explicit Adding(const Deal& deal) : wayBits(0), bySharerSteps(deal.stepsPerSharer) {
    while (wayBits < 5 && 8 * deal.sharedTiles << wayBits < deal.sharers) ++wayBits;
    tileBlocks = ceilDiv(deal.bm * deal.bn / 4 << wayBits, kShareAdders);
    byTileBlocks = Divisor(tileBlocks);
    byLength = Divisor(deal.product.out.turned ? deal.bm : deal.bn);
  }
};

__global__ void __launch_bounds__(kShareAdders) addShares(Deal deal, Adding adding) {
  constexpr int kAtOnce = 5;  // so that 32 ways read a share from every SM in one trip
  __shared__ float4 subtotals[kShareAdders];
  const unsigned ways = 1 << adding.wayBits, width = kShareAdders >> adding.wayBits;
  const unsigned way = threadIdx.x << adding.wayBits >> 8, area = deal.bm * deal.bn;
  static_assert(kShareAdders == 1 << 8);
  const unsigned tile = blockIdx.x / adding.byTileBlocks, steps = deal.stepsPerTile;
  const unsigned inTile = ((blockIdx.x - tile * adding.tileBlocks - way) * width + threadIdx.x) * 4;
  const Share s = deal.whole(tile);
  const int run = inTile / adding.byLength,
            along = inTile - run * (s.out.turned ? deal.bm : deal.bn);
  const int left =
      run < (s.out.turned ? s.cols : s.rows) ? (s.out.turned ? s.rows : s.cols) - along : 0;
  const unsigned first = tile * steps / adding.bySharerSteps;
  const unsigned last = ((tile + 1) * steps - 1) / adding.bySharerSteps;
  float* out = s.out.c + run * s.out.ld + along;
  const bool byFours = left >= 4 && s.out.aligned();
  waitForPreviousKernel();

  float4 old = {};
  if (s.out.beta != 0.0f && way == 0) old = byFours ? asFloat4(*out) : load4<false>(out, left);
  float sum[4] = {};
  const auto add = [&](float4 v) { sum[0] += v.x, sum[1] += v.y, sum[2] += v.z, sum[3] += v.w; };
  float* partial = deal.partials + Index{tile} * area + inTile;
#pragma unroll 1
  for (unsigned sharer = first + way; left > 0 && sharer <= last; sharer += kAtOnce * ways) {
    float4 parts[kAtOnce] = {};
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) {
      if (sharer + i * ways <= last) parts[i] = asFloat4(partial[(sharer + i * ways) * area]);
    }
#pragma unroll
    for (const float4 part : parts) add(part);
  }
  if (ways > 1) {
    subtotals[threadIdx.x] = {sum[0], sum[1], sum[2], sum[3]};
    __syncthreads();
    for (int other = 1; way == 0 && other < ways; ++other)
      add(subtotals[other * width + threadIdx.x]);
  }
  if (way > 0) return;
  const float* bias = s.biasIn(deal.product);
  const float olds[] = {old.x, old.y, old.z, old.w};
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    sum[i] *= s.out.alpha;
    if (bias && i < left) sum[i] += bias[along + i];
    if (s.out.beta != 0.0f) sum[i] += s.out.beta * olds[i];
    if (!byFours && i < left) out[i] = sum[i];
  }
  if (byFours) asFloat4(*out) = {sum[0], sum[1], sum[2], sum[3]};
}

// Has start(deal, memory) enqueue the kernels that play the hands, and then adds up the shared
// tiles, unless they have gathered them. `memory` is extraBytes of workspace. The last of those
// kernels should call letNextKernelStart() early on.
template <typename Start>
cudaError_t play(Deal deal, const Call& call, std::size_t extraBytes, Start start) {
  const Workspace workspace(deal.partialBytes() + extraBytes, call.stream);
  if (workspace.failed()) return cudaErrorMemoryAllocation;
  deal.partials = workspace.at<float>();
  const cudaError_t error = start(deal, workspace.at<char>(deal.partialBytes()));
  if (error != cudaSuccess || deal.sharers == 0 || deal.gathered) return error;

  const Adding adding(deal);
  Grid adders{Index{deal.sharedTiles} * adding.tileBlocks, kShareAdders};
  adders.startEarly = call.device.computeCapability >= 90;
  return tooLateToRetry(launch(addShares, adders, call.stream, deal, adding));
}

}  // namespace
}  // namespace sgemm
