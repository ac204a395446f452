// Choosing a tile and cut for a Product, and the cost model of v9a_portable and `strided`. Its
// constants are in product_fits.h.
#include <cstdlib>
#include <iterator>

#include "dealt.h"
#include "product_fits.h"

namespace sgemm::planning {
namespace {

using namespace cost;

// A tile that was never measured, such as one being tuned, borrows from the one most like it.
const TileFit& fitOf(const Tiling& tile) {
  const auto gap = [&](const TileFit& x) {
    if (x.model != tile.model) return INT_MAX;
    return std::abs(x.bm - tile.bm) + std::abs(x.bn - tile.bn) + std::abs(x.bk - tile.bk);
  };
  return *std::min_element(std::begin(kTileFits), std::end(kTileFits),
                           [&](const TileFit& x, const TileFit& y) { return gap(x) < gap(y); });
}

const ModelFit& fitOf(Model model) {
  switch (model) {
    case Model::Portable:
    case Model::PortablePacked:
      return kPortableFit;
    case Model::Streaming:
      return kStreamingFit;
    default:
      return kStridedFit;
  }
}

// How many times longer than on an H100 a step of v9a_portable takes, beside one of plain FP32.
// These follow from the GPUs' peak rates, and have not been measured.
double portableSlowdown(const Device& device) {
  if (device.computeCapability % 10 == 0 && device.computeCapability < 120) return 1;
  // Turing has half the FP32 lanes, and FP16 is 8 times as fast on its professional boards.
  if (device.computeCapability == 75 && !device.slowTensorCores) return 1.6;
  return 4;
}

bool packs(const Tiling& tile) {
  return tile.model == Model::BlockscalePacked || tile.model == Model::PortablePacked;
}

bool isBlockscale(const Tiling& tile) {
  return tile.model == Model::BlockscalePacked || tile.model == Model::BlockscaleFused ||
         tile.model == Model::BlockscaleShallow;
}

Prediction predict(const Oriented& p, const Cut& cut, const Device& device, const Tiling& tile,
                   const TileFit& fit) {
  if (isBlockscale(tile)) return predictBlockscale(p, cut, device, tile);
  const ModelFit& model = fitOf(tile.model);
  const bool packed = packs(tile), portable = packed || tile.model == Model::Portable;
  const bool readsC = p.out.beta != 0.0f;
  const int sms = device.smCount;
  const double width = tile.bn / 128.0, area = width * fit.bm / 128;
  const Index steps = ceilDiv(p.k, tile.bk);

  const double step = fit.step * (portable ? portableSlowdown(device) : 1);
  const double copying =
      (p.x.aligned() ? 0 : model.copyX) + (packed || p.y.aligned() ? 0 : model.copyY * width);
  const double storing =
      (readsC ? fit.readC : 0) + (p.out.aligned(portable ? 2 : 4) ? 0 : area * model.raggedC);
  const double working = overlapped(busiest(cut, steps, sms, step + copying, fit.fixed, storing),
                                    busiest(cut, steps, sms * residentBlocks(tile, device),
                                            fit.loneStep + copying, fit.loneFixed, storing));
  const double passesOverC = (readsC ? 2 : 1) + (p.out.aligned(2) ? 0 : kRaggedWrites);
  double usual = model.launch +
                 overlapped(working, model.memory * memoryMicroseconds(p, passesOverC)) +
                 kRereadStall * rereadMegabytes(p, cut, tile);
  if (cut.sharers) usual += kAddStart + kAddPerMegabyte * 1e-6 * cut.partialBytes(tile.bm, tile.bn);
  if (packed) usual += (p.y.alongK ? kPackAlongK : kPackAcrossK).microseconds(p, p.k);
  if (!portable) return {usual, usual};
  // At worst the guard rejects everything, and only once the fast path has finished.
  return {usual, usual + busiest(cut, steps, sms, kRedoStep * width, kRedoFixed, 0)};
}

}  // namespace

Plan best(const Product& p, const Device& device, std::initializer_list<Tiling> tilings) {
  Plan best{HUGE_VAL, HUGE_VAL, nullptr, {}};
  for (const Tiling& tile : tilings) {
    if (packs(tile) && !device.spareMemory) continue;
    const TileFit& fit = fitOf(tile);
    forEachCut(p, device, tile, [&](const Oriented& product, const Cut& cut) {
      const auto [usual, worst] = predict(product, cut, device, tile, fit);
      const Plan plan{usual * 1e-6, worst * 1e-6, nullptr, cut, tile.startProduct};
      if (plan.worstSeconds <= device.mostSeconds && plan.weighed() < best.weighed()) best = plan;
    });
  }
  return best;
}

}  // namespace sgemm::planning
