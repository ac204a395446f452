#include "warp.h"

#include <algorithm>

#include "block.h"

namespace emulator {

Warp::Warp(Block& block, int index)
    : block(block),
      index(index),
      code_(block.launch.program.code.data()),
      registers_(new Register[block.launch.program.registers]),
      taints_(block.launch.program.registers) {
  const Launch& launch = block.launch;
  for (const auto& [value, number] : launch.program.literals) {
    std::fill_n(registers_[number].lane, kLanes, value);
  }
  Warp& r = *this;
  for (int lane = 0; lane < kLanes; ++lane) {
    const auto thread = coordinates(index * kLanes + lane, launch.threads);
    for (int axis = 0; axis < 3; ++axis) {
      r[kTid + axis][lane] = thread[axis];
      r[kNtid + axis][lane] = launch.threads[axis], r[kNctaid + axis][lane] = launch.blocks[axis];
    }
    const Mask below = bit(lane) - 1, upTo = below | bit(lane);
    r[kLaneid][lane] = lane, r[kWarpid][lane] = index, r[kLanesEq][lane] = bit(lane);
    r[kLanesLt][lane] = below, r[kLanesLe][lane] = upTo;
    r[kLanesGt][lane] = ~upTo, r[kLanesGe][lane] = ~below;
    r[kSmCount][lane] = launch.smCount, r[kDynamicBytes][lane] = launch.dynamicBytes;
    r[kGridSyncHigh][lane] = launch.gridSync >> 32, r[kGridSyncLow][lane] = U32(launch.gridSync);
  }
}

void Warp::start() {
  const Launch& launch = block.launch;
  std::fill(taints_.begin() + kSpecials, taints_.end(), Taint{kAllLanes, kAllLanes, kNeverWritten});
  for (const auto& [value, number] : launch.program.literals) taints_[number] = {};
  const auto place = coordinates(block.index, launch.blocks);
  for (int axis = 0; axis < 3; ++axis)
    std::fill_n((*this)[kCtaid + axis].lane, kLanes, place[axis]);
  std::fill_n((*this)[kSmid].lane, kLanes, block.index % launch.smCount);

  alive = lowBits(std::min<S64>(volume(launch.threads) - index * kLanes, kLanes));
  groups_ = {{Group::Ready, 0, alive}};
  clock = {}, fenced = false;
  for (auto& each : copies) each.clear();
  std::memset(committed, 0, sizeof committed);
  std::memset(laneTimes_, 0, sizeof laneTimes_);
  polls_.clear();
}

Mask Warp::truth(int predicate, bool negated) const {
  Mask lanes = 0;
  for (int lane = 0; lane < kLanes; ++lane) lanes |= Mask(registers_[predicate][lane] & 1) << lane;
  return negated ? ~lanes : lanes;
}

// A register that was never written gets its poison, and its origin, when it is first used.
Origin Warp::poison(const Instruction& instruction, int number, Mask lanes) {
  Taint& taint = taints_[number];
  for (const int lane : LanesOf{taint.neverWritten & lanes}) registers_[number][lane] = kPoison;
  taint.neverWritten &= ~lanes;
  if (taint.origin == kNeverWritten && !instruction.copies) taint.origin = instruction.id;
  return taint.origin;
}

inline void Warp::execute(const Instruction& instruction, Mask lanes) {
  Mask undefined = 0;
  Origin origin = kNeverWritten;
  for (const int number : instruction.in) {
    if (!(taints_[number].undefined & lanes)) continue;
    undefined |= taints_[number].undefined;
    origin = poison(instruction, number, lanes);
  }
  instruction.run(*this, instruction, lanes);
  if (instruction.ownsTaint) return;
  for (const int number : instruction.out) mark(number, lanes, undefined, origin);
}

void Warp::park(Group group) {
  if (!group.lanes) return;
  for (Group& other : groups_) {
    if (other.pc != group.pc || other.state == Group::AtBarrier) continue;
    if (group.state == Group::AtBarrier) break;
    other.lanes |= group.lanes, other.state = Group::Ready;
    return;
  }
  groups_.push_back(group);
}

Mask Warp::awaited(const Instruction& instruction, Mask lanes) {
  if (instruction.members < 0) return alive;
  Mask named = 0;
  for (const int lane : LanesOf{lanes}) named |= registers_[instruction.members][lane];
  return named & alive;
}

// Runs some lanes until they part, wait, exit or may meet others.
void Warp::follow(int pc, Mask active) {
  for (S64 steps = 0;; ++steps) {
    const Instruction& instruction = code_[pc];
    if (instruction.joins && steps > 0) {
      block.spend(steps, instruction);
      if (!groups_.empty()) return park({Group::Ready, pc, active});
      steps = 0;
    }
    Mask lanes = active;
    if (instruction.guard >= 0) {
      if (taints_[instruction.guard].undefined & active) {
        const Origin origin = poison(instruction, instruction.guard, active);
        if (worthReporting(Gravity::Undefined, 0)) {
          report(undefinedValue(origin, "decides a branch"));
        }
      }
      lanes &= truth(instruction.guard, instruction.guardNegated);
    }
    ++pc;
    if (!lanes) continue;
    if (instruction.flow == Instruction::Next) {
      execute(instruction, lanes);
      if (!spinning_) continue;
      spinning_ = false;
      block.spend(steps + 1, instruction);
      return park({Group::Spinning, pc, active});
    }

    park({Group::Ready, pc, active & ~lanes});
    active = lanes;
    if (instruction.flow == Instruction::Branch) {
      pc = instruction.target;
    } else if (instruction.flow == Instruction::Exit) {
      alive &= ~lanes;
      for (Group& group : groups_) {
        if (group.state == Group::ForLanes) group.state = Group::Ready;
      }
      return block.exited(*this);
    } else if (instruction.flow == Instruction::Barrier) {
      const int barrier = registers_[instruction.in[0]][firstLane(lanes)] % kBarriers;
      park({Group::AtBarrier, pc, lanes, barrier});
      return instruction.run(*this, instruction, lanes);
    } else if (awaited(instruction, lanes) & ~lanes) {
      return park({Group::ForLanes, pc - 1, lanes});
    } else {
      execute(instruction, lanes);
    }
  }
}

// Lanes may meet at different __syncwarps. For a shuffle or a vote, that is beyond us.
bool Warp::matchSyncs() {
  Mask waiting = 0;
  for (const Group& group : groups_) waiting |= group.state == Group::ForLanes ? group.lanes : 0;
  for (const Group& group : groups_) {
    if (group.state != Group::ForLanes || code_[group.pc].members < 0) continue;
    const Mask met = awaited(code_[group.pc], group.lanes);
    const auto alike = [&](const Group& other) {
      return !(other.lanes & met) || code_[other.pc].opcode == code_[group.pc].opcode;
    };
    if ((met & ~waiting) || !std::all_of(groups_.begin(), groups_.end(), alike)) continue;
    if (!code_[group.pc].out.empty()) {
      stop(finding(
          Gravity::Unchecked, "unchecked",
          "the emulator cannot run " + code_[group.pc].opcode + " ({at}) from two branches at once",
          code_[group.pc]));
    }
    synchronise(met);
    const std::vector<Group> before = std::move(groups_);
    groups_.clear();
    for (const Group& each : before) {
      park(each.lanes & met ? Group{Group::Ready, each.pc + 1, each.lanes} : each);
    }
    return true;
  }
  return false;
}

bool Warp::run() {
  for (Group& group : groups_) {
    if (group.state == Group::Spinning) group.state = Group::Ready;
  }
  for (bool ran = false;; ran = true) {
    const auto key = [&](const Group& group) {
      return std::pair(group.state != Group::Ready, code_[group.pc].rank);
    };
    const auto next = std::min_element(groups_.begin(), groups_.end(),
                                       [&](auto& x, auto& y) { return key(x) < key(y); });
    if (next != groups_.end() && next->state == Group::Ready) {
      const Group group = *next;
      groups_.erase(next);
      follow(group.pc, group.lanes);
    } else if (!matchSyncs()) {
      return ran;
    }
  }
}

void Warp::release(int barrier, void (*wake)(Warp&, const Instruction&, Mask)) {
  const std::vector<Group> before = std::move(groups_);
  groups_.clear();
  for (Group group : before) {
    if (group.state == Group::AtBarrier && group.barrier == barrier) {
      wake(*this, code_[group.pc - 1], group.lanes);
      group.state = Group::Ready;
    }
    park(group);
  }
}

void Warp::addWaits(std::vector<const Instruction*>& waits) const {
  for (const Group& group : groups_) {
    waits.push_back(&code_[group.pc - (group.state == Group::AtBarrier)]);
  }
}

Clock Warp::publish() {
  Clock known = clock;
  known.own[index] = ++block.now;
  return known;
}

void Warp::synchronise(Mask lanes) {
  const U32 time = ++block.now;
  if (!(alive & ~lanes)) clock.own[index] = time;
  for (const int lane : LanesOf{alive & ~lanes ? lanes : 0}) {
    for (const int other : LanesOf{lanes}) laneTimes_[lane][other] = time;
  }
}

bool Warp::comesAfterOtherBlock(const Stamp& earlier) const {
  if (block.launch.comesAfter(earlier.block)) return true;
  if (!clock.otherBlocks) return false;
  const auto known = clock.otherBlocks->find(earlier.block);
  return known != clock.otherBlocks->end() && earlier.time < known->second[earlier.warp];
}

void Warp::polled(const Instruction& instruction, U64 seen) {
  const auto [last, isFirst] = polls_.emplace(instruction.id, seen);
  spinning_ = !isFirst && last->second == seen;
  last->second = seen;
  block.progressed |= !spinning_;
}

std::string Warp::who(int lane) const { return block.launch.describe(block.index, index, lane); }

Finding Warp::finding(Gravity gravity, const char* cause, std::string evidence,
                      const Instruction& at) const {
  return {gravity, cause, std::move(evidence), &at, nullptr, block.serial};
}

}  // namespace emulator
