// Every access to memory goes through here, to be checked for bounds, alignment, initialisation and
// races. What every access does is inline, since it is most of the emulator's time.
#pragma once

#include <algorithm>
#include <atomic>

#include "block.h"

namespace emulator {

// One thread's access, or one part of the whole warp's.
class Access {
 public:
  // `lane` may be kWholeWarp or kCopyEngine. A misaligned or wild address stops the launch.
  Access(Warp& warp, const Instruction& instruction, int lane, Space space, U64 address, int bytes,
         bool writes);
  ~Access() {
    if (lock_) lock_->clear(std::memory_order_release);
  }
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;

  // Sets `bits` to up to 8 bytes from `at` bytes into it, and returns what is known of them.
  Origin read(U64& bits, int at, int bytes);
  void write(U64 bits, int at, int bytes, Origin origin, bool inFlight = false);

  Region& region() const { return *region_; }
  S64 offset() const { return offset_; }
  bool inside() const { return inside_; }

 private:
  void lock(U64 address);
  bool ordered(const Stamp& earlier, bool wasWrite) const;
  void stamp(Stamp& stamp, U32 time) const;

  // Only a kernel with a mistake gets to these.
  std::string does(bool writes, int at = 0) const;
  [[noreturn]] void wild(U64 address, bool writes) const;
  [[noreturn]] void misaligned(U64 address, int bytes, bool writes) const;
  [[gnu::cold]] void outside(int bytes, bool writes);
  bool inGuard(S64 offset, int bytes) const;
  [[gnu::cold]] U64 readOutside(S64 offset, int bytes) const;
  [[gnu::cold]] U64 poisoned(U64 bits, S64 cell, int at, int bytes) const;
  [[gnu::cold]] void writeForbidden(U64 bits, int at, int bytes) const;
  [[gnu::cold]] void race(const Stamp& earlier, bool wasWrite, bool writes, int at) const;

  Warp& warp_;
  const Instruction& instruction_;
  const int lane_;
  Region* region_ = nullptr;
  S64 offset_ = 0;
  bool inside_ = true;
  std::atomic_flag* lock_ = nullptr;
};

[[noreturn]] void undefinedAddress(Warp& warp, const Instruction& instruction, int base);

// The address in input `number` of an instruction, which is the `which`th of its addresses.
inline U64 addressIn(Warp& warp, const Instruction& instruction, int lane, int number = 0,
                     int which = 0) {
  const int base = instruction.in[number];
  if (warp.taint(base).undefined & bit(lane)) undefinedAddress(warp, instruction, base);
  return warp[base][lane] + instruction.offsets[which];
}

// Turns a generic address into one of a space.
inline Space resolve(Space space, U64& address) {
  if (space == Space::Generic) {
    const U64 window = address >> 32 << 32;
    space = window == kSharedWindow  ? Space::Shared
            : window == kLocalWindow ? Space::Local
                                     : Space::Global;
  }
  if (space == Space::Shared || space == Space::Local) address = U32(address);
  return space;
}

[[gnu::always_inline]] inline Access::Access(Warp& warp, const Instruction& instruction, int lane,
                                             Space space, U64 address, int bytes, bool writes)
    : warp_(warp), instruction_(instruction), lane_(lane) {
  Block& block = warp.block;
  space = resolve(space, address);
  if (space == Space::Shared) {
    const U64 slot = address >> kSharedSlotBits;
    if (slot < block.shared.size()) region_ = &block.shared[slot];
  } else {
    region_ = space == Space::Local ? &block.frames : regionAt(address);
  }
  if (!region_) wild(address, writes);
  if (space == Space::Local) {
    const S64 frame = block.launch.program.frameBytes;
    offset_ = address - kWindowMiddle;
    inside_ = offset_ >= 0 && offset_ + bytes <= frame;
    if (inside_) offset_ += (warp.index * kLanes + lane % kLanes) * alignUp(frame, 16);
  } else {
    offset_ = address - region_->address;
    inside_ = region_->holds(offset_, bytes);
  }
  if (address & (bytes - 1)) misaligned(address, bytes, writes);
  if (!inside_) outside(bytes, writes);
  if (space == Space::Global && region_->origins) lock(address);
}

[[gnu::always_inline]] inline bool Access::ordered(const Stamp& earlier, bool wasWrite) const {
  if (earlier.block == warp_.block.serial) return warp_.comesAfter(earlier, lane_, wasWrite);
  // Shared memory keeps the stamps of the blocks that had it before.
  return !lock_ || !earlier.block || warp_.comesAfterOtherBlock(earlier);
}

inline void Access::stamp(Stamp& stamp, U32 time) const {
  stamp = {warp_.block.serial,  time,
           instruction_.id,     std::uint8_t(warp_.index),
           std::uint8_t(lane_), instruction_.strong};
}

[[gnu::always_inline]] inline Origin Access::read(U64& bits, int at, int bytes) {
  const Region& region = *region_;
  const S64 offset = offset_ + at;
  bits = inside_ ? loadBits(region.data + offset, bytes) : readOutside(offset, bytes);
  if (!inside_ || !region.origins) return kDefined;

  Origin known = kDefined;
  const S64 lastCell = (offset + bytes - 1) >> region.shift;
  for (S64 cell = offset >> region.shift; cell <= lastCell; ++cell) {
    if (region.origins[cell] == kNeverWritten && !region.startsDefined) {
      bits = poisoned(bits, cell, at, bytes), known = instruction_.id;
    }
    known = std::max(known, region.origins[cell]);
    if (!region.histories) continue;
    History& history = region.histories[cell];
    if (!ordered(history.write, true)) race(history.write, true, false, at);
    const Stamp& last = history.read;
    if (!ordered(last, false)) {
      const bool sameWarp = last.block == warp_.block.serial && last.warp == warp_.index;
      if (!sameWarp || ordered(history.otherRead, false)) history.otherRead = last;
    }
    stamp(history.read, warp_.block.now);
  }
  return known;
}

[[gnu::always_inline]] inline void Access::write(U64 bits, int at, int bytes, Origin origin,
                                                 bool inFlight) {
  const Region& region = *region_;
  if (!inside_ || !region.origins) return writeForbidden(bits, at, bytes);
  const S64 offset = offset_ + at;
  // Two threads that store the same value leave it there in either order.
  const bool changes = loadBits(region.data + offset, bytes) != (bits & lowBits(8 * bytes));
  storeBits(region.data + offset, bits, bytes);
  const S64 lastCell = (offset + bytes - 1) >> region.shift;
  for (S64 cell = offset >> region.shift; cell <= lastCell; ++cell) {
    region.origins[cell] = origin;
    if (!region.histories) continue;
    History& history = region.histories[cell];
    if (!ordered(history.read, false)) race(history.read, false, true, at);
    if (!ordered(history.otherRead, false)) race(history.otherRead, false, true, at);
    if (changes && !ordered(history.write, true)) race(history.write, true, true, at);
    stamp(history.write, inFlight ? kInFlight : warp_.block.now);
  }
}

// Atomic and volatile accesses carry order from a thread that has fenced to one that reads its
// write.
void acquire(Warp& warp, const Access& access);
void release(Warp& warp, const Access& access);

}  // namespace emulator
