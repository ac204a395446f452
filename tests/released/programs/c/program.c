/* Uses all of sgemm.h where there is no GPU. The pointers are never followed. */
#undef NDEBUG
#include <assert.h>
#include <sgemm.h>
#include <string.h>

_Static_assert(SGEMM_OK == 0 && SGEMM_INVALID_ARGUMENT == 1 && SGEMM_UNSUPPORTED == 2, "statuses");
_Static_assert(SGEMM_NO_GPU == 3 && SGEMM_CUDA_ERROR == 4 && SGEMM_OUT_OF_MEMORY == 5, "statuses");
_Static_assert(SGEMM_ROW_MAJOR == 101 && SGEMM_COL_MAJOR == 102, "orders");
_Static_assert(SGEMM_NO_TRANS == 111 && SGEMM_TRANS == 112 && SGEMM_CONJ_TRANS == 113, "ops");

/* A declaration that disagrees with the header does not compile. */
typedef int64_t I;
typedef const float* In;
const char *sgemm_version(void), *sgemm_last_error(void), *sgemm_last_kernel(void);
const char* sgemm_kernel_name(int);
int sgemm_kernel_count(void), sgemm_kernel_available(const char*), sgemm_release_workspace(void);
int sgemm_run(const char*, I, I, I, float, In, I, In, I, float, float*, I, void*);
int sgemm_blas(int, int, int, I, I, I, float, In, I, In, I, float, float*, I, void*);
int sgemm_blas_strided_batched(int, int, int, I, I, I, float, In, I, I, In, I, I, float, float*, I,
                               I, I, void*);
int sgemm_auto_choice(I, I, I, In, I, In, I, In, I, const char**);
void sgemm_count_recomputed(uint64_t*), sgemm_set_workspace_limit(I);
I sgemm_last_workspace(void);

static float a[12], b[12], c[12];

static int run(const char* kernel, I m, I lda, I ldb, I ldc) {
  return sgemm_run(kernel, m, 3, 4, 1.0f, a, lda, b, ldb, 0.0f, c, ldc, NULL);
}

static int blas(int order, int trans_a, int trans_b, I lda, I ldb, I ldc) {
  return sgemm_blas(order, trans_a, trans_b, 2, 3, 4, 1.0f, a, lda, b, ldb, 0.0f, c, ldc, NULL);
}

static int batched(I stride_a, I stride_b, I stride_c) {
  return sgemm_blas_strided_batched(SGEMM_ROW_MAJOR, SGEMM_NO_TRANS, SGEMM_TRANS, 2, 3, 2, 1.0f, a,
                                    2, stride_a, b, 2, stride_b, 0.0f, c, 3, stride_c, 2, NULL);
}

int main(void) {
  assert(strchr(sgemm_version(), '.') && !*sgemm_last_error());

  /* Later rungs may come between these. */
  char names[] =
      "v0_naive v1_coalesce v1b_cacheblock v2_smem v2b_bankfree v2c_doublebuffer v3_1dtile "
      "v4_2dtile v5_vectorize v6_warptile v6b_ptx v6c_streamk strided v7_wmma v7b_wmma_tf32 "
      "v7c_wmma_async v7d_mma v8_wgmma v8b_cluster v8c_fp16 v9_tf32x3 v9a_portable v9b_fp16x3 "
      "v9c_fused v9d_blockscale auto cublas cublas_tf32";
  int index = 0;
  for (const char* name = strtok(names, " "); name; name = strtok(NULL, " ")) {
    while (index < sgemm_kernel_count() && strcmp(sgemm_kernel_name(index), name)) ++index;
    assert(index < sgemm_kernel_count() && sgemm_kernel_available(name) == SGEMM_NO_GPU);
  }
  assert(!sgemm_kernel_name(-1) && !sgemm_kernel_name(sgemm_kernel_count()));
  assert(sgemm_kernel_available("absent") == SGEMM_INVALID_ARGUMENT);
  assert(strstr(sgemm_last_error(), "absent"));

  sgemm_set_workspace_limit(0);
  sgemm_count_recomputed(NULL);
  assert(run("auto", 0, 4, 3, 3) == SGEMM_OK);
  assert(run("auto", 2, 4, 3, 3) == SGEMM_NO_GPU);
  assert(!*sgemm_last_kernel() && sgemm_last_workspace() == 0);
  assert(run("auto", -1, 4, 3, 3) == SGEMM_INVALID_ARGUMENT);
  assert(run("auto", 2, 3, 3, 3) == SGEMM_INVALID_ARGUMENT);
  assert(run("auto", 2, 4, 2, 3) == SGEMM_INVALID_ARGUMENT);
  assert(run("auto", 2, 4, 3, 2) == SGEMM_INVALID_ARGUMENT);

  assert(blas(SGEMM_ROW_MAJOR, SGEMM_TRANS, SGEMM_CONJ_TRANS, 2, 4, 3) == SGEMM_NO_GPU);
  assert(blas(SGEMM_COL_MAJOR, SGEMM_NO_TRANS, SGEMM_NO_TRANS, 2, 4, 2) == SGEMM_NO_GPU);
  assert(blas(SGEMM_ROW_MAJOR, SGEMM_NO_TRANS, SGEMM_NO_TRANS, 2, 4, 3) == SGEMM_INVALID_ARGUMENT);
  assert(blas(0, SGEMM_NO_TRANS, SGEMM_NO_TRANS, 4, 4, 4) == SGEMM_INVALID_ARGUMENT);

  assert(batched(4, 6, 6) == SGEMM_NO_GPU && batched(0, 0, 6) == SGEMM_NO_GPU);
  assert(batched(-4, 6, 6) == SGEMM_INVALID_ARGUMENT);
  assert(batched(4, 6, 5) == SGEMM_INVALID_ARGUMENT); /* The two Cs overlap. */

  const char* choice = NULL;
  assert(sgemm_auto_choice(0, 3, 4, NULL, 4, NULL, 3, NULL, 3, &choice) == SGEMM_OK && !*choice);
  assert(sgemm_auto_choice(2, 3, 4, a, 4, b, 3, c, 3, &choice) == SGEMM_NO_GPU);
  assert(sgemm_auto_choice(2, 3, 4, a, 4, b, 3, c, 3, NULL) == SGEMM_INVALID_ARGUMENT);
  assert(sgemm_release_workspace() == SGEMM_NO_GPU);
  return 0;
}
