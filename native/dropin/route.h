// Which cuBLAS a call was meant for. A process may hold none, or several copies, in any scope.
#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>

namespace sgemm::dropin {

// Where a call comes from. The strings are literals, and are compared by address.
struct Site {
  const char* function;
  const char* version;  // the symbol version that the caller was linked against, or null
  const void* caller;   // its return address, or null if dlsym gave it the function
};

// The real function, and those that read its arguments, all from one library.
struct Route {
  void* real;
  bool fromCublas;  // cuBLAS calls cuBLASLt, and such a call is not the program's

  // Null where that library has none.
  decltype(cublasGetStream_v2)* getStream;
  decltype(cublasGetMathMode)* getMathMode;
  decltype(cublasGetPointerMode_v2)* getPointerMode;
  decltype(cublasGetSmCountTarget)* getSmCountTarget;
  decltype(cublasLtMatmulDescGetAttribute)* getMatmulAttribute;
  decltype(cublasLtMatrixLayoutGetAttribute)* getLayoutAttribute;
};

// Null if the process has not loaded the function. A site searches again only after a dlopen or
// dlclose that changed the set of libraries.
const Route* routeFrom(const Site& site);

}  // namespace sgemm::dropin
