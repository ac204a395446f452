// A warp: its registers, and the groups into which branches have parted its lanes.
#pragma once

#include <deque>
#include <unordered_map>

#include "findings.h"
#include "memory.h"

namespace emulator {

class Block;

struct alignas(64) Register {
  U64 lane[kLanes];
  U64& operator[](int i) { return lane[i]; }
  U64 operator[](int i) const { return lane[i]; }
};

// The lanes in which a register's value comes, however indirectly, from something never written.
struct Taint {
  Mask undefined, neverWritten;
  Origin origin;
};

// An asynchronous copy's destination, until its thread waits for it.
struct Copy {
  Region* region;
  S64 offset;
  int bytes;
  U32 group;
};

class Warp {
 public:
  Warp(Block& block, int index);
  void start();

  // Runs until every lane has exited or must wait. False if none could run.
  bool run();

  Register& operator[](int number) { return registers_[number]; }
  Taint& taint(int number) { return taints_[number]; }
  Mask truth(int predicate, bool negated = false) const;

  // Sets a result in some lanes, of which `undefined` hold nothing of meaning.
  void mark(int number, Mask lanes, Mask undefined = 0, Origin origin = kNeverWritten) {
    Taint& taint = taints_[number];
    taint.undefined = (taint.undefined & ~lanes) | (undefined & lanes);
    taint.neverWritten &= ~lanes;
    if (undefined & lanes) taint.origin = origin;
  }
  Origin originOf(int number, int lane) const {
    return taints_[number].undefined & bit(lane) ? taints_[number].origin : kDefined;
  }

  // What another warp knows once it has synchronised with this one, now.
  Clock publish();
  // Orders the accesses of some of its own lanes.
  void synchronise(Mask lanes);
  // For an access by its own block.
  bool comesAfter(const Stamp& earlier, int lane, bool wasWrite) const {
    if (earlier.time < clock.own[earlier.warp]) return true;
    if (earlier.warp != index || earlier.time == kInFlight || earlier.lane == kCopyEngine)
      return false;
    // A load by the whole warp is over before any of its lanes goes on.
    if (earlier.lane == lane || (earlier.lane == kWholeWarp && !wasWrite)) return true;
    return lane < kLanes && earlier.lane < kLanes && earlier.time < laneTimes_[lane][earlier.lane];
  }
  bool comesAfterOtherBlock(const Stamp& earlier) const;

  // Tells of a look at something that another thread may change. Seeing the same again is a spin,
  // and lets the others run.
  void polled(const Instruction& instruction, U64 seen);

  // Calls `wake(instruction, lanes)` for the lanes waiting at a block's barrier, and frees them.
  void release(int barrier, void (*wake)(Warp&, const Instruction&, Mask));
  // Where its lanes wait, for a block that can go no further.
  void addWaits(std::vector<const Instruction*>& waits) const;

  // "thread (3, 1) of block 7"
  std::string who(int lane) const;
  Finding finding(Gravity gravity, const char* cause, std::string evidence,
                  const Instruction& at) const;

  Block& block;
  const int index;
  Mask alive = 0;
  Clock clock;
  bool fenced = false;
  std::deque<Copy> copies[kLanes];
  U32 committed[kLanes];

 private:
  struct Group {
    enum State { Ready, Spinning, ForLanes, AtBarrier } state;
    int pc;
    Mask lanes;
    int barrier = 0;
  };

  void park(Group group);
  void follow(int pc, Mask active);
  void execute(const Instruction& instruction, Mask lanes);
  Origin poison(const Instruction& instruction, int number, Mask lanes);
  Mask awaited(const Instruction& instruction, Mask lanes);
  bool matchSyncs();

  const Instruction* code_;
  std::unique_ptr<Register[]> registers_;
  std::vector<Taint> taints_;
  std::vector<Group> groups_;
  U32 laneTimes_[kLanes][kLanes];  // as a Clock, for a __syncwarp of only some lanes
  std::unordered_map<U32, U64> polls_;
  bool spinning_ = false;
};

}  // namespace emulator
