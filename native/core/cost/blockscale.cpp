// The cost models of v9d_blockscale's two kernels. Their constants are in blockscale_fits.h.
#include <cstdlib>
#include <iterator>

#include "blockscale_fits.h"
#include "engine/schedule/shallow.h"

namespace sgemm::cost {
namespace {

using planning::Cut;
using planning::Model;
using planning::Tiling;

// A tile that was never measured, such as one being tuned, borrows from the one most like it.
const RingTileFit& fitOf(bool packed, int bn) {
  const auto gap = [&](const RingTileFit& x) {
    return x.packed == packed ? std::abs(x.bn - bn) : INT_MAX;
  };
  return *std::min_element(std::begin(kRingTiles), std::end(kRingTiles),
                           [&](const auto& x, const auto& y) { return gap(x) < gap(y); });
}

double copied(const Lines& lines) {
  return lines.aligned() ? 0 : lines.aligned(2) ? kCopiesByPairs : 1;
}

bool isAligned(const Oriented& p, int floats) {
  return p.out.aligned(floats) && p.strideOut % floats == 0;
}

// A box is a whole number of 32 columns, so the last of a row's `pieces` may go another way.
ExitFit exitOf(const ExitFit (&fits)[kExits][2], const Oriented& p, const Cut& cut, Index pieces) {
  const bool readsC = p.out.beta != 0.0f;
  const Exit straight = isAligned(p, 8) ? kPairs : isAligned(p, 2) ? kOffSectors : kStaged;
  const ExitFit& stored = fits[straight + p.out.turned][readsC];
  if (!cut.posted) return stored;
  const ExitFit &boxes = fits[kBoxes][readsC], &other = readsC ? fits[kRows][true] : stored;
  const double share = !isAligned(p, 4) ? 1 : p.y.count % 32 ? 1.0 / pieces : 0;
  const auto mix = [&](double ExitFit::* field) {
    return boxes.*field + share * (other.*field - boxes.*field);
  };
  return {mix(&ExitFit::storing), mix(&ExitFit::passes), mix(&ExitFit::clash)};
}

double passesOverC(const Oriented& p, const Cut& cut, const ExitFit& exit, double scatter) {
  const bool readsC = p.out.beta != 0.0f;
  const CacheFit& room = kRoomForC[cut.posted][readsC];
  double crowding = megabytes(1.0 * p.x.count * p.y.count * p.batch) / room.megabytes;
  for (int i = 0; i < 3; ++i) crowding *= crowding;  // the change is sudden
  const double more = (readsC ? scatter : 0) + (isAligned(p, 32) ? 0 : kOffLinePasses);
  return (exit.passes + more) / (1 + room.gain / (1 + crowding));
}

// Loading far ahead keeps work and traffic out of each other's way better than occupancy does.
double together(double working, double moving, const ExitFit& exit) {
  return std::sqrt(overlapped(working * working, moving * moving)) +
         exit.clash * std::min(working, moving);
}

double addingMicroseconds(const Oriented& p, const Cut& cut, const Tiling& tile) {
  if (cut.sharers == 0) return 0;
  if (!cut.gathered)
    return kRingAddStart + kRingAddPerMegabyte * 1e-6 * cut.partialBytes(tile.bm, tile.bn);
  return kGatherStart +
         tile.bn / 128.0 * (kGatherPerArea + (p.out.beta != 0.0f ? kGatherReading : 0));
}

Prediction predictRing(const Oriented& p, const Cut& cut, const Device& device,
                       const Tiling& tile) {
  const bool packed = tile.model == Model::BlockscalePacked;
  const RingFit& ring = packed ? kPackedRing : kFusedRing;
  const RingTileFit& fit = fitOf(packed, tile.bn);
  ExitFit exit = exitOf(kRingExits, p, cut, cut.tileCols);
  const int places = device.smCount / tile.clusterRows;
  const double width = tile.bn / 128.0;
  const Index steps = ceilDiv(p.k, tile.bk);

  const double step = fit.step + (cut.posted ? fit.postedStep : 0) + copied(p.x) * ring.copyX +
                      copied(p.y) * ring.copyY * width;
  const double working = busiest(cut, steps, places, step, fit.fixed,
                                 width * exit.storing + (cut.posted ? fit.postedFixed : 0));

  const double withoutC = memoryMicroseconds(p, 0, kBlockscaleCache);
  const double withC =
      memoryMicroseconds(p, passesOverC(p, cut, exit, kRingScatter * width), kBlockscaleCache);
  exit.clash *= 1 - withoutC / withC;  // the operands come through the ring
  const double reread = rereadMegabytes(p, cut, tile);
  double usual = ring.launch + together(working, ring.memory * withC, exit) +
                 kRingRereadStall * reread + addingMicroseconds(p, cut, tile);
  const Index depth = std::min(cut.stepsPerSection() * tile.bk, p.k);
  if (packed) usual += (p.y.alongK ? kRingPackAlongK : kRingPackAcrossK).microseconds(p, depth);
  // At worst the guard rejects everything, and only once the fast path has finished.
  return {usual, usual + busiest(cut, steps, places, fit.redoStep, kRingRedoFixed, 0) +
                     kRingRedoStall * reread};
}

Prediction predictShallow(const Oriented& p, const Cut& cut, const Device& device) {
  const ShallowFit& fit = kShallowFit;
  const ExitFit exit = exitOf(kShallowExits, p, cut, ceilDiv(p.y.count, shallow::kPart));
  const double waves = ceilDiv(cut.wholeTiles, device.smCount), slices = cut.stepsPerTile;
  const Index bands = cut.height / shallow::kPart, parts = cut.width / shallow::kPart;

  const double panel =
      slices * (fit.panelSlice + parts * (fit.panelPart + copied(p.y) * fit.copyY));
  const double band = fit.band + slices * (fit.bandSlice + copied(p.x) * fit.copyX) +
                      parts * (exit.storing + slices * fit.squareSlice);
  // A team goes faster once the others have run out of bands.
  const double rounds = fit.lastRound * ceilDiv(bands, shallow::kTeams) +
                        (1 - fit.lastRound) * bands / shallow::kTeams;
  // Blocks that start later split their panels while the others are writing.
  const double working = waves * rounds * band + (waves - 1) * (panel + fit.laterPanel);
  const double filled = std::min(1.0, 1.0 * cut.wholeTiles / device.smCount);
  const double moving = memoryMicroseconds(
      p, passesOverC(p, cut, exit, kShallowScatter * filled + kScatterPerWidth * cut.width / 128),
      kBlockscaleCache);
  const double usual = fit.launch + panel + together(working, moving, exit);
  // A rejected square is stored only when it is computed again.
  const bool tall = cut.height >= shallow::kTall;
  const shallow::Redo piece = shallow::kRedos[tall];
  const RedoFit& redo = kShallowRedos[tall];
  const double redone = waves * ceilDiv(ceilDiv(bands, piece.bands) * parts, shallow::kTeams);
  const double redoing = redone * (redo.fixed + ceilDiv(p.k, piece.depth) * redo.step);
  return {usual, fit.launch + panel + working + overlapped(redoing, redo.memory * moving)};
}

}  // namespace

Prediction predictBlockscale(const Oriented& p, const Cut& cut, const Device& device,
                             const Tiling& tile) {
  return tile.model == Model::BlockscaleShallow ? predictShallow(p, cut, device)
                                                : predictRing(p, cut, device, tile);
}

}  // namespace sgemm::cost
