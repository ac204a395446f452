// What a kernel may ask of the driver: printf, a failed assert, and a trap.
#include <cstdio>
#include <cstring>

#include "../machine/access.h"
#include "../machine/block.h"
#include "bind.h"

namespace emulator {
namespace {

// More than anyone is shown.
constexpr S64 kMostPrinted = 1 << 16;
std::atomic<S64> printed = 0;

struct Caller {
  Warp& warp;
  const Instruction& instruction;
  int lane;

  U64 read(Space space, U64 address, int bytes) const {
    U64 bits = 0;
    Access(warp, instruction, lane, space, address, bytes, false).read(bits, 0, bytes);
    return bits;
  }
  U64 argument(int index) const { return read(Space::Local, warp[instruction.in[index]][lane], 8); }

  std::string text(U64 address) const {
    std::string result;
    while (result.size() < kMostPrinted) {
      const char next = read(Space::Generic, address++, 1);
      if (!next) break;
      result += next;
    }
    return result;
  }

  // The values lie one after another, each at its own alignment.
  std::string formatted(const std::string& format, U64 values) const {
    std::string result;
    for (std::size_t at = 0; at < format.size(); ++at) {
      const std::size_t end =
          format[at] == '%' ? format.find_first_of("%cdiouxXpeEfFgGaAs", at + 1) : format.npos;
      if (end == format.npos || format[end] == '%') {
        result += format[at];
        at = end == format.npos ? at : end;
        continue;
      }
      const std::string field = format.substr(at, end + 1 - at);
      const bool isReal = std::strchr("eEfFgGaA", format[end]);
      const int bytes = isReal || field.find_first_of("lzps") != field.npos ? 8 : 4;
      values = alignUp(values, bytes) + bytes;
      const U64 bits = read(Space::Generic, values - bytes, bytes);
      char piece[256] = "?";
      if (field.find_first_of("*n$") == field.npos) {
        isReal               ? std::snprintf(piece, sizeof piece, field.c_str(), asDouble(bits))
        : format[end] == 's' ? std::snprintf(piece, sizeof piece, field.c_str(), text(bits).c_str())
                             : std::snprintf(piece, sizeof piece, field.c_str(), bits);
      }
      result += piece, at = end;
    }
    return result;
  }
};

void print(Warp& warp, const Instruction& i, Mask lanes) {
  for (const int lane : LanesOf{lanes}) {
    if (printed > kMostPrinted || warp.block.launch.session.tracedBlocks) return;
    const Caller caller = {warp, i, lane};
    const std::string text = caller.formatted(caller.text(caller.argument(0)), caller.argument(1));
    printed += std::fwrite(text.data(), 1, text.size(), stdout);
  }
}

void failAssertion(Warp& warp, const Instruction& i, Mask lanes) {
  const Caller caller = {warp, i, firstLane(lanes)};
  stop(warp.finding(Gravity::Fault, "assertion",
                    "assert(" + caller.text(caller.argument(0)) + ") on {at} fails in " +
                        warp.who(caller.lane) + ".",
                    i));
}

void trap(Warp& warp, const Instruction& i, Mask lanes) {
  stop(warp.finding(Gravity::Fault, "assertion",
                    "The trap on {at} is reached by " + warp.who(firstLane(lanes)) + ".", i));
}

}  // namespace

Instruction::Run bindCall(Instruction&, Opcode& opcode) {
  if (opcode.name == "trap") return trap;
  if (opcode.name != "call") return nullptr;
  return opcode.take("vprintf") ? print : opcode.take("__assertfail") ? failAssertion : nullptr;
}

}  // namespace emulator
