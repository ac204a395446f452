// What the cost models of the kernels that take a Product share. Times are in microseconds.
#pragma once

#include "engine/schedule/plan.h"
#include "terms.h"

namespace sgemm::cost {

struct Prediction {
  double usual, worst;
};

// v9d_blockscale's, in blockscale.cpp.
Prediction predictBlockscale(const Oriented& p, const planning::Cut& cut, const Device& device,
                             const planning::Tiling& tile);

// A call of this size stays half in L2. One that stays wholly is faster by this much.
struct CacheFit {
  double megabytes, gain;
};
constexpr CacheFit kCache = {22.7, 1.01};

constexpr double megabytes(double floats) { return 4e-6 * floats; }

inline double operandMegabytes(const Oriented& p) {
  const auto floatsOf = [&](const Lines& lines) {
    return 1.0 * lines.count * p.k * (lines.stride ? p.batch : 1);
  };
  return megabytes(floatsOf(p.x) + floatsOf(p.y));
}

// Reading each operand once, and going over C so many times.
inline double memoryMicroseconds(const Oriented& p, double passesOverC, CacheFit cache = kCache) {
  const double operands = operandMegabytes(p);
  const double out = megabytes(1.0 * p.x.count * p.y.count * p.batch);
  const double moved = operands + out * passesOverC;
  const double crowding = (operands + out) / cache.megabytes;
  const double speedUp = 1 + cache.gain / (1 + crowding * crowding * crowding * crowding);
  return moved / speedUp * 1e12 / kMemoryBytesPerSecond;
}

// What tiles that are out of step along k read again, after it has left L2.
inline double rereadMegabytes(const Oriented& p, const planning::Cut& cut,
                              const planning::Tiling& tile) {
  if (cut.stepsPerTile % cut.stepsPerSharer == 0) return 0;
  const double operands = operandMegabytes(p);
  const double lines = std::min<Index>(tile.bm, p.x.count) + std::min<Index>(tile.bn, p.y.count);
  const double reread = megabytes(lines * cut.sharedTiles * p.k) - operands;
  return std::max(reread, 0.0) * operands / (operands + kCache.megabytes);
}

// The busiest SM's time, where so many tiles are worked on at once. Only whole tiles go to C.
inline double busiest(const planning::Cut& cut, Index steps, int atOnce, double step, double fixed,
                      double toC) {
  // Runs that straddle two tiles pay twice for the fixed part.
  const int shares = cut.stepsPerTile % cut.stepsPerSharer == 0 ? 1 : 2;
  return ceilDiv(cut.wholeTiles, atOnce) * (steps * step + fixed + toC) +
         ceilDiv(cut.sharers, atOnce) * (cut.stepsPerSharer * step + shares * fixed);
}

// The pre-pass: to start, for each MB of Y, and for each 1024 of a section's depth, which it takes
// in turn.
struct PackFit {
  double start, perMegabyte, perDepth;
  double perMegabyteAgain = 0;  // for what its threads cannot hold, and read twice

  double microseconds(const Oriented& p, Index depth) const {
    const double again = std::max(0.0, 1 - (p.y.alongK ? 16384.0 : 4096.0) / depth);
    return start + (perMegabyte + again * perMegabyteAgain) * megabytes(1.0 * p.y.count * p.k) +
           perDepth * depth / 1024;
  }
};

}  // namespace sgemm::cost
