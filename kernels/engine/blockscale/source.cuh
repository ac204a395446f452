// Where v9d_blockscale's slices come from.
#pragma once

#include "common/tma.cuh"
#include "engine/blockscale/boxes.cuh"

namespace sgemm {
namespace {

// An FP32 operand, which TMA reads if it can. If not, threads must copy it: see boxes.cuh.
struct Source {
  CUtensorMap map;
  bool byTma;

  cudaError_t describe(const Lines& lines, const Oriented& p, int boxLines) {
    byTma = lines.aligned() && lines.ld < kTmaStrideLimit && lines.stride < kTmaStrideLimit;
    if (!byTma) return cudaSuccess;
    return describeMatrices<3>(map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, lines.data,
                               lines.alongK ? lines.count : p.k, lines.alongK ? p.k : lines.count,
                               lines.ld, lines.alongK ? boxLines : kSlice,
                               lines.stride ? p.batch : 1, lines.stride ? lines.stride : lines.ld);
  }

  template <int kBoxes>
  __device__ void load(Box (&to)[kBoxes], const Lines& lines, int member, int line, int k,
                       Mbarrier& full) const {
    full.arriveExpecting(sizeof(to));
    const int matrix = lines.stride ? member : 0;
    if (lines.alongK) return loadBox(to, map, matrix, line, k, full);
#pragma unroll
    for (int box = 0; box < kBoxes; ++box) loadBox(&to[box], map, matrix, k, line + 32 * box, full);
  }
};

}  // namespace
}  // namespace sgemm
