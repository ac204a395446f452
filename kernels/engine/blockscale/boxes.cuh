// One slice of an operand in shared memory: 32 values of k for each line, in FP32, as they lie.
//
// Each 32 lines make a box of 32 runs of 128 bytes. A run is a line if the operand runs along k,
// and else one k. Runs are swizzled as TMA writes them: see common/tma.cuh.
#pragma once

#include "common/cp_async.cuh"
#include "engine/product.h"

namespace sgemm {
namespace {

constexpr int kSlice = 32;

struct Box {
  float words[32 * 32];

  __device__ static int placeOf(int run, int along) { return run * 32 + (along ^ run % 8 * 4); }
};

// Starts copying `floats` of kWidth floats, and zeros in place of the rest. Before sm_80 there is
// no cp.async, and the thread waits.
template <int kWidth>
__device__ inline void copyPiece(float* to, const float* from, int floats) {
#if SGEMM_SM80
  if constexpr (kWidth == 1) {
    copyAsyncOrZero<4>(sharedAddress(to), from, floats > 0);
  } else if constexpr (kWidth == 2) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(sharedAddress(to)), "l"(from),
                 "r"(4 * floats));
  } else {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(sharedAddress(to)),
                 "l"(from), "r"(4 * floats));
  }
#else
  if (kWidth == 4 && floats == 4) {
    *reinterpret_cast<float4*>(to) = __ldg(reinterpret_cast<const float4*>(from));
  } else {
    for (int i = 0; i < kWidth; ++i) to[i] = i < floats ? __ldg(from + i) : 0.0f;
  }
#endif
}

// Has 128 threads do what TMA would: copy the slice at `corner`, of which `lines` lines and `depth`
// values of k exist. It needs from.aligned(kWidth).
template <int kWidth, int kBoxes>
__device__ void copyBoxes(Box (&to)[kBoxes], const Lines& from, const float* corner, int lines,
                          int depth) {
  constexpr int kAbreast = 32 / kWidth, kRunsApart = 128 / kAbreast;
  const unsigned thread = threadIndexNow() % 128;
  const int run = thread / kAbreast, along = thread % kAbreast * kWidth;
  const float* first = corner + run * from.ld + along;
  const Index boxesApart = from.alongK ? 32 * from.ld : 32;
  const auto copyBox = [&](int box, auto floatsAt) {
    const float* piece = first;
#pragma unroll
    for (int down = 0; down < 32; down += kRunsApart, piece += kRunsApart * from.ld) {
      const int place = Box::placeOf(run + down % 8, along) + Box::placeOf(down / 8 * 8, 0);
      copyPiece<kWidth>(&to[box].words[place], piece, floatsAt(down));
    }
    first += boxesApart;
  };
  const int wholeBoxes = depth < kSlice ? 0 : min(max(lines, 0) / 32, kBoxes);
  if (kWidth == 4 && wholeBoxes == kBoxes) {
#pragma unroll
    for (int box = 0; box < kBoxes; ++box) copyBox(box, [](int) { return kWidth; });
    return;
  }
#pragma unroll 1
  for (int box = 0; box < wholeBoxes; ++box) copyBox(box, [](int) { return kWidth; });
#pragma unroll 1
  for (int box = wholeBoxes; box < kBoxes; ++box) {
    const int runsLeft = (from.alongK ? lines - 32 * box : depth) - run;
    const int floats = min(max((from.alongK ? depth : lines - 32 * box) - along, 0), kWidth);
    copyBox(box, [&](int down) { return down < runsLeft ? floats : 0; });
  }
}

}  // namespace
}  // namespace sgemm
