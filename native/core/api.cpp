// The entry points of sgemm.h that take a problem.
#include "arguments.h"
#include "dispatch.h"
#include "gpu.h"
#include "status.h"

using namespace sgemm;

namespace {

bool isTransposed(const char* name, int value) {
  if (value != SGEMM_NO_TRANS && value != SGEMM_TRANS && value != SGEMM_CONJ_TRANS) {
    invalid(std::string(name) + " = " + std::to_string(value) +
            " is neither SGEMM_NO_TRANS nor SGEMM_TRANS");
  }
  return value != SGEMM_NO_TRANS;
}

}  // namespace

int sgemm_kernel_available(const char* kernel) {
  return guarded([&] { requireAvailable(findKernel(kernel)); });
}

int sgemm_run(const char* kernel, int64_t m, int64_t n, int64_t k, float alpha, const float* a,
              int64_t lda, const float* b, int64_t ldb, float beta, float* c, int64_t ldc,
              void* stream) {
  return guarded([&] {
    beginCall();
    const Kernel& found = findKernel(kernel);
    const Gemm g = {m, n, k, alpha, a, lda, b, ldb, beta, c, ldc};
    checkShape(g);
    checkPointers(g);
    dispatch(found, g, static_cast<cudaStream_t>(stream));
  });
}

int sgemm_blas(int order, int trans_a, int trans_b, int64_t m, int64_t n, int64_t k, float alpha,
               const float* a, int64_t lda, const float* b, int64_t ldb, float beta, float* c,
               int64_t ldc, void* stream) {
  return sgemm_blas_strided_batched(order, trans_a, trans_b, m, n, k, alpha, a, lda, 0, b, ldb, 0,
                                    beta, c, ldc, 0, 1, stream);
}

int sgemm_blas_strided_batched(int order, int trans_a, int trans_b, int64_t m, int64_t n, int64_t k,
                               float alpha, const float* a, int64_t lda, int64_t stride_a,
                               const float* b, int64_t ldb, int64_t stride_b, float beta, float* c,
                               int64_t ldc, int64_t stride_c, int64_t batch, void* stream) {
  return guarded([&] {
    beginCall();
    if (order != SGEMM_ROW_MAJOR && order != SGEMM_COL_MAJOR) {
      invalid("order = " + std::to_string(order) +
              " is neither SGEMM_ROW_MAJOR nor SGEMM_COL_MAJOR");
    }
    const bool rowMajor = order == SGEMM_ROW_MAJOR;
    Product p(Gemm{m, n, k, alpha, a, lda, b, ldb, beta, c, ldc});
    p.transA = isTransposed("trans_a", trans_a), p.transB = isTransposed("trans_b", trans_b);
    p.batch = batch, p.strideA = stride_a, p.strideB = stride_b, p.strideC = stride_c;
    const Storage storage = {rowMajor != p.transA, rowMajor != p.transB, rowMajor};
    checkShape(p, storage);
    checkBatch(p, storage);
    if (batch > 0) checkPointers(p);
    dispatch(findKernel("auto"), rowMajor ? p : fromColumnMajor(p),
             static_cast<cudaStream_t>(stream));
  });
}

int sgemm_auto_choice(int64_t m, int64_t n, int64_t k, const float* a, int64_t lda, const float* b,
                      int64_t ldb, const float* c, int64_t ldc, const char** kernel) {
  return guarded([&] {
    if (!kernel) invalid("the pointer to the result is null");
    *kernel = "";
    const Gemm g = {m, n, k, 1.0f, a, lda, b, ldb, 0.0f, const_cast<float*>(c), ldc};
    checkShape(g);
    if (isEmpty(g)) return;
    requireAvailable(findKernel("auto"));
    *kernel = hasProduct(g) ? autoRanking(g, deviceFor(nullptr)).front().rung->name : "scale";
  });
}

void sgemm_count_recomputed(uint64_t* counter) {
  exchangeRecomputedCounter(reinterpret_cast<unsigned long long*>(counter));
}
