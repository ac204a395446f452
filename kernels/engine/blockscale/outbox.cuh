// A warp's way out to C that does not hold it up. It leaves its strip in shared memory, and the
// copy engine stores that while the warp multiplies the next tile.
//
// With beta = 1 the engine adds the strip to C instead, in L2, so no SM ever waits to read C.
#pragma once

#include "common/tma.cuh"
#include "engine/blockscale/guard.cuh"

namespace sgemm {
namespace {

// C as whole blocks of 32 columns, so that one box takes several of them from a strip.
struct Destination {
  CUtensorMap map;
  bool byBoxes;

  cudaError_t describe(const Oriented& p, int boxCols) {
    const Lines c{p.out.c, p.x.count, p.out.ld, p.strideOut, true};
    byBoxes =
        p.y.count >= 32 && c.aligned() && c.ld < kTmaStrideLimit && c.stride < kTmaStrideLimit;
    if (!byBoxes) return cudaSuccess;
    return describeTensor<4>(map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, c.data,
                             {32, c.count, p.y.count / 32, p.batch},
                             {c.ld, 32, c.stride ? c.stride : c.ld}, {32, kStrip, boxCols / 32, 1});
  }

  __device__ void send(const void* box, const Share& s, int left) const {
    const int row = s.row, block = (s.col + left) / 32;
    if (s.out.beta == 0.0f) {
      // Lines that are marked to leave L2 first reach DRAM about a tenth faster.
      SM90A_ASM(
          "{ .reg .b64 first; createpolicy.fractional.L2::evict_first.b64 first, 1.0;"
          " cp.async.bulk.tensor.4d.global.shared::cta.bulk_group.L2::cache_hint"
          " [%0, {0, %1, %2, %3}], [%4], first; }" ::"l"(&map),
          "r"(row), "r"(block), "r"(s.member), "r"(sharedAddress(box)) : "memory");
    } else {
      SM90A_ASM(
          "cp.reduce.async.bulk.tensor.4d.global.shared::cta.add.bulk_group [%0, {0, %1, %2, %3}], "
          "[%4];" ::"l"(&map),
          "r"(row), "r"(block), "r"(s.member), "r"(sharedAddress(box)) : "memory");
    }
  }

  // Calls the box that starts there into L2.
  __device__ void prefetch(int member, int row, unsigned col) const {
    SM90A_ASM("cp.async.bulk.prefetch.tensor.4d.L2.global [%0, {0, %1, %2, %3}];" ::"l"(&map),
              "r"(row), "r"(col / 32), "r"(member));
  }
};

// It holds kCols columns. A wider strip goes in rounds, and the warp waits for all but the last.
template <int kCols>
class alignas(1024) Outbox {
 public:
  // `s` starts at the strip, whose sums are laid out as guard.cuh says. Returns false if they must
  // go some other way.
  template <int kCount>
  __device__ bool post(const float (&sum)[kCount], const Share& s, const Destination& to) {
    const bool asBox = to.byBoxes && s.cols % 32 == 0 && !s.out.partial;
    // Sending rows one by one pays only if it spares reading them.
    if (s.out.beta == 0.0f ? !asBox : !addsExactly(sum, s)) return false;
#pragma unroll
    for (int left = 0; left < 2 * kCount; left += kCols) {
      if (left >= s.cols) break;
      waitForStoredBoxes();
      __syncwarp();
      asBox ? fillBox(&sum[left / 2]) : fillRows(&sum[left / 2], s.out);
      publishToAsyncReaders();
      __syncwarp();
      if (!asBox) addRows(s.from(0, left));
      if (asBox && lane() == 0) to.send(box_, s, left);
      SM90A_ASM("cp.async.bulk.commit_group;" :: : "memory");
    }
    return true;
  }

 private:
  union {
    float box_[kCols / 32][kStrip * 32];
    // The engine moves aligned groups of 16 bytes, so a row is as far off them here as it is in C.
    float rows_[kStrip][kCols + 4];
  };

  __device__ static int lane() { return threadIndexNow() % 32; }
  __device__ static int skewOf(const Target& out, int row) {
    return (unsigned(reinterpret_cast<unsigned long long>(out.c)) / 4 + row * unsigned(out.ld)) % 4;
  }

  // L2 may flush subnormals to zero. Beside a sum this large, one in C would be rounded away
  // anyhow, and the total cannot be one.
  template <int kCount>
  __device__ static bool addsExactly(const float (&sum)[kCount], const Share& s) {
    constexpr float kLeastAddend = 0x1p-100f;
    const int row = lane() / 4 * 2;
    const float2 least = leastSums(sum, s.cols);
    return __all_sync(~0u, ((least.x >= kLeastAddend) | (row >= s.rows)) &
                               ((least.y >= kLeastAddend) | (row + 1 >= s.rows)));
  }

  __device__ void fillBox(const float* sum) {
    const int first = Box::placeOf(lane() / 4 * 2, lane() % 4 * 2);
#pragma unroll
    for (int i = 0; i < 16; i += 2) {
      float* place = box_[0] + (first ^ Box::placeOf(i / 2 % 2, i / 4 * 8));
#pragma unroll
      for (int block = 0; block < kCols / 32; ++block) {
        reinterpret_cast<float2&>(place[block * kStrip * 32]) = {sum[16 * block + i],
                                                                 sum[16 * block + i + 1]};
      }
    }
  }

  __device__ void fillRows(const float* sum, const Target& out) {
    const int row = lane() / 4 * 2, col = lane() % 4 * 2;
    float* const lines[] = {&rows_[row][skewOf(out, row) + col],
                            &rows_[row + 1][skewOf(out, row + 1) + col]};
#pragma unroll
    for (int i = 0; i < kCols / 2; ++i) lines[i / 2 % 2][i / 4 * 8 + i % 2] = sum[i];
  }

  // Two lanes take a row. One sends what fills whole groups, and each adds one of its loose ends.
  __device__ void addRows(const Share& s) const {
    const int row = lane() % kStrip, skew = skewOf(s.out, row), cols = min(s.cols, kCols);
    if (row >= s.rows) return;
    const int head = min(-skew & 3, cols), body = (cols - head) & ~3;
    const float* from = &rows_[row][skew];
    float* to = inGlobalMemory(s.out.c) + row * s.out.ld;
    const bool leads = lane() < kStrip;
    if (leads && body > 0) {
      SM90A_ASM("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%1], %2;" ::"l"(
                    to + head),
                "r"(sharedAddress(from + head)), "r"(4 * body) : "memory");
    }
#pragma unroll 1
    for (int i = leads ? 0 : head + body; i < (leads ? head : cols); ++i)
      atomicAdd(to + i, from[i]);
  }
};

}  // namespace
}  // namespace sgemm
