// The fake cuBLAS's handle and descriptors, which its callers fill in directly.
#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>

struct cublasContext {
  const char* version;  // of the library that made it, which alone may be given it
  cudaStream_t stream;
  int math, pointers, smCountTarget;
};

// Each descriptor is an array of its attributes' values.
using Attributes = long long[64];

extern "C" const char* fakeVersion();
