#include "handle.h"
#include "print.h"

namespace {

cublasStatus_t get(const void* descriptor, int name, void* value, size_t size, size_t* written) {
  std::memcpy(value, static_cast<const long long*>(descriptor) + name, *written = size);
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

cublasStatus_t cublasLtMatmulDescGetAttribute(cublasLtMatmulDesc_t descriptor,
                                              cublasLtMatmulDescAttributes_t name, void* value,
                                              size_t size, size_t* written) {
  return get(descriptor, name, value, size, written);
}

cublasStatus_t cublasLtMatrixLayoutGetAttribute(cublasLtMatrixLayout_t descriptor,
                                                cublasLtMatrixLayoutAttribute_t name, void* value,
                                                size_t size, size_t* written) {
  return get(descriptor, name, value, size, written);
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t, const void* alpha,
                              const void* a, cublasLtMatrixLayout_t, const void* b,
                              cublasLtMatrixLayout_t, const void* beta, const void* c,
                              cublasLtMatrixLayout_t, void* d, cublasLtMatrixLayout_t,
                              const cublasLtMatmulAlgo_t* algo, void* workspace, size_t bytes,
                              cudaStream_t stream) {
  print("cublas", ownVersion(), "cublasLtMatmul", handle, Scalar{alpha}, a, b, Scalar{beta}, c, d,
        algo, workspace, bytes, stream);
  return CUBLAS_STATUS_LICENSE_ERROR;
}
