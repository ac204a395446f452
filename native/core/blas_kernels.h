// The small kernels that complete the BLAS rules around the rungs.
#pragma once

#include "common/rung.cuh"
#include "engine/product.h"

namespace sgemm {

// C := beta * C, without reading C when beta is 0.
cudaError_t scaleC(const Product& p, cudaStream_t stream);

// Another matrix, or batch, with C's shape.
struct LikeC {
  float* data;
  Index ld, stride;
};

inline LikeC cOf(const Product& p) { return {p.c, p.ldc, p.strideC}; }

cudaError_t copyLikeC(const Product& p, LikeC from, LikeC to, cudaStream_t stream);

}  // namespace sgemm
