// The cost model of each kind of kernel, with every constant that was fitted to it on an H100.
#include <cstdlib>

#include "stream_k.h"

namespace sgemm::planning {
namespace {

using namespace cost;

// What tiles of one size were measured to do. `worst` is on the values that they like least.
struct Fit {
  int bm, bn;
  double usual, worst = usual;
};

// A tile that was never measured, such as one being tuned, borrows from the one most like it.
Fit fitOf(const Tiling& tile, std::initializer_list<Fit> fits) {
  const auto gap = [&](const Fit& x) {
    return std::abs(x.bm - tile.bm) + std::abs(x.bn - tile.bn);
  };
  return std::min(fits, [&](const Fit& x, const Fit& y) { return gap(x) < gap(y); });
}

bool alignedB(const Gemm& g) { return holdsFloat4s(g.b, g.n, g.ldb); }

double ffmaPeak(const Gemm& g) { return kFfmaPerSmSecond * (alignedB(g) ? 1.0 : 0.92); }

Pace ffmaPace(const Gemm& g, const Tiling& tile) {
  const Fit share = fitOf(
      tile, {{128, 256, 0.80}, {128, 128, 0.77}, {64, 64, 0.68}, {16, 128, 0.55}, {32, 32, 0.42}});
  return {share.usual * ffmaPeak(g)};
}

// Its reads of B are coalesced only when B is no wider than it is.
Pace dotPace(const Gemm& g, const Tiling& tile) {
  const double share = g.n <= tile.bn ? 0.13 : g.n <= 3 * tile.bn ? 0.10 : 0.02;
  return Pace::unpipelined(share * ffmaPeak(g));
}

Pace tf32x3Pace(const Gemm& g, const Device& device, const Tiling& tile) {
  const bool aligned = holdsFloat4s(g.a, g.k, g.lda) && alignedB(g);
  // Where TF32 runs no faster than FP32, as on sm_86, sm_89 and sm_120, three products lose.
  const bool fastTf32 = device.computeCapability % 10 == 0 && device.computeCapability < 120;
  const double peak = kFfmaPerSmSecond * (fastTf32 ? 1.0 : 0.3) * (aligned ? 1.0 : 0.68);
  const double plainPeak = kFfmaPerSmSecond * (aligned ? 1.0 : 0.75);
  const Fit share = fitOf(tile, {{128, 128, aligned ? 0.96 : 0.88, 0.55},
                                 {64, 128, 0.92, 0.54},
                                 {32, 128, 0.77, 0.45},
                                 {16, 128, 0.55, 0.31},
                                 {128, 32, 0.73, 0.45}});
  return {share.usual * peak, std::min(share.usual * peak, share.worst * plainPeak),
          /*fillSeconds=*/0.85e-6, /*unalignedStoreCost=*/3.1};
}

Pace fusedPace(const Gemm& g, const Tiling& tile) {
  // Rows that start off a 16-byte boundary are copied by hand, which takes issue slots. With at
  // most half a tile's columns, one warpgroup has the SM to itself.
  const bool copyA = !holdsFloat4s(g.a, 0, g.lda), copyB = !holdsFloat4s(g.b, 0, g.ldb);
  const bool half = g.n <= tile.bn / 2;
  const double split = (copyA ? 0.9 : 1.0) * (copyB ? 0.81 : 1.0) * (half ? 1.38 : 1.0);
  const double plain = (copyA ? 0.97 : 1.0) * (copyB ? 0.94 : 1.0) * (half ? 1.55 : 1.0);
  const Fit rate = fitOf(tile, {{128, 128, 0.515e12, 0.174e12},
                                {64, 128, 0.385e12, 0.165e12},
                                {32, 128, 0.24e12, 0.134e12}});
  return {rate.usual * split, rate.worst * plain, /*fillSeconds=*/2.2e-6,
          /*unalignedStoreCost=*/1.35, /*lasting=*/true};
}

// The pre-pass and the product. The worst case marks every element, and leaves out their repair.
Plan planFp16x3(const Gemm& g, const Device& device, const Tiling& tile) {
  constexpr double kFixedSeconds = 8.6e-6, kMarkingSeconds = 4e-6;
  constexpr double kStoreBytesPerSmSecond = 17e9, kPackBytesPerSecond = 2.35e12;
  if (!device.spareMemory) return {HUGE_VAL, HUGE_VAL, tile.start, {}};
  // With every SM multiplying, the power limit lowers the clock to about this share.
  constexpr double kSustained = 0.86;
  // The multiply-adds of the FP32 product that one SM completes in a second.
  const Fit rate = fitOf(tile, {{128, 256, 1.2e12}, {128, 128, 1.16e12}, {128, 64, 0.95e12}});
  const int bm = tile.bm, bn = tile.bn;
  const double tiles =
      roundUp(ceilDiv(g.m, bm), tile.clusterRows) * roundUp(ceilDiv(g.n, bn), tile.clusterCols);
  const double waves = std::ceil(tiles / device.smCount);
  const double multiplying = std::max(waves, tiles / device.smCount / kSustained) * bm * bn *
                             roundUp(g.k, 32) / rate.usual;
  const double storeCost = holdsFloat4s(g.c, g.n, g.ldc) ? 1.0 : 1.5;  // with TMA, or without
  const double storing = storeCost * waves * bm * bn * 4 / kStoreBytesPerSmSecond;
  const double packing = 8.0 * (g.m + g.n) * g.k / kPackBytesPerSecond;
  const double seconds =
      kFixedSeconds + packing + overlapped(multiplying + storing, memorySeconds(g));
  return {seconds, seconds + kMarkingSeconds, tile.start, {}};
}

Plan predict(const Gemm& g, const Device& device, const Tiling& tile) {
  const auto blockPerTile = [&](double shareOfPeak) {
    const double seconds = ffmaSeconds(g, device, tile.bm, tile.bn, shareOfPeak);
    return Plan{seconds, seconds, tile.start, {}};
  };
  const auto streamK = [&](const Pace& pace) { return planStreamK(g, device, tile, pace); };
  switch (tile.model) {
    case Model::WarpTile:
      return blockPerTile(allHoldFloat4s(g) ? 0.72 : 0.5);
    case Model::AsyncTile:
      return blockPerTile(alignedB(g) ? 0.80 : 0.71);
    case Model::Ffma:
      return streamK(ffmaPace(g, tile));
    case Model::Flat:
      return streamK(Pace::unpipelined(0.35 * ffmaPeak(g)));
    case Model::Dot:
      return streamK(dotPace(g, tile));
    case Model::Tf32x3:
      return streamK(tf32x3Pace(g, device, tile));
    case Model::Fused:
      return streamK(fusedPace(g, tile));
    case Model::Repair:
      return streamK({(alignedB(g) ? 0.78 : 0.72) * kFfmaPerSmSecond});
    case Model::Fp16x3:
      return planFp16x3(g, device, tile);
    default:  // these take a Product
      return {HUGE_VAL, HUGE_VAL, tile.start, {}};
  }
}

}  // namespace

Plan fastest(const Gemm& g, const Device& device, std::initializer_list<Tiling> tilings) {
  Plan best{};
  for (const Tiling& tile : tilings) {
    const Plan plan = predict(g, device, tile);
    if (&tile == tilings.begin() || plan.seconds < best.seconds) best = plan;
  }
  // None of these kernels hides its reading of C.
  constexpr double kReadCBytesPerSecond = 2.5e12;
  const double readingC = g.beta == 0.0f ? 0 : 4.0 * g.m * g.n / kReadCBytesPerSecond;
  best.seconds += readingC, best.worstSeconds += readingC;
  return best;
}

}  // namespace sgemm::planning
