// A copy of cuBLAS called NAME. It aborts if it is asked about another copy's handle.
#include <cstdlib>
#include <cstring>

#include "mock.h"

int cublasCreate_v2(Handle* handle) { return *handle = NAME, 0; }

int cublasSgemm_v2(SGEMM_PARAMETERS) {
  return std::printf("%s got a handle of %s\n", NAME, handle), 0;
}

#define DEFINE_GETTER(name, Value)                    \
  extern "C" int name(Handle handle, Value* value) {  \
    if (std::strcmp(handle, NAME) != 0) std::abort(); \
    return *value = {}, 0;                            \
  }

DEFINE_GETTER(cublasGetStream_v2, void*)
DEFINE_GETTER(cublasGetMathMode, int)
DEFINE_GETTER(cublasGetPointerMode_v2, int)
