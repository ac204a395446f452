#include "formats.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <array>
#include <cmath>

namespace emulator {
namespace {

float toFloat(double value, int rounding) {
  const float nearest = value;
  const bool down = rounding == kDown || (rounding == kTowardZero && value > 0);
  if (rounding == kNearest || (down ? nearest <= value : nearest >= value)) return nearest;
  return std::nextafter(nearest, down ? -INFINITY : INFINITY);
}

U64 toTf32(float value, int rounding) {
  const U32 bits = bitsOf(value), half = kTf32Step / 2;
  if (!std::isfinite(value)) return bits;
  const U32 bias = rounding == kNearestAway ? half
                   : rounding == kNearest   ? half - 1 + bits / kTf32Step % 2
                                            : 0;
  return (bits + bias) & -kTf32Step;
}

}  // namespace

float halfToFloat(unsigned short bits) { return __half2float(__half_raw{bits}); }

U64 rounded(const Type& type, double value, int rounding) {
  if (type.bytes == 8) return bitsOf(value);
  if (type.kind == Type::Tf32) return toTf32(value, rounding);
  const float x = toFloat(value, rounding);
  if (type.bytes / type.count == 4) return bitsOf(x);
  if (type.kind == Type::BFloat) {
    constexpr std::array convert = {__float2bfloat16_rn, __float2bfloat16_rz, __float2bfloat16_rd,
                                    __float2bfloat16_ru};
    return __nv_bfloat16_raw(convert[rounding](x)).x;
  }
  constexpr std::array convert = {__float2half_rn, __float2half_rz, __float2half_rd,
                                  __float2half_ru};
  return __half_raw(convert[rounding](x)).x;
}

}  // namespace emulator
