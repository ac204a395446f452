#include "access.h"

#include <cctype>
#include <cstdio>
#include <thread>

namespace emulator {
namespace {

// Blocks on different cores share global memory, and each of its lines has a lock.
constexpr int kLineBits = 7, kLocks = 4093;
struct alignas(64) {
  std::atomic_flag held = ATOMIC_FLAG_INIT;
} lineLocks[kLocks];

std::string sentence(std::string words) {
  words[0] = std::toupper(words[0]);
  return words;
}

std::string hex(U64 value) {
  char digits[24];
  std::snprintf(digits, sizeof digits, "0x%lx", value);
  return digits;
}

}  // namespace

void undefinedAddress(Warp& warp, const Instruction& instruction, int base) {
  Finding finding = undefinedValue(warp.taint(base).origin, "is used as an address on {other}");
  finding.gravity = Gravity::Fault, finding.other = &instruction;
  stop(finding);
}

void Access::wild(U64 address, bool writes) const {
  stop(warp_.finding(Gravity::Fault, "fault",
                     sentence(warp_.who(lane_)) + (writes ? " writes" : " reads") + " address " +
                         hex(address) + " on {at}, far from every matrix and allocation.",
                     instruction_));
}

void Access::misaligned(U64 address, int bytes, bool writes) const {
  stop(warp_.finding(Gravity::Fault, "misaligned",
                     does(writes) + ", " + std::to_string(bytes) + " bytes at once, but that is " +
                         std::to_string(address % bytes) + " bytes past a " +
                         std::to_string(bytes) + "-byte boundary.",
                     instruction_));
}

void Access::lock(U64 address) {
  lock_ = &lineLocks[(address >> kLineBits) % kLocks].held;
  while (lock_->test_and_set(std::memory_order_acquire)) std::this_thread::yield();
}

std::string Access::does(bool writes, int at) const {
  const std::string what =
      region_->space == Space::Local ? region_->name : region_->describe(offset_ + at);
  return sentence(warp_.who(lane_)) + (writes ? " writes " : " reads ") + what + " on {at}";
}

void Access::outside(int bytes, bool writes) {
  if (!worthReporting(Gravity::Fault, warp_.block.serial)) return;
  const Region& region = *region_;
  int at = 0;
  const int step = region.elementBytes;
  while (region.rows && at + step < bytes && region.holds(offset_ + at, step)) at += step;
  const std::string size = region.space == Space::Local ? ", past the end of its own."
                           : region.rows
                               ? ", but " + region.name + " is " + std::to_string(region.rows) +
                                     "×" + std::to_string(region.cols) + "."
                               : ", which has " + std::to_string(region.bytes) + " bytes.";
  const char* cause = region.space != Space::Global ? "array-overrun"
                      : writes                      ? "write-out-of-bounds"
                                                    : "read-out-of-bounds";
  report(warp_.finding(Gravity::Fault, cause, does(writes, at) + size, instruction_));
}

void Access::race(const Stamp& earlier, bool wasWrite, bool writes, int at) const {
  const Block& block = warp_.block;
  const bool inWarp = earlier.block == block.serial && earlier.warp == warp_.index;
  const Gravity gravity = inWarp ? Gravity::RaceInWarp : Gravity::Race;
  if ((earlier.strong && instruction_.strong) || !worthReporting(gravity, block.serial)) return;
  const Launch& launch = block.launch;
  const bool sameLaunch = earlier.block >= launch.firstSerial;
  const std::string other =
      sameLaunch ? launch.describe(earlier.block - launch.firstSerial, earlier.warp, earlier.lane)
                 : "a kernel on another stream";
  const bool copying = earlier.time == kInFlight || earlier.lane == kCopyEngine;
  const char* cause = earlier.block != block.serial ? "race-between-blocks"
                      : copying                     ? "copy-not-awaited"
                                                    : "race";
  const char* gap = earlier.block != block.serial ? "nothing orders the two"
                    : copying                     ? "nothing has waited for that copy"
                    : inWarp                      ? "no __syncwarp() or barrier lies between"
                                                  : "no barrier lies between";
  const char* verb = copying ? " copies to it" : wasWrite ? " writes it" : " reads it";
  Finding finding = warp_.finding(
      gravity, cause, does(writes, at) + ", " + other + verb + " on {other}, and " + gap + ".",
      instruction_);
  finding.other = &instructionWith(earlier.instruction);
  report(finding);
}

bool Access::inGuard(S64 offset, int bytes) const {
  const Region& region = *region_;
  return region.rows && offset >= -region.before && offset + bytes <= region.bytes + region.after;
}

U64 Access::readOutside(S64 offset, int bytes) const {
  U64 bits = 0;
  std::memcpy(&bits, inGuard(offset, bytes) ? region_->data + offset : (const char*)&kPoison,
              bytes);
  return bits;
}

U64 Access::poisoned(U64 bits, S64 cell, int at, int bytes) const {
  const Region& region = *region_;
  const S64 from = std::max<S64>((cell << region.shift) - (offset_ + at), 0);
  std::memcpy(reinterpret_cast<char*>(&bits) + from, &kPoison, std::min(bytes, 1 << region.shift));
  if (!unwrittenIsNoted(instruction_)) {
    const bool isVariable = region.space == Space::Local;
    noteUnwritten(instruction_, isVariable ? "" : does(false, at) + ", which nothing has written");
  }
  return bits;
}

void Access::writeForbidden(U64 bits, int at, int bytes) const {
  if (inside_) {
    report(warp_.finding(Gravity::Fault, "alters-inputs", does(true, at) + ".", instruction_));
  }
  if (inGuard(offset_ + at, bytes)) std::memcpy(region_->data + offset_ + at, &bits, bytes);
}

void acquire(Warp& warp, const Access& access) {
  const U64 address = access.region().address + access.offset();
  Launch& launch = warp.block.launch;
  const auto learn = [&](const std::map<U64, Clock>& released) {
    const auto found = released.find(address);
    if (found == released.end()) return;
    warp.clock.join(found->second);
    const auto& blocks = found->second.otherBlocks;
    if (blocks && blocks->count(warp.block.serial))
      warp.clock.join({blocks->at(warp.block.serial), {}});
  };
  if (access.region().space == Space::Shared) return learn(warp.block.released);
  if (!launch.anyReleased) return;
  const std::lock_guard lock(launch.mutex);
  learn(launch.released);
}

void release(Warp& warp, const Access& access) {
  const U64 address = access.region().address + access.offset();
  Block& block = warp.block;
  if (access.region().space == Space::Shared) return block.released[address].join(warp.publish());
  const std::lock_guard lock(block.launch.mutex);
  block.launch.released[address].join(warp.publish().exported(block.serial));
  block.launch.anyReleased = true;
}

}  // namespace emulator
