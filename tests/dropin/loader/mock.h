// The little of cuBLAS that tells its copies apart. A handle is the name of the copy that made it.
#pragma once

#include <cstdio>

using Handle = const char*;

#define SGEMM_PARAMETERS                                                                    \
  Handle handle, int opA, int opB, int m, int n, int k, const float *alpha, const float *a, \
      int lda, const float *b, int ldb, const float *beta, float *c, int ldc
#define SGEMM_ARGUMENTS handle, opA, opB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc

extern "C" {
int cublasCreate_v2(Handle* handle);
int cublasSgemm_v2(SGEMM_PARAMETERS);
}
