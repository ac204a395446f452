#include <cstdlib>

#include "handle.h"
#include "print.h"

namespace {

cublasContext& own(cublasHandle_t handle) {
  if (std::strcmp(handle->version, ownVersion()) != 0) std::abort();
  return *handle;
}

// Its status is one that the drop-in never makes up.
template <typename... Values>
cublasStatus_t called(const char* name, cublasHandle_t handle, Values... values) {
  if (handle) own(handle);
  print("cublas", ownVersion(), name, values...);
  return CUBLAS_STATUS_LICENSE_ERROR;
}

}  // namespace

const char* fakeVersion() { return ownVersion(); }

cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t* stream) {
  return *stream = own(handle).stream, CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return *mode = cublasMath_t(own(handle).math), CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return *mode = cublasPointerMode_t(own(handle).pointers), CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int* count) {
  return *count = own(handle).smCountTarget, CUBLAS_STATUS_SUCCESS;
}

using Op = cublasOperation_t;
using Type = cudaDataType;

#define GEMMS(suffix, Int)                                                                       \
  cublasStatus_t cublasSgemm_v2##suffix(                                                         \
      cublasHandle_t h, Op ta, Op tb, Int m, Int n, Int k, const float* alpha, const float* a,   \
      Int lda, const float* b, Int ldb, const float* beta, float* c, Int ldc) {                  \
    return called(__func__, h, ta, tb, m, n, k, Scalar{alpha}, a, lda, b, ldb, Scalar{beta}, c,  \
                  ldc);                                                                          \
  }                                                                                              \
  cublasStatus_t cublasSgemmEx##suffix(cublasHandle_t h, Op ta, Op tb, Int m, Int n, Int k,      \
                                       const float* alpha, const void* a, Type at, Int lda,      \
                                       const void* b, Type bt, Int ldb, const float* beta,       \
                                       void* c, Type ct, Int ldc) {                              \
    return called(__func__, h, ta, tb, m, n, k, Scalar{alpha}, a, lda, b, ldb, Scalar{beta}, c,  \
                  ldc, at, bt, ct);                                                              \
  }                                                                                              \
  cublasStatus_t cublasGemmEx##suffix(                                                           \
      cublasHandle_t h, Op ta, Op tb, Int m, Int n, Int k, const void* alpha, const void* a,     \
      Type at, Int lda, const void* b, Type bt, Int ldb, const void* beta, void* c, Type ct,     \
      Int ldc, cublasComputeType_t compute, cublasGemmAlgo_t algo) {                             \
    return called(__func__, h, ta, tb, m, n, k, Scalar{alpha}, a, lda, b, ldb, Scalar{beta}, c,  \
                  ldc, at, bt, ct, compute, algo);                                               \
  }                                                                                              \
  cublasStatus_t cublasSgemmStridedBatched##suffix(                                              \
      cublasHandle_t h, Op ta, Op tb, Int m, Int n, Int k, const float* alpha, const float* a,   \
      Int lda, long long sa, const float* b, Int ldb, long long sb, const float* beta, float* c, \
      Int ldc, long long sc, Int batch) {                                                        \
    return called(__func__, h, ta, tb, m, n, k, Scalar{alpha}, a, lda, b, ldb, Scalar{beta}, c,  \
                  ldc, sa, sb, sc, batch);                                                       \
  }                                                                                              \
  cublasStatus_t cublasGemmStridedBatchedEx##suffix(                                             \
      cublasHandle_t h, Op ta, Op tb, Int m, Int n, Int k, const void* alpha, const void* a,     \
      Type at, Int lda, long long sa, const void* b, Type bt, Int ldb, long long sb,             \
      const void* beta, void* c, Type ct, Int ldc, long long sc, Int batch,                      \
      cublasComputeType_t compute, cublasGemmAlgo_t algo) {                                      \
    return called(__func__, h, ta, tb, m, n, k, Scalar{alpha}, a, lda, b, ldb, Scalar{beta}, c,  \
                  ldc, sa, sb, sc, batch, at, bt, ct, compute, algo);                            \
  }

GEMMS(, int)
GEMMS(_64, int64_t)

// A function that the drop-in does not export, and that cuBLAS serves by one that it does.
cublasStatus_t cublasSgemmBatched(cublasHandle_t, Op, Op, int, int, int, const float*,
                                  const float* const[], int, const float* const[], int,
                                  const float*, float* const[], int, int) {
  const cublasStatus_t status =
      cublasLtMatmul(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                     nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, 0, nullptr);
  print("cublas", ownVersion(), "cublasSgemmBatched");
  return status;
}
