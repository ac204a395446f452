// Checks on a caller's arguments. They need no GPU, and throw SGEMM_INVALID_ARGUMENT.
#pragma once

#include <utility>

#include "common/rung.cuh"
#include "engine/product.h"

namespace sgemm {

// Whether each matrix is stored with its rows contiguous. Otherwise its columns are.
struct Storage {
  bool aByRows = true, bByRows = true, cByRows = true;
};

void checkShape(const Gemm& g, const Storage& storage = {});

// For a product whose shape has passed. Members of a batch may share A or B, but not C.
void checkBatch(const Product& p, const Storage& storage = {});

// Only the pointers that the BLAS rules would follow have to be valid.
void checkPointers(const Gemm& g);

// A column-major C = A * B is a row-major C' = B' * A'.
inline Product fromColumnMajor(Product p) {
  std::swap(p.m, p.n), std::swap(p.a, p.b), std::swap(p.lda, p.ldb);
  std::swap(p.transA, p.transB), std::swap(p.strideA, p.strideB);
  return p;
}

inline bool isEmpty(const Gemm& g) { return g.m == 0 || g.n == 0; }
inline bool hasProduct(const Gemm& g) { return !isEmpty(g) && g.k > 0 && g.alpha != 0.0f; }

}  // namespace sgemm
