// Lanes, and the bits of values.
#pragma once

#include <cstdint>
#include <cstring>

namespace emulator {

using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S64 = std::int64_t;

// One bit for each lane of a warp.
using Mask = U32;
constexpr int kLanes = 32;
constexpr Mask kAllLanes = ~Mask{0};

constexpr Mask bit(int lane) { return Mask{1} << lane; }
inline int firstLane(Mask lanes) { return __builtin_ctz(lanes); }
inline int laneCount(Mask lanes) { return __builtin_popcount(lanes); }

// for (int lane : LanesOf{mask})
struct LanesOf {
  Mask left;
  LanesOf begin() const { return *this; }
  LanesOf end() const { return {0}; }
  int operator*() const { return firstLane(left); }
  void operator++() { left &= left - 1; }
  bool operator!=(LanesOf other) const { return left != other.left; }
};

template <typename To, typename From>
To sameBits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}
inline float asFloat(U64 bits) { return sameBits<float>(U32(bits)); }
inline double asDouble(U64 bits) { return sameBits<double>(bits); }
inline U64 bitsOf(float value) { return sameBits<U32>(value); }
inline U64 bitsOf(double value) { return sameBits<U64>(value); }

// Up to 8 bytes of memory. A copy of a known size is one instruction, and any other is a call.
inline U64 loadBits(const char* from, int bytes) {
  const auto load = [&](auto word, int count) -> U64 {
    return std::memcpy(&word, from, count), word;
  };
  return bytes == 4 ? load(U32{}, 4) : bytes == 2 ? load(std::uint16_t{}, 2) : load(U64{}, bytes);
}
inline void storeBits(char* to, U64 bits, int bytes) {
  const auto store = [&](auto word, int count) { std::memcpy(to, &word, count); };
  bytes == 4   ? store(U32(bits), 4)
  : bytes == 2 ? store(std::uint16_t(bits), 2)
               : store(bits, bytes);
}

constexpr U64 lowBits(U64 count) { return count < 64 ? (U64{1} << count) - 1 : ~U64{0}; }
constexpr S64 alignUp(S64 value, S64 step) { return (value + step - 1) / step * step; }

// What a value that nothing wrote reads as. It is NaN in every format.
constexpr U64 kPoison = 0x7fff7fff7fff7fff;

}  // namespace emulator
