// A call to cublasLtMatmul with real descriptors, for the tests with and without a GPU.
#pragma once

#include <cublasLt.h>

#include <cstdint>

#include "testing.h"

namespace testing {

// A matrix as it is stored, or a batch of them.
struct Stored {
  int rows, cols;
  bool byRows = false;
  int padding = 0, batch = 1;
  bool shared = false;  // by every member

  int64_t ld() const { return (byRows ? cols : rows) + padding; }
  int64_t extent() const { return ld() * (byRows ? rows : cols) + padding; }
  int64_t stride() const { return shared ? 0 : extent(); }
  int64_t size() const { return extent() * batch; }
  int64_t at(int member, int row, int col) const {
    return member * stride() + (byRows ? row * ld() + col : col * ld() + row);
  }
};

class Layout {
 public:
  explicit Layout(const Stored& x, cudaDataType type = CUDA_R_32F) {
    EXPECT(!cublasLtMatrixLayoutCreate(&layout_, type, x.rows, x.cols, x.ld()));
    set(CUBLASLT_MATRIX_LAYOUT_ORDER, x.byRows ? CUBLASLT_ORDER_ROW : CUBLASLT_ORDER_COL);
    set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, x.batch);
    set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, x.stride());
  }
  ~Layout() { cublasLtMatrixLayoutDestroy(layout_); }
  Layout(const Layout&) = delete;
  operator cublasLtMatrixLayout_t() const { return layout_; }

  template <typename Value>
  void set(cublasLtMatrixLayoutAttribute_t name, Value value) {
    EXPECT(!cublasLtMatrixLayoutSetAttribute(layout_, name, &value, sizeof value));
  }

 private:
  cublasLtMatrixLayout_t layout_ = nullptr;
};

class Description {
 public:
  Description(bool turnA, bool turnB, const float* bias = nullptr) {
    EXPECT(!cublasLtMatmulDescCreate(&description_, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    set(CUBLASLT_MATMUL_DESC_TRANSA, turnA ? CUBLAS_OP_T : CUBLAS_OP_N);
    set(CUBLASLT_MATMUL_DESC_TRANSB, turnB ? CUBLAS_OP_T : CUBLAS_OP_N);
    if (!bias) return;
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
    set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
  }
  ~Description() { cublasLtMatmulDescDestroy(description_); }
  Description(const Description&) = delete;
  operator cublasLtMatmulDesc_t() const { return description_; }

  template <typename Value>
  void set(cublasLtMatmulDescAttributes_t name, Value value) {
    expect(!cublasLtMatmulDescSetAttribute(description_, name, &value, sizeof value),
           "setting attribute " + std::to_string(name));
  }

 private:
  cublasLtMatmulDesc_t description_ = nullptr;
};

}  // namespace testing
