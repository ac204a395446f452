// The operand that is split in registers. A warp takes a strip of 16 lines of X, and gives each
// line a new scale for every slice. Adding the slice to the running sum undoes it, as an FMA.
//
// With group = lane / 4, a thread works on lines 2 * group and 2 * group + 1, which the tensor
// cores know as rows group and group + 8. Its values then come in pairs whichever way X lies.
#pragma once

#include "engine/blockscale/boxes.cuh"
#include "engine/blockscale/terms.cuh"

namespace sgemm {
namespace {

constexpr int kStrip = 16;

// A thread's part of a slice: [line][i] holds k = 8 * i + 2 * (lane % 4) and the next.
struct RawRows {
  float2 pairs[2][4];
};

// Reads a strip of X. Either way that X lies, half a warp reads eight different chunks of the
// swizzle: all 32 banks.
struct RowReader {
  int first;  // in bytes

  __device__ RowReader(int strip, bool alongK) {
    const unsigned lane = threadIndexNow() % 32;
    const int line = strip % 2 * kStrip + lane / 4 * 2, k = lane % 4 * 2;
    const int place = alongK ? Box::placeOf(line, k) : Box::placeOf(k, line);
    first = strip / 2 * sizeof(Box) + place * sizeof(float);
  }
  __device__ RowReader kept() const {
    RowReader same = *this;
    return same.first = keptInRegister(first), same;
  }

  // From the boxes that start `offset` bytes after `base`.
  template <bool kAlongK>
  __device__ RawRows read(const void* base, int offset) const {
    const auto pair = [&](int run, int along) {
      const int place =
          ((offset + first) ^ 4 * Box::placeOf(run % 8, along)) + 4 * Box::placeOf(run / 8 * 8, 0);
      return *reinterpret_cast<const float2*>(static_cast<const char*>(base) + place);
    };
    RawRows raw;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (kAlongK) {
        raw.pairs[0][i] = pair(0, 8 * i), raw.pairs[1][i] = pair(1, 8 * i);
      } else {
        const float2 even = pair(8 * i, 0), odd = pair(8 * i + 1, 0);
        raw.pairs[0][i] = {even.x, odd.x}, raw.pairs[1][i] = {even.y, odd.y};
      }
    }
    return raw;
  }
};

// The first operands of a slice's two instructions for each term, and the way back from their
// scale.
struct SplitRows {
  unsigned hi[2][4], lo[2][4];
  float down[2];

  // Tells the compiler that the registers are free.
  __device__ void forget() {
    asm volatile("" : "=f"(down[0]), "=f"(down[1]));
#pragma unroll
    for (int i = 0; i < 8; ++i) asm volatile("" : "=r"(hi[i / 4][i % 4]), "=r"(lo[i / 4][i % 4]));
  }

  // The compiler takes a wgmma for finished once issued. This stops it from reusing the registers
  // of its operands before the wait.
  __device__ void pin() {
#pragma unroll
    for (int i = 0; i < 8; ++i)
      asm volatile("" : "+r"(hi[i / 4][i % 4]), "+r"(lo[i / 4][i % 4])::"memory");
  }
};

// What has been learnt of a line of X, slice by slice.
struct alignas(8) RowScale {
  static constexpr int kScaledPeak = 14;  // the exponent that a slice's peak is given

  Peak peak;
  float lost = 0.0f;  // the sum of `down` over the values that may lose bits

  // Takes in a slice whose largest size is `most`. Returns the power of two that undoes its scale.
  __device__ float see(unsigned most, int slice) {
    peak.see(most, slice);
    return floatOfSize(max(most & kExponentBits, sizeOfPower(kLeastPeakExponent)) -
                       (kScaledPeak << 24));
  }
};

__device__ inline SplitRows splitRows(const RawRows& raw, float2 down) {
  SplitRows terms;
  terms.down[0] = down.x, terms.down[1] = down.y;
#pragma unroll
  for (int line = 0; line < 2; ++line) {
    const float up = inverseOfPower(terms.down[line]);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float2 pair = raw.pairs[line][i];
      const int word = i % 2 * 2 + line;
      split(pair.x, pair.y, up, terms.hi[i / 2][word], terms.lo[i / 2][word]);
    }
  }
  return terms;
}

}  // namespace
}  // namespace sgemm
