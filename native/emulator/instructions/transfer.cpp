// Loads, stores, atomics and fences.
#include <algorithm>

#include "../machine/access.h"
#include "../machine/block.h"
#include "bind.h"
#include "formats.h"

namespace emulator {
namespace {

// Fills in each lane's address, and counts the request.
void locate(Warp& warp, const Instruction& i, Mask lanes, bool writes, U64* addresses) {
  for (const int lane : LanesOf{lanes}) addresses[lane] = addressIn(warp, i, lane);
  if (warp.block.launch.session.tracedBlocks) {
    traceAsAssembled(warp, i, addresses, lanes, i.type.bytes * i.shape[0], writes);
  }
}

U64 mixed(U64 seen, U64 more) { return (seen ^ more) * 0x9e3779b97f4a7c15; }

// `kBytes` is the size of an element where that is known, and else 0.
template <int kBytes>
void load(Warp& warp, const Instruction& i, Mask lanes) {
  U64 addresses[kLanes], seen = 0;
  locate(warp, i, lanes, false, addresses);
  const int bytes = kBytes ? kBytes : i.type.bytes, count = i.shape[0];
  const Type type = i.type;
  for (const int result : i.out) warp.mark(result, lanes);
  for (const int lane : LanesOf{lanes}) {
    Access access(warp, i, lane, i.space, addresses[lane], bytes * count, false);
    if (i.strong) acquire(warp, access);
    for (int element = 0; element < count; ++element) {
      U64 bits = 0;
      const Origin origin = access.read(bits, element * bytes, bytes);
      warp[i.out[element]][lane] = type.extend(bits);
      if (origin != kDefined) warp.mark(i.out[element], bit(lane), kAllLanes, origin);
      if (i.strong) seen = mixed(seen, addresses[lane] + bits);
    }
  }
  if (i.strong) warp.polled(i, seen);
}

Origin originIn(Warp& warp, const Instruction& i, int operand, int lane) {
  const Origin origin = warp.originOf(i.in[operand], lane);
  return origin == kNeverWritten ? i.id : origin;
}

void store(Warp& warp, const Instruction& i, Mask lanes) {
  U64 addresses[kLanes];
  locate(warp, i, lanes, true, addresses);
  const int bytes = i.type.bytes, count = i.shape[0];
  for (const int lane : LanesOf{lanes}) {
    Access access(warp, i, lane, i.space, addresses[lane], bytes * count, true);
    for (int element = 0; element < count; ++element) {
      access.write(warp[i.in[1 + element]][lane], element * bytes, bytes,
                   originIn(warp, i, 1 + element, lane));
    }
    if (i.releases || (i.strong && warp.fenced)) release(warp, access);
  }
}

enum Update { kAdd, kExchange, kCompare };  // the first three

U64 updated(const Instruction& i, U64 old, U64 b, U64 c) {
  const Type& t = i.type;
  if (t.real()) {
    U64 sum = 0;
    for (int e = 0; e < t.count; ++e)
      sum |= encode(t, valueOf(t, old, e) + valueOf(t, b, e)) << 16 * e;
    return sum;
  }
  b &= t.mask;
  const bool less = (old ^ t.sign) < (b ^ t.sign);
  const U64 results[] = {old + b,
                         b,
                         old == b ? c : old,
                         less ? old : b,
                         less ? b : old,
                         old & b,
                         old | b,
                         old ^ b,
                         less ? old + 1 : 0,
                         old == 0 || old > b ? b : old - 1};
  return results[i.mode];
}

void atomic(Warp& warp, const Instruction& i, Mask lanes) {
  U64 addresses[kLanes], seen = 0;
  for (const int lane : LanesOf{lanes}) addresses[lane] = addressIn(warp, i, lane);
  Session& session = warp.block.launch.session;
  if (session.tracedBlocks) traceAtomic(warp, i, addresses, lanes);
  if (i.type.real() || i.mode == kCompare) session.addsAtomically = true;
  for (const int lane : LanesOf{lanes}) {
    Access access(warp, i, lane, i.space, addresses[lane], i.type.bytes, true);
    acquire(warp, access);
    U64 old = 0;
    const Origin known = access.read(old, 0, i.type.bytes);
    const U64 value = updated(i, old, warp[i.in[1]][lane], warp[i.in.back()][lane]);
    const Origin kept = i.mode == kExchange ? kDefined : known;
    access.write(value, 0, i.type.bytes, std::max(kept, originIn(warp, i, 1, lane)));
    if (i.releases || warp.fenced) release(warp, access);
    for (const int result : i.out) {
      warp[result][lane] = old;
      warp.mark(result, bit(lane), known == kDefined ? 0 : kAllLanes, known);
    }
    seen = mixed(seen, addresses[lane] + old);
  }
  if (!i.type.real()) warp.polled(i, seen);
}

}  // namespace

Instruction::Run bindTransfer(Instruction& i, Opcode& opcode) {
  const std::string& name = opcode.name;
  if (name == "membar" || name == "fence") {
    opcode.takeOrdering(i);
    opcode.ignore({"gl", "sc", "proxy", "async", "mbarrier_init"});
    opcode.takeSpace();
    return [](Warp& warp, const Instruction&, Mask) { warp.fenced = true; };
  }
  i.space = opcode.takeSpace(), i.type = opcode.takeType(), i.ownsTaint = true;
  opcode.ignoreCacheHints();
  // These change only how long things take. Launches run one after another here.
  if (name == "prefetch" || name == "nanosleep" || name == "griddepcontrol") {
    opcode.ignore({"wait", "launch_dependents"});
    return [](Warp&, const Instruction&, Mask) {};
  }
  opcode.takeOrdering(i);
  i.shape[0] = 1 << (opcode.takeOneOf({"v2", "v4"}) + 1);
  if (!i.type.bytes) return nullptr;
  if (name == "ld" || name == "ldu") return i.type.bytes == 4 ? load<4> : load<0>;
  if (name == "st") return i.copies = true, store;
  if ((name != "atom" && name != "red") || i.shape[0] > 1) return nullptr;
  opcode.ignore({"noftz"});
  i.strong = true;
  i.mode = opcode.takeOneOf({"add", "exch", "cas", "min", "max", "and", "or", "xor", "inc", "dec"});
  return i.mode == kAdd || (i.mode > 0 && !i.type.real()) ? atomic : nullptr;
}

}  // namespace emulator
