// cp.async and mbarrier. A copy lands at once, but counts as still being written until its thread
// waits for it, so a read that comes too early is a race and never a lucky success.
#include <algorithm>

#include "../machine/access.h"
#include "../machine/block.h"
#include "bind.h"

namespace emulator {
namespace {

constexpr int kWordBytes = 4, kBulkBytes = 16;

// Copies `present` bytes, and fills the rest with zeros.
Copy copy(Warp& warp, const Instruction& i, int lane, U64 to, U64 from, int bytes, int present) {
  U64 words[kBulkBytes / kWordBytes] = {};
  Origin origins[kBulkBytes / kWordBytes] = {kDefined, kDefined, kDefined, kDefined};
  for (int at = 0; at < present; at += kWordBytes) {
    // All of it must be aligned, but only what is read must exist.
    const int checked = present == bytes || from % bytes ? bytes : kWordBytes;
    Access source(warp, i, lane, Space::Global, from + at / checked * checked, checked, false);
    origins[at / kWordBytes] =
        source.read(words[at / kWordBytes], at % checked, std::min(present - at, kWordBytes));
  }
  Access target(warp, i, lane, Space::Shared, to, bytes, true);
  for (int at = 0; at < bytes; at += kWordBytes) {
    target.write(words[at / kWordBytes], at, kWordBytes, origins[at / kWordBytes], lane < kLanes);
  }
  return {&target.region(), target.offset(), target.inside() ? bytes : 0, 0};
}

// cp.async [to], [from], bytes, bytes to read
void startCopies(Warp& warp, const Instruction& i, Mask lanes) {
  const int bytes = warp[i.in[2]][firstLane(lanes)];
  U64 to[kLanes], from[kLanes];
  Mask reading = 0;
  for (const int lane : LanesOf{lanes}) {
    to[lane] = addressIn(warp, i, lane), from[lane] = addressIn(warp, i, lane, 1, 1);
    const U32 last = warp[i.in[i.mode ? 3 : 2]][lane];
    const int present = i.takesPredicate ? (last & 1 ? 0 : bytes) : std::min<U32>(last, bytes);
    warp.copies[lane].push_back(copy(warp, i, lane, to[lane], from[lane], bytes, present));
    warp.copies[lane].back().group = warp.committed[lane];
    reading |= present ? bit(lane) : 0;
  }
  if (warp.block.launch.session.tracedBlocks) traceCopy(warp, i, to, from, lanes, reading, bytes);
}

// Ends a lane's copies of the groups before `group`, as writes by `writer` now.
void land(Warp& warp, int lane, S64 group, int writer) {
  std::deque<Copy>& copies = warp.copies[lane];
  for (; !copies.empty() && copies.front().group < group; copies.pop_front()) {
    const auto [region, offset, bytes, ignored] = copies.front();
    for (S64 cell = offset >> region->shift; cell < (offset + bytes) >> region->shift; ++cell) {
      Stamp& write = region->histories[cell].write;
      if (write.time != kInFlight || write.warp != warp.index || write.lane != lane) continue;
      write.time = warp.block.now, write.lane = writer;
    }
  }
}

constexpr S64 kEveryGroup = S64{1} << 32;

void commit(Warp& warp, const Instruction&, Mask lanes) {
  for (const int lane : LanesOf{lanes}) ++warp.committed[lane];
}

void waitForGroups(Warp& warp, const Instruction& i, Mask lanes) {
  for (const int lane : LanesOf{lanes}) {
    const S64 before = i.in.empty() ? kEveryGroup : S64{warp.committed[lane]} - warp[i.in[0]][lane];
    land(warp, lane, before, lane);
  }
}

Mbarrier& mbarrierAt(Warp& warp, const Instruction& i, int lane, int operand = 0, int which = 0) {
  return warp.block.mbarriers[U32(addressIn(warp, i, lane, operand, which))];
}

void advance(Warp& warp, Mbarrier& barrier) {
  barrier.gathering.join(warp.publish());
  if (barrier.pending != 0 || barrier.pendingBytes != 0) return;
  barrier.completed = barrier.gathering, barrier.pending = barrier.expected, ++barrier.phase;
}

// cp.async.bulk [to], [from], bytes, [mbarrier]
void copyInBulk(Warp& warp, const Instruction& i, Mask lanes) {
  for (const int lane : LanesOf{lanes}) {
    const U64 to = addressIn(warp, i, lane), from = addressIn(warp, i, lane, 1, 1);
    const U32 bytes = warp[i.in[2]][lane];
    for (U32 at = 0; at < bytes; at += kBulkBytes) {
      copy(warp, i, kCopyEngine, to + at, from + at, kBulkBytes, kBulkBytes);
    }
    Mbarrier& barrier = mbarrierAt(warp, i, lane, 3, 2);
    barrier.pendingBytes -= bytes;
    advance(warp, barrier);
  }
}

void arriveWithCopies(Warp& warp, const Instruction& i, Mask lanes) {
  for (const int lane : LanesOf{lanes}) {
    land(warp, lane, kEveryGroup, kCopyEngine);
    Mbarrier& barrier = mbarrierAt(warp, i, lane);
    barrier.pending -= i.mode;
    advance(warp, barrier);
  }
}

enum Action { kInit, kInvalidate, kArrive, kDrop, kExpect, kTest, kTry };

void useMbarrier(Warp& warp, const Instruction& i, Mask lanes) {
  for (const int lane : LanesOf{lanes}) {
    Mbarrier& barrier = mbarrierAt(warp, i, lane);
    const U32 operand = i.in.size() > 1 ? warp[i.in[1]][lane] : 1;
    U64 result = barrier.phase;
    if (i.mode == kInit) {
      barrier = {int(operand), int(operand), 0, 0, {}, {}};
    } else if (i.mode >= kTest) {
      result = (barrier.phase ^ operand) & 1;
      if (result) warp.clock.join(barrier.completed);
      warp.polled(i, U64{barrier.phase} << 32 | U32(addressIn(warp, i, lane)));
    } else if (i.mode != kInvalidate) {
      const int arrivals = i.mode == kExpect ? 0 : i.variant ? 1 : operand;
      if (i.mode == kExpect || i.variant) barrier.pendingBytes += operand;
      if (i.mode == kDrop) barrier.expected -= arrivals;
      barrier.pending -= arrivals;
      advance(warp, barrier);
    }
    for (const int out : i.out) warp[out][lane] = result;
  }
}

}  // namespace

Instruction::Run bindAsync(Instruction& i, Opcode& opcode) {
  if (opcode.name == "mbarrier") {
    i.mode = opcode.takeOneOf(
        {"init", "inval", "arrive", "arrive_drop", "expect_tx", "test_wait", "try_wait"});
    i.variant = opcode.take("expect_tx");
    opcode.ignore({"parity", "noComplete", "b64"});
    opcode.takeOrdering(i), opcode.takeSpace();
    return i.mode < 0 ? nullptr : useMbarrier;
  }
  if (opcode.name != "cp" || !opcode.take("async")) return nullptr;
  if (opcode.take("commit_group")) return commit;
  if (opcode.take("wait_group") || opcode.take("wait_all")) return waitForGroups;
  const bool toShared = opcode.takeSpace() == Space::Shared;
  if (opcode.take("mbarrier") && opcode.take("arrive") && opcode.take("b64")) {
    return i.mode = opcode.take("noinc"), arriveWithCopies;
  }
  if (!toShared || !opcode.take("global")) return nullptr;
  if (opcode.take("bulk"))
    return opcode.take("mbarrier::complete_tx::bytes") ? copyInBulk : nullptr;
  i.mode = i.in.size() - opcode.take("L2::cache_hint") > 3;
  i.variant = opcode.take("cg");
  opcode.ignoreCacheHints();
  return startCopies;
}

}  // namespace emulator
