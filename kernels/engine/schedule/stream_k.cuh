// Stream-K: a schedule that keeps every SM busy, for any tile type.
//
// Whole waves of tiles run one tile per block. The tiles left over would occupy only
// some SMs, so their k steps are laid end to end and cut into equal runs, one per block (Osama et
// al., "Stream-K", arXiv 2301.03598). With few tiles and a deep k this is plain split-K. A second
// kernel adds each tile's partial sums in a fixed order: atomics would change the bits from run to
// run.
#pragma once

#include "common/float4.cuh"
#include "common/ptx.cuh"
#include "common/rung.cuh"
#include "common/store_batch.cuh"
#include "common/workspace.cuh"
#include "engine/schedule/plan.h"

namespace sgemm {
namespace {

// A block's share of one tile.
struct Piece {
  unsigned tile;
  Corner corner;
  Index kBegin, kEnd;
  Gemm out;  // where it goes, as a small matrix of its own: part of C, or a partial sum
};

// A cut, as the blocks follow it.
struct Schedule : planning::Cut {
  float* partials;  // the piece of tile t from sharer s is number t + s

  template <int BM, int BN>
  __device__ Corner corner(unsigned tile) const {
    return {Index{tile / unsigned(tileCols)} * BM, Index{tile % unsigned(tileCols)} * BN};
  }

  __host__ __device__ Index blocks() const { return sharers + wholeTiles; }

  // The first and last sharer of a shared tile.
  __device__ int2 sharersOf(int tile) const {
    return {int(tile * stepsPerTile / stepsPerSharer),
            int(((tile + 1) * stepsPerTile - 1) / stepsPerSharer)};
  }

  // Calls visit(piece) for a block's one or two pieces.
  template <int BM, int BN, int BK, typename Visit>
  __device__ void forEachPiece(const Gemm& g, unsigned block, Visit visit) const {
    const bool sharer = block < sharers;
    const Index steps = stepsPerTile;
    const Index begin = sharer ? block * stepsPerSharer : (block - sharers + sharedTiles) * steps;
    const Index end = sharer ? min(begin + stepsPerSharer, sharedTiles * steps) : begin + steps;
#pragma unroll 1
    for (unsigned tile = sharer ? begin / steps : block - sharers + sharedTiles; tile * steps < end;
         ++tile) {
      const Corner at = corner<BM, BN>(tile);
      Gemm out = g;
      out.m = min(g.m - at.row, Index{BM}), out.n = min(g.n - at.col, Index{BN});
      out.c = g.c + at.row * g.ldc + at.col;
      if (sharer) {
        out.c = partials + Index{tile + block} * BM * BN;
        out.ldc = BN, out.n = roundUp(out.n, 4), out.alpha = 1.0f, out.beta = 0.0f;
      }
      visit(Piece{tile, at, max(begin - tile * steps, Index{0}) * BK,
                  min((end - tile * steps) * BK, g.k), out});
    }
  }
};

template <typename Tile>
__global__ void __launch_bounds__(Tile::kThreads, Tile::kBlocksPerSm)
    streamTiles(Gemm g, Schedule schedule, unsigned long long* recomputed) {
  auto& shared = dynamicShared<typename Tile::Shared>();
  letNextKernelStart();
  schedule.forEachPiece<Tile::BM, Tile::BN, Tile::BK>(g, blockIdx.x, [&](const Piece& piece) {
    prefetchC<Tile::BM, Tile::BN, Tile::kThreads>(piece.out, {0, 0});
    Tile tile;
    tile.accumulate(g, piece.corner, piece.kBegin, piece.kEnd, shared);
    if constexpr (Tile::kRecomputes) tile.report(g, piece.corner, recomputed);
    tile.store(piece.out, {0, 0}, shared);
    __syncthreads();  // shared memory is free for the next piece
  });
}

// How to launch a tile type. One that brings a kernel of its own specialises this.
template <typename Tile>
struct KernelOf {
  static cudaError_t start(const Gemm& g, const Call& call, const Grid& grid,
                           const Schedule& schedule) {
    return launch(streamTiles<Tile>, grid, call.stream, g, schedule, call.recomputed);
  }
};

constexpr int kAdders = 256;

// Each float4 of a shared tile is added up by `ways` threads, each taking every ways-th piece.
template <int BM, int BN>
__global__ void __launch_bounds__(kAdders) addPartials(Gemm g, Schedule schedule, int ways) {
  __shared__ float4 subtotals[kAdders];
  const int width = kAdders / ways, way = threadIdx.x / width;
  const int element = (blockIdx.x * width + threadIdx.x % width) * 4;
  const int tile = element / (BM * BN), inTile = element % (BM * BN);
  const Corner corner = schedule.corner<BM, BN>(tile);
  const Index row = corner.row + inTile / BN, col = corner.col + inTile % BN;
  const auto [first, last] = schedule.sharersOf(tile);
  waitForPreviousKernel();

  float sum[4] = {};
  const auto add = [&](float4 v) { sum[0] += v.x, sum[1] += v.y, sum[2] += v.z, sum[3] += v.w; };
  if (tile < schedule.sharedTiles && row < g.m && col < g.n) {
#pragma unroll 4
    for (int sharer = first + way; sharer <= last; sharer += ways) {
      add(asFloat4(schedule.partials[Index{tile + sharer} * BM * BN + inTile]));
    }
  }
  subtotals[threadIdx.x] = {sum[0], sum[1], sum[2], sum[3]};
  __syncthreads();
  if (way > 0 || tile >= schedule.sharedTiles) return;
  for (int other = 1; other < ways; ++other) add(subtotals[other * width + threadIdx.x]);
  if (holdsFloat4s(g.c, g.n, g.ldc)) return storeC4<true>(g, row, col, sum);
  storeC4<false>(g, row, col, sum);
}

template <typename Tile>
std::size_t partialBytes(const Schedule& schedule) {
  return schedule.partialBytes(Tile::BM, Tile::BN);
}

template <typename Tile>
cudaError_t startTiles(const Gemm& g, const Call& call, Schedule schedule) {
  const Workspace workspace(partialBytes<Tile>(schedule), call.stream);
  if (workspace.failed()) return cudaErrorMemoryAllocation;
  schedule.partials = workspace.at<float>();
  const Grid grid{schedule.blocks(), Tile::kThreads, sizeof(typename Tile::Shared)};
  const cudaError_t error = KernelOf<Tile>::start(g, call, grid, schedule);
  if (error != cudaSuccess || schedule.sharers == 0) return error;

  int ways = 1;
  while (ways < 32 && 8 * ways * schedule.sharedTiles < schedule.sharers) ways *= 2;
  Grid adders{ceilDiv(Index{schedule.sharedTiles} * Tile::BM * Tile::BN / 4 * ways, kAdders),
              kAdders};
  adders.startEarly = call.device.computeCapability >= 90;
  return tooLateToRetry(
      launch(addPartials<Tile::BM, Tile::BN>, adders, call.stream, g, schedule, ways));
}

// A tile type on this schedule, for planning::fastest to choose among.
template <typename Tile>
planning::Tiling streamed(planning::Model model) {
  return planning::Tiling::of<Tile>(model,
                                    [](const Gemm& g, const Call& call, const planning::Cut& cut) {
                                      return startTiles<Tile>(g, call, {cut, nullptr});
                                    });
}

}  // namespace
}  // namespace sgemm
