// How a rung that has a choice of tiles gets one chosen. The rung lists them, and the library's
// cost models (native/core/cost/) predict the time of each, under each way of cutting up the work.
#pragma once

#include <climits>
#include <initializer_list>

#include "common/rung.cuh"
#include "engine/product.h"

namespace sgemm {
namespace planning {

// The kinds of kernel that have a cost model.
enum class Model {
  WarpTile,
  AsyncTile,
  Ffma,
  Flat,
  Dot,
  Tf32x3,
  Fused,
  Fp16x3,
  Repair,
  Strided,
  Streaming,
  Portable,
  PortablePacked,
  BlockscalePacked,
  BlockscaleFused,
  BlockscaleShallow
};

// How the tiles of C, and the steps along k within them, are dealt out to blocks.
struct Cut {
  Index tileCols;
  Index wholeTiles;
  int sharedTiles;  // these come first
  int sharers;      // blocks that divide the shared tiles between them
  Index stepsPerTile;
  Index stepsPerSharer;   // at most stepsPerTile, so that a run touches at most two tiles
  bool swapped = false;   // for a Product: see orient()
  bool gathered = false;  // every tile is shared by one cluster, which adds up the shares itself
  bool posted = false;    // sums leave through shared memory, while the next tile is multiplied
  int height = 0, width = 0;  // of a tile, if its Tiling gives only the most that they can be

  // The same tiles with none shared, which needs no workspace.
  Cut unshared() const {
    return {tileCols, wholeTiles + sharedTiles, 0, 0, stepsPerTile, stepsPerTile, swapped};
  }
  // The steps in each section of k, where no share has a part of two.
  Index stepsPerSection() const {
    return wholeTiles == 0 && stepsPerTile % stepsPerSharer == 0 ? stepsPerSharer : stepsPerTile;
  }
  int gatherers() const { return gathered ? stepsPerTile / stepsPerSharer : 1; }
  std::size_t partialBytes(int bm, int bn) const {
    return sizeof(float) * bm * bn * (sharers + sharedTiles);
  }
};

using Start = cudaError_t (*)(const Gemm&, const Call&, const Cut&);
using StartProduct = cudaError_t (*)(const Product&, const Call&, const Cut&);

// One tile type, as the models see it.
struct Tiling {
  Model model;
  int bm, bn;
  Start start = nullptr;
  int bk = 0, threads = 0, blocksPerSm = 0, sharedBytes = 0;  // only stream-K's models read these
  int mostRunsPerTile = INT_MAX;
  int clusterRows = 1, clusterCols = 1;  // in tiles
  // For a Product, in place of `start`. bm counts lines of X, for a whole cluster, and bn of Y.
  StartProduct startProduct = nullptr;
  bool (*takes)(const Oriented&) = nullptr;  // null if it takes everything
  bool canGather = false, canPost = false;   // see Cut

  template <typename Tile>
  static constexpr Tiling of(Model model, Start start) {
    return {model,    Tile::BM,       Tile::BN,           start,
            Tile::BK, Tile::kThreads, Tile::kBlocksPerSm, sizeof(typename Tile::Shared)};
  }
};

}  // namespace planning

// For the launch of a kernel after one that has written C. Loading its code can run out of memory,
// and the caller must not take that for a refused workspace and start over.
inline cudaError_t tooLateToRetry(cudaError_t error) {
  return error == cudaErrorMemoryAllocation ? cudaErrorLaunchOutOfResources : error;
}

struct Rung::Plan {
  double seconds;
  double worstSeconds;  // on the values that it likes least
  planning::Start start;
  planning::Cut cut;
  planning::StartProduct startProduct = nullptr;  // in place of `start`

  // Of two plans that are nearly level, the better is the one that hard inputs slow less.
  double weighed() const { return seconds + 0.05 * worstSeconds; }

  cudaError_t run(const Product& p, const Call& call) const {
    if (startProduct) return startProduct(p, call, cut);
    return start ? start(p, call, cut) : cudaErrorInvalidConfiguration;
  }
};

namespace planning {

using Plan = Rung::Plan;

// The tiling and cut with the least predicted time. Defined by whatever hosts the rung.
Plan fastest(const Gemm& g, const Device& device, std::initializer_list<Tiling> tilings);

// The same for a Product, where the orientation is chosen too. If no tiling takes it within
// Device::mostSeconds, the time is infinite.
Plan best(const Product& p, const Device& device, std::initializer_list<Tiling> tilings);

// For Rung::costs, when a rung has one tile and so nothing to choose.
template <Model kModel, int BM, int BN>
double seconds(const Gemm& g, const Device& device) {
  return fastest(g, device, {{kModel, BM, BN}}).seconds;
}

}  // namespace planning
}  // namespace sgemm
