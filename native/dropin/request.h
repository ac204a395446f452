// A call to cuBLAS in the library's terms, or why it cannot be put in them.
#pragma once

#include "core/cost/cublas.h"
#include "core/offer.h"
#include "route.h"
#include "settings.h"

namespace sgemm::dropin {

struct Request {
  Offer offer;          // its shape is filled in even if it is refused
  const char* refusal;  // null if it can be offered
};

// The arguments of cublasGemmStridedBatchedEx_64, which can express every other form.
struct GemmCall {
  cublasHandle_t handle;
  cublasOperation_t opA, opB;
  Index m, n, k;
  const void *alpha, *a;
  cudaDataType typeA;
  Index lda, strideA;
  const void* b;
  cudaDataType typeB;
  Index ldb, strideB;
  const void* beta;
  void* c;
  cudaDataType typeC;
  Index ldc, strideC, batch;
  cublasComputeType_t compute;
  cublasGemmAlgo_t algo;
};

// The arguments of cublasLtMatmul.
struct MatmulCall {
  cublasLtHandle_t handle;
  cublasLtMatmulDesc_t description;
  const void *alpha, *a;
  cublasLtMatrixLayout_t layoutA;
  const void* b;
  cublasLtMatrixLayout_t layoutB;
  const void *beta, *c;
  cublasLtMatrixLayout_t layoutC;
  void* d;
  cublasLtMatrixLayout_t layoutD;
  const cublasLtMatmulAlgo_t* algo;
  void* workspace;
  std::size_t workspaceBytes;
  cudaStream_t stream;
};

Request read(const GemmCall& call, const Route& route);
Request read(const MatmulCall& call, const Route& route);

// The reasons that both kinds of call share.
constexpr const char* kBadArguments = "bad arguments";
constexpr const char* kNotFp32 = "not FP32 data";
constexpr const char* kScalarsOnDevice = "alpha and beta are on the device";
constexpr const char* kFewerSms = "an SM count target is set";
constexpr const char* kUnreadable = "this cuBLAS cannot be asked for its settings";
constexpr const char* kPedantic = "pedantic math is asked for";

inline const char* refuseTf32() { return settings().tf32Disabled ? nullptr : "TF32 is allowed"; }

inline const char* refuseCompute(int compute) {
  return compute == CUBLAS_COMPUTE_32F             ? nullptr
         : compute == CUBLAS_COMPUTE_32F_FAST_TF32 ? refuseTf32()
         : compute == CUBLAS_COMPUTE_32F_PEDANTIC  ? kPedantic
                                                   : "another compute type";
}

inline const char* refuseSize(const Product& p) {
  if (p.m < 0 || p.n < 0 || p.k < 0 || p.batch < 0) return kBadArguments;
  return !settings().always && cost::isTooSmallToGain(p) ? "too small to gain" : nullptr;
}

// For real numbers, the conjugate transpose is the transpose.
inline bool isOperation(int op) {
  return op == CUBLAS_OP_N || op == CUBLAS_OP_T || op == CUBLAS_OP_C;
}

}  // namespace sgemm::dropin
