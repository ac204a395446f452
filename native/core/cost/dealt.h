// The ways in which a Product can be dealt out to the blocks of one tile type.
#pragma once

#include <algorithm>

#include "engine/schedule/plan.h"
#include "engine/schedule/shallow.h"
#include "stream_k.h"

namespace sgemm::cost {

// How many clusters of so many blocks, each with an SM to itself, are sure to run at once. A
// cluster lies within one of eight groups of SM pairs, whose sizes differ from chip to chip.
inline int clustersAtOnce(int blocks, const Device& device) {
  constexpr int kGroups = 8;
  const int mostLeftOver = blocks % 2 ? blocks - 1 : blocks - 2;
  return (device.smCount - kGroups * mostLeftOver) / blocks;
}

constexpr Index kMostCounted = INT_MAX;  // kernels count tiles and steps in 32 bits

// Whether the copy engine can store or add this product's sums.
inline bool isPostable(const Oriented& p) {
  return !p.out.turned && (p.out.beta == 1.0f || (p.out.beta == 0.0f && p.out.aligned()));
}

// The shallow kernel's tiles stretch, so that they can just fill one wave of blocks, or a few.
template <typename Visit>
void forEachShallowCut(const Oriented& p, const Device& device, const planning::Tiling& tile,
                       Visit visit) {
  constexpr int kPart = shallow::kPart;
  const Index steps = ceilDiv(p.k, tile.bk);
  for (int width = kPart; width <= tile.bn && width - kPart < p.y.count; width += kPart) {
    const Index tileCols = ceilDiv(p.y.count, width), panels = p.batch * tileCols;
    const Index leastTiles = panels * ceilDiv(p.x.count, tile.bm);
    const Index leastWaves = ceilDiv(leastTiles, device.smCount);
    planning::Cut cut{tileCols, 0, 0, 0, steps, steps, bool(p.out.turned)};
    const Index inOneWave = leastWaves * device.smCount / panels;
    for (const Index tileRows :
         {inOneWave * 3 / 4, inOneWave, (leastWaves + 1) * device.smCount / panels}) {
      if (tileRows == 0) continue;
      const Index height = roundUp(ceilDiv(p.x.count, tileRows), kPart);
      if (height == cut.height || height > tile.bm) continue;
      cut.height = height, cut.width = width, cut.posted = false;
      cut.wholeTiles = panels * ceilDiv(p.x.count, height);
      if (cut.wholeTiles > kMostCounted) continue;
      visit(p, cut);
      if (isPostable(p)) cut.posted = true, visit(p, cut);
    }
  }
}

// Calls visit(product, cut) for each orientation that the tile takes, and each cut worth weighing.
template <typename Visit>
void forEachCut(const Product& p, const Device& device, const planning::Tiling& tile, Visit visit) {
  constexpr std::size_t kMostPartialBytes = 60 << 20;
  const int resident = residentBlocks(tile, device), places = device.smCount / tile.clusterRows;
  if (resident == 0 || places == 0) return;
  for (const bool swapped : {false, true}) {
    const Oriented product = orient(p, swapped);
    if (tile.takes && !tile.takes(product)) continue;
    if (tile.model == planning::Model::BlockscaleShallow) {
      forEachShallowCut(product, device, tile, visit);
      continue;
    }
    const Index tileCols = ceilDiv(product.y.count, tile.bn), steps = ceilDiv(p.k, tile.bk);
    const Index tiles = p.batch * ceilDiv(product.x.count, tile.bm) * tileCols;
    if (tiles > kMostCounted) continue;
    const bool canPost = tile.canPost && isPostable(product);
    const auto consider = [&](int sharedTiles, Index stepsPerTile, Index run,
                              bool gathered = false) {
      const int sharers = ceilDiv(sharedTiles * stepsPerTile, run);
      planning::Cut cut{
          tileCols, tiles - sharedTiles, sharedTiles, sharers, stepsPerTile, run, swapped,
          gathered};
      if (cut.partialBytes(tile.bm, tile.bn) > kMostPartialBytes) return;
      if (sharers > 0 && (sharedTiles + 1) * stepsPerTile > kMostCounted) return;
      visit(product, cut);
      if (canPost && cut.wholeTiles > 0) cut.posted = true, visit(product, cut);
    };
    consider(0, steps, steps);
    const int leftOver = device.spareMemory ? tiles % (resident * places) : 0;
    for (int perSm = resident; leftOver && perSm >= (leftOver == tiles ? 1 : resident);
         perSm /= 2) {
      const int slots = std::min(Index{perSm} * places, Index{leftOver} * tile.mostRunsPerTile);
      const Index run = ceilDiv(leftOver * steps, slots);
      const Index even = ceilDiv(steps, std::max(slots / leftOver, 1));
      if (run < even) consider(leftOver, steps, run);
      if (even < steps) consider(leftOver, roundUp(steps, even), even);  // plain split-K
    }
    if (!tile.canGather || !device.spareMemory) continue;
    for (int blocks = 2; blocks <= device.mostClusterBlocks; ++blocks) {
      const Index run = ceilDiv(steps, blocks);
      if (tiles <= clustersAtOnce(blocks, device) && ceilDiv(steps, run) == blocks)
        consider(tiles, blocks * run, run, /*gathered=*/true);
    }
  }
}

}  // namespace sgemm::cost
