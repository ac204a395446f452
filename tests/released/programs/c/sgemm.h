/* libsgemm: the kernels of sgemm-ladder behind a C ABI. The manual is docs/c-api.md.
 *
 * Every function may be called from any thread. Those that return a status explain a failure
 * through sgemm_last_error(). */
#ifndef SGEMM_H
#define SGEMM_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  SGEMM_OK = 0,
  SGEMM_INVALID_ARGUMENT = 1,
  SGEMM_UNSUPPORTED = 2, /* this kernel cannot take this shape, alignment or GPU */
  SGEMM_NO_GPU = 3,
  SGEMM_CUDA_ERROR = 4,
  SGEMM_OUT_OF_MEMORY = 5
};

/* The values are those of CBLAS, so its enumerators can be passed as they are. */
enum { SGEMM_ROW_MAJOR = 101, SGEMM_COL_MAJOR = 102 };
enum { SGEMM_NO_TRANS = 111, SGEMM_TRANS = 112, SGEMM_CONJ_TRANS = 113 };

const char* sgemm_version(void);

/* One line about this thread's most recent failure, or "". Valid until its next failure. */
const char* sgemm_last_error(void);

/* The rungs in ladder order, "strided" among them, then "auto", "cublas" and "cublas_tf32". These
 * work without a GPU. An index out of range gives NULL. */
int sgemm_kernel_count(void);
const char* sgemm_kernel_name(int index);

/* SGEMM_OK if the current device can run this kernel. Otherwise sgemm_last_error() says why not. */
int sgemm_kernel_available(const char* kernel);

/* C := alpha * A * B + beta * C, row-major; A is m x k, B is k x n and C is m x n.
 * Device pointers of the current device, from any allocator. Asynchronous on `stream`, a
 * cudaStream_t, which may be capturing. */
int sgemm_run(const char* kernel, int64_t m, int64_t n, int64_t k, float alpha, const float* a,
              int64_t lda, const float* b, int64_t ldb, float beta, float* c, int64_t ldc,
              void* stream);

/* C := alpha * op(A) * op(B) + beta * C through "auto", with the arguments of cblas_sgemm. */
int sgemm_blas(int order, int trans_a, int trans_b, int64_t m, int64_t n, int64_t k, float alpha,
               const float* a, int64_t lda, const float* b, int64_t ldb, float beta, float* c,
               int64_t ldc, void* stream);

/* `batch` such products in one call. Strides are in floats, from one member's matrix to the next's.
 * A stride of 0 shares A or B among the members. Their Cs may interleave, but not overlap. */
int sgemm_blas_strided_batched(int order, int trans_a, int trans_b, int64_t m, int64_t n, int64_t k,
                               float alpha, const float* a, int64_t lda, int64_t stride_a,
                               const float* b, int64_t ldb, int64_t stride_b, float beta, float* c,
                               int64_t ldc, int64_t stride_c, int64_t batch, void* stream);

/* Stores in *kernel the rung that "auto" tries first for this problem on the current device.
 * Only the alignment of the pointers matters, and NULL counts as aligned. */
int sgemm_auto_choice(int64_t m, int64_t n, int64_t k, const float* a, int64_t lda, const float* b,
                      int64_t ldb, const float* c, int64_t ldc, const char** kernel);

/* What this thread's last sgemm_run or sgemm_blas enqueued: a kernel's name (never "auto"),
 * "scale" when only beta * C was needed, or "" when it enqueued nothing or failed. */
const char* sgemm_last_kernel(void);

/* From now on, this thread's calls add to *counter, which is in device memory, the number of
 * multiply-adds (out of m * n * k) that were redone in plain FP32. NULL stops the counting. */
void sgemm_count_recomputed(uint64_t* counter);

/* The most workspace one call may hold, for the whole process. Negative, the default, is no limit.
 * Over the limit, "auto" takes another path and a named rung returns SGEMM_OUT_OF_MEMORY. */
void sgemm_set_workspace_limit(int64_t bytes);

/* The most workspace, in bytes, that this thread's last sgemm_run or sgemm_blas held at once. */
int64_t sgemm_last_workspace(void);

/* Waits for the current device, then returns the memory kept between calls to the driver. */
int sgemm_release_workspace(void);

#ifdef __cplusplus
}
#endif
#endif
