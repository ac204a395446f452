// The Tensor Memory Accelerator: one thread asks for a whole box of a matrix, and the copy engine
// does the addressing, the zero fill at the edges and the swizzle.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include "driver.cuh"
#include "mbarrier.cuh"
#include "rung.cuh"

namespace sgemm {

// Every box is one 128-byte line wide. Chunk c (16 bytes) of its row r lands at chunk c ^ (r % 8),
// so a box must start on a 1024-byte boundary.
constexpr int kLineBytes = 128;
// Coordinates are 32-bit and signed, and the last box may overhang.
constexpr Index kMostTmaExtent = (Index{1} << 31) - 1024;
// Rows lie less than 2^40 bytes apart.
constexpr Index kTmaStrideLimit = Index{1} << 38;

inline const char* refuseBeyondTmaExtent(const Gemm& g, const Device&) {
  const bool fits = g.m <= kMostTmaExtent && g.n <= kMostTmaExtent && g.k <= kMostTmaExtent;
  return fits ? nullptr : "TMA coordinates need m, n and k below 2^31";
}

constexpr int elementBytes(CUtensorMapDataType type) {
  return type == CU_TENSOR_MAP_DATA_TYPE_FLOAT16 ? 2 : 4;
}

// Describes an array of kRank dimensions, the fastest first. Everything counts elements, and
// `apart` starts with the second dimension.
template <int kRank>
cudaError_t describeTensor(CUtensorMap& map, CUtensorMapDataType type, const void* first,
                           const Index (&extents)[4], const Index (&apart)[3],
                           const int (&box)[4]) {
  static const auto encode =
      driverFunction<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled");
  if (!encode) return cudaErrorNotSupported;
  cuuint64_t sides[4], bytesApart[3];
  cuuint32_t boxSides[4];
  const cuuint32_t everyElement[] = {1, 1, 1, 1};
  for (int i = 0; i < 4; ++i) sides[i] = extents[i], boxSides[i] = box[i];
  for (int i = 0; i < 3; ++i) bytesApart[i] = apart[i] * elementBytes(type);
  const CUresult result =
      encode(&map, type, kRank, const_cast<void*>(first), sides, bytesApart, boxSides, everyElement,
             CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
             CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return result == CUDA_SUCCESS ? cudaSuccess : cudaErrorInvalidValue;
}

// Describes `count` row-major matrices, `stride` elements apart. With kRank 2 there is just one.
template <int kRank>
cudaError_t describeMatrices(CUtensorMap& map, CUtensorMapDataType type, const void* first,
                             Index rows, Index cols, Index ld, int boxRows, Index count,
                             Index stride) {
  return describeTensor<kRank>(map, type, first, {cols, rows, count}, {ld, stride},
                               {kLineBytes / elementBytes(type), boxRows, 1});
}

// Describes a row-major matrix of FLOAT32, TFLOAT32 (the same, rounded as it is copied) or FLOAT16.
inline cudaError_t describeMatrix(CUtensorMap& map, CUtensorMapDataType type, const void* matrix,
                                  Index rows, Index cols, Index ld, int boxRows) {
  return describeMatrices<2>(map, type, matrix, rows, cols, ld, boxRows, 1, 0);
}

// Fetches a map ahead of its first use.
__device__ inline void prefetchDescription(const CUtensorMap& map) {
  SM90A_ASM("prefetch.tensormap [%0];" ::"l"(&map));
}

// Starts copying the box at (row, col). Its bytes count towards `arrived`.
__device__ inline void loadBox(void* to, const CUtensorMap& map, int row, int col,
                               Mbarrier& arrived) {
  SM90A_ASM(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(sharedAddress(to)),
      "l"(&map), "r"(col), "r"(row), "r"(sharedAddress(&arrived)) : "memory");
}

// The same from one of several matrices.
__device__ inline void loadBox(void* to, const CUtensorMap& map, int matrix, int row, int col,
                               Mbarrier& arrived) {
  SM90A_ASM(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(sharedAddress(to)),
      "l"(&map), "r"(col), "r"(row), "r"(matrix), "r"(sharedAddress(&arrived)) : "memory");
}

// A box that is read from L2 once and delivered to the same place, and the same barrier, in each of
// the cluster's kBlocks blocks.
template <int kBlocks>
__device__ inline void multicastBox(void* to, const CUtensorMap& map, int row, int col,
                                    Mbarrier& arrived) {
  if (kBlocks == 1) return loadBox(to, map, row, col, arrived);
  SM90A_ASM(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(sharedAddress(to)),
      "l"(&map), "r"(col), "r"(row), "r"(sharedAddress(&arrived)),
      "h"(static_cast<unsigned short>((1 << kBlocks) - 1)) : "memory");
}

// Shared memory written by ordinary stores must pass this before TMA or wgmma reads it.
__device__ inline void publishToAsyncReaders() {
  SM90A_ASM("fence.proxy.async.shared::cta;" :: : "memory");
}

// Starts copying a box to (row, col). Whatever overhangs the matrix is dropped.
__device__ inline void storeBox(const CUtensorMap& map, int row, int col, const void* from) {
  SM90A_ASM(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
      " cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(col), "r"(row), "r"(sharedAddress(from)) : "memory");
}

// Waits until this thread's stores have been read out of shared memory.
__device__ inline void waitForStoredBoxes() {
  SM90A_ASM("cp.async.bulk.wait_group.read 0;" :: : "memory");
}

}  // namespace sgemm
