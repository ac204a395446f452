#include "memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace emulator {
namespace {

constexpr U64 kFirstSlot = U64{1} << 44;
constexpr int kSlotBits = 34, kSlots = 4096;

std::unique_ptr<Region> slots[kSlots];
std::vector<std::unique_ptr<Region>> hostRegions;

}  // namespace

Pages::Pages(S64 bytes) : bytes_(bytes + 1) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  start_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (start_ == MAP_FAILED) throw std::bad_alloc();
}

Pages::~Pages() { munmap(start_, bytes_); }

Region::Region(std::string name, Space space, S64 bytes, char* data)
    : name(std::move(name)), space(space), data(data), bytes(bytes) {
  if (!data) this->data = owned.emplace_back(new Pages(bytes))->as<char>();
}

void Region::track(int grain) {
  shift = grain / 2;
  const S64 cells = (bytes >> shift) + 1;
  origins = owned.emplace_back(new Pages(cells * sizeof(Origin)))->as<Origin>();
  if (space == Space::Local) return;
  histories = owned.emplace_back(new Pages(cells * sizeof(History)))->as<History>();
}

void Region::define(S64 offset, S64 count) {
  if (!origins) return;
  const S64 begin = std::clamp<S64>(offset, 0, bytes),
            end = std::clamp(offset + count, begin, bytes);
  std::fill(origins + (begin >> shift), origins + (alignUp(end, 1 << shift) >> shift), kDefined);
}

std::pair<S64, S64> Region::locate(S64 offset) const {
  const auto floorDivide = [](S64 x, S64 y) { return x >= 0 ? x / y : -((y - 1 - x) / y); };
  const S64 index = floorDivide(offset, elementBytes);
  const S64 major = floorDivide(index, stride), minor = index - major * stride;
  return isColumnMajor ? std::pair(minor, major) : std::pair(major, minor);
}

std::string Region::describe(S64 offset) const {
  if (!rows) return "byte " + std::to_string(offset) + " of " + name;
  const auto [row, col] = locate(offset);
  return name + "[" + std::to_string(row) + "][" + std::to_string(col) + "]";
}

Region* mapRegion(std::unique_ptr<Region> region, bool onHost, int misalignment) {
  if (onHost) {
    region->address = reinterpret_cast<U64>(region->data);
    return hostRegions.emplace_back(std::move(region)).get();
  }
  const auto slot = std::find(std::begin(slots), std::end(slots), nullptr);
  if (slot == std::end(slots)) return nullptr;
  region->address = kFirstSlot + (U64(2 * (slot - slots) + 1) << (kSlotBits - 1)) + misalignment;
  return (*slot = std::move(region)).get();
}

void unmapRegion(Region* region) {
  const auto held = [&](const auto& each) { return each.get() == region; };
  const auto onHost = std::find_if(hostRegions.begin(), hostRegions.end(), held);
  if (onHost != hostRegions.end()) {
    hostRegions.erase(onHost);
  } else {
    std::find_if(std::begin(slots), std::end(slots), held)->reset();
  }
}

Region* regionAt(U64 address) {
  const U64 slot = (address - kFirstSlot) >> kSlotBits;
  if (slot < kSlots) return slots[slot].get();
  for (const auto& region : hostRegions) {
    if (address - region->address < U64(region->bytes)) return region.get();
  }
  return nullptr;
}

}  // namespace emulator
