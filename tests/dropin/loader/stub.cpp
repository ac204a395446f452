// Defines cuBLAS's names, and forwards them to a cuBLAS 12 that it opens itself.
#include <dlfcn.h>

#include "mock.h"

#define FIND_IN_CUBLAS(name) \
  reinterpret_cast<decltype(name)*>(dlsym(dlopen("./libcublas.so.12", RTLD_LAZY), #name))

int cublasCreate_v2(Handle* handle) { return FIND_IN_CUBLAS(cublasCreate_v2)(handle); }

int cublasSgemm_v2(SGEMM_PARAMETERS) {
  std::puts("stub");
  return FIND_IN_CUBLAS(cublasSgemm_v2)(SGEMM_ARGUMENTS);
}
