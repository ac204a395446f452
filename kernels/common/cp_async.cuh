// cp.async: copies from global to shared memory that bypass the registers and do not stall the
// thread. A thread gathers its copies into groups, and later waits for the oldest groups.
#pragma once

#include "ptx.cuh"

namespace sgemm {

// Copies 4 or 16 bytes. The 16-byte form also bypasses L1.
template <int kBytes>
__device__ inline void copyAsync(unsigned to, const float* from) {
  static_assert(kBytes == 4 || kBytes == 16, "one float or one float4");
  if constexpr (kBytes == 16) {
    SM80_ASM("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from));
  } else {
    SM80_ASM("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(from));
  }
}

// The same, but when `inside` is false it reads nothing and writes zeros.
template <int kBytes>
__device__ inline void copyAsyncOrZero(unsigned to, const float* from, bool inside) {
  static_assert(kBytes == 4 || kBytes == 16, "one float or one float4");
  [[maybe_unused]] const int read = inside ? kBytes : 0;
  if constexpr (kBytes == 16) {
    SM80_ASM("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(read));
  } else {
    SM80_ASM("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(from), "r"(read));
  }
}

__device__ inline void commitCopies() { SM80_ASM("cp.async.commit_group;" :: : "memory"); }

// Waits until at most kPending of this thread's groups are unfinished. Other threads' copies
// become visible only after a barrier as well.
template <int kPending>
__device__ inline void waitForCopies() {
  SM80_ASM("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

__device__ inline void waitForAllCopies() { SM80_ASM("cp.async.wait_all;" :: : "memory"); }

}  // namespace sgemm
