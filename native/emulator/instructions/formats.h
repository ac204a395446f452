// Real numbers in each of PTX's formats. A double holds any of them exactly.
#pragma once

#include "../ptx/program.h"

namespace emulator {

enum Rounding { kNearest, kTowardZero, kDown, kUp, kNearestAway };

constexpr U32 kTf32Step = 1 << 13;

float halfToFloat(unsigned short bits);
U64 rounded(const Type& type, double value, int rounding);

// Element `index` of a register, which has two in a type such as f16x2.
inline double valueOf(const Type& type, U64 bits, int index = 0) {
  if (type.bytes == 8) return asDouble(bits);
  if (type.kind == Type::Tf32) return asFloat(bits & -kTf32Step);
  if (type.bytes == 4 * type.count) return asFloat(bits);
  const unsigned short element = bits >> 16 * index;
  return type.kind == Type::BFloat ? asFloat(U32{element} << 16) : halfToFloat(element);
}

inline U64 encode(const Type& type, double value, int rounding = kNearest) {
  const bool isFloat = type.kind == Type::Float && type.bytes == 4 && type.count == 1;
  return isFloat && rounding == kNearest ? bitsOf(float(value)) : rounded(type, value, rounding);
}

}  // namespace emulator
