#include "counters.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "access.h"
#include "block.h"

namespace emulator {

std::map<int, int> machineWidths;

namespace {

constexpr int kSectorBytes = 32, kBanks = 32, kBankBytes = 4;

// The different values of address / unit among some lanes.
struct Distinct {
  U64 values[kLanes];
  int count = 0;

  Distinct(const U64* addresses, Mask lanes, int unit) {
    const int shift = __builtin_ctz(unit);
    for (const int lane : LanesOf{lanes}) values[count++] = addresses[lane] >> shift;
    if (!std::is_sorted(values, values + count)) std::sort(values, values + count);
    count = std::unique(values, values + count) - values;
  }
};

bool pairedWith(const U64* addresses, Mask lanes, int distance) {
  for (const int lane : LanesOf{lanes}) {
    const int other = lane ^ distance;
    if ((lanes & bit(other)) && addresses[lane] != addresses[other]) return false;
  }
  return true;
}

// Accesses of 4, 8 and 16 bytes are served by whole, half and quarter warps, and each part takes as
// many wavefronts as its busiest bank has different words. A load takes half as many parts when
// its lanes pair up on the same addresses.
std::pair<int, int> wavefronts(const U64* addresses, Mask lanes, int bytes, bool writes) {
  int parts = std::max(bytes / kBankBytes, 1);
  if (parts > 1 && !writes &&
      (pairedWith(addresses, lanes, 1) || pairedWith(addresses, lanes, 2))) {
    parts /= 2;
  }
  const int unit = std::max(bytes, kBankBytes), places = kBanks * kBankBytes / unit;
  int cost = 0, ideal = 0;
  for (int part = 0, size = kLanes / parts; part < parts; ++part) {
    const Distinct units(addresses, lanes & Mask(lowBits(size) << part * size), unit);
    int inBank[kBanks] = {}, busiest = 0;
    for (int i = 0; i < units.count; ++i) {
      busiest = std::max(busiest, ++inBank[units.values[i] & (places - 1)]);
    }
    cost += busiest, ideal += busiest > 0;
  }
  return {cost, ideal};
}

void traceFootprint(Block& block, const U64* addresses, Mask lanes, int bytes, bool writes) {
  const Region* matrix = writes ? block.launch.session.c : block.launch.session.a;
  Footprint& footprint = block.trace.footprint;
  for (const int lane : LanesOf{lanes}) {
    if (regionAt(addresses[lane]) != matrix) continue;
    const auto [row, col] = matrix->locate(addresses[lane] + bytes - 1 - matrix->address);
    S64& reached = writes ? footprint.cols : footprint.depth;
    reached = std::max(reached, col + 1);
    if (writes) footprint.rows = std::max(footprint.rows, row + 1);
  }
}

}  // namespace

Site& Trace::site(const Instruction& instruction, const char* kind) {
  return sites.try_emplace({instruction.id, kind}, Site{&instruction, kind}).first->second;
}

void Trace::add(const Trace& other) {
  for (const auto& [key, theirs] : other.sites) {
    Site& mine = site(*theirs.instruction, theirs.kind);
    mine.requests += theirs.requests, mine.cost += theirs.cost, mine.ideal += theirs.ideal;
    mine.bytes += theirs.bytes, mine.distinctBytes += theirs.distinctBytes;
    mine.multiplyAdds += theirs.multiplyAdds;
    if (theirs.worstCost - theirs.worstIdeal <= mine.worstCost - mine.worstIdeal) continue;
    mine.worstCost = theirs.worstCost, mine.worstIdeal = theirs.worstIdeal,
    mine.width = theirs.width;
    mine.region = theirs.region, mine.offsets = theirs.offsets;
  }
  if (other.footprint.rows || other.footprint.depth) footprint = other.footprint;
}

void traceRequest(Warp& warp, const Instruction& instruction, Space space, const U64* given,
                  Mask lanes, int bytes, bool writes) {
  U64 addresses[kLanes];
  Space found = space;
  for (const int lane : LanesOf{lanes}) found = resolve(space, addresses[lane] = given[lane]);
  const bool isShared = found == Space::Shared;
  if (!lanes || (!isShared && found != Space::Global)) return;
  Block& block = warp.block;
  if (!isShared && block.index == 0) traceFootprint(block, addresses, lanes, bytes, writes);

  const int distinctBytes = Distinct(addresses, lanes, bytes).count * bytes;
  const auto [cost, ideal] = isShared
                                 ? wavefronts(addresses, lanes, bytes, writes)
                                 : std::pair(Distinct(addresses, lanes, kSectorBytes).count,
                                             (distinctBytes + kSectorBytes - 1) / kSectorBytes);
  const char* kinds[] = {"global-load", "global-store", "shared-load", "shared-store"};
  // ncu does not count what cp.async writes among the stores.
  const bool copies = isShared && instruction.opcode.rfind("cp.async", 0) == 0;
  Site& site = block.trace.site(instruction, copies ? "shared-copy" : kinds[2 * isShared + writes]);
  site.requests += 1, site.cost += cost, site.ideal += ideal;
  site.bytes += laneCount(lanes) * bytes, site.distinctBytes += distinctBytes;
  if (cost - ideal <= site.worstCost - site.worstIdeal) return;

  const U64 first = addresses[firstLane(lanes)];
  const Region* region = isShared ? &block.shared[first >> kSharedSlotBits] : regionAt(first);
  const U64 start = region->address / (kBanks * kBankBytes) * (kBanks * kBankBytes);
  site.worstCost = cost, site.worstIdeal = ideal, site.width = bytes, site.region = region->name;
  site.offsets.assign(kLanes, -1);
  for (const int lane : LanesOf{lanes}) site.offsets[lane] = addresses[lane] - start;
}

void traceAsAssembled(Warp& warp, const Instruction& instruction, const U64* addresses, Mask lanes,
                      int bytes, bool writes) {
  const auto assembled = machineWidths.find(instruction.ptxLine);
  if (assembled == machineWidths.end() && !machineWidths.empty()) return;
  const int width = machineWidths.empty() ? bytes : assembled->second;
  U64 widened[kLanes];
  for (const int lane : LanesOf{lanes}) widened[lane] = addresses[lane] & -U64(width);
  if (width > bytes) {
    // Where ptxas has unrolled a loop, one access serves several turns of it.
    U64& last = warp.block.trace.lastAddress[U64{instruction.id} * 32 + warp.index];
    const U64 now = addresses[firstLane(lanes)], before = std::exchange(last, now);
    if (now > before && before >= widened[firstLane(lanes)]) return;
  }
  traceRequest(warp, instruction, instruction.space, widened, lanes, width, writes);
}

void traceCopy(Warp& warp, const Instruction& instruction, const U64* to, const U64* from,
               Mask lanes, Mask reading, int bytes) {
  traceRequest(warp, instruction, Space::Global, from, reading, bytes, false);
  traceRequest(warp, instruction, Space::Shared, to, lanes, bytes, true);
}

void traceAtomic(Warp& warp, const Instruction& instruction, const U64* addresses, Mask lanes) {
  warp.block.trace.site(instruction, "atomic").requests += 1;
  if (warp.block.index == 0) traceFootprint(warp.block, addresses, lanes, 4, true);
}

void traceBarrier(Block& block, const Instruction& instruction) {
  block.trace.site(instruction, "barrier").requests += 1;
  Footprint& footprint = block.trace.footprint;
  // The last tile may be cut short.
  if (block.index == 0 && footprint.depth < block.launch.session.a->cols) {
    footprint.step = std::gcd(footprint.step, footprint.depth);
  }
}

}  // namespace emulator
