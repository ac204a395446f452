// Makes a plugin of a file that is no rung. The file is compiled apart, with only sgemmCall added,
// so that none of its names or macros can meet ours.
#include <climits>
#include <cstring>

#include "binding.h"
#include "plugin.cuh"

// `sizes` are m, n, k, lda, ldb and ldc.
extern "C" cudaError_t sgemmCall(int candidateIndex, const int* slots, const int* sizes,
                                 void* const* matrices, float alpha, float beta,
                                 cudaStream_t stream);

namespace sgemm {

cudaError_t callBound(const Gemm& g, cudaStream_t stream) {
  const int sizes[] = {int(g.m), int(g.n), int(g.k), int(g.lda), int(g.ldb), int(g.ldc)};
  void* const matrices[] = {const_cast<float*>(g.a), const_cast<float*>(g.b), g.c};
  const Binding& binding = sgemmBinding;
  if (binding.zeroesOutput) {
    const std::size_t bytes = g.m * g.n * getElementBytes(binding.formats[2].element);
    if (binding.usesHostPointers) {
      std::memset(g.c, 0, bytes);
    } else {
      cudaMemsetAsync(g.c, 0, bytes, nullptr);
    }
  }
  return sgemmCall(binding.candidateIndex, binding.slots, sizes, matrices, g.alpha, g.beta, stream);
}

namespace {

const char* refuse(const Gemm& g, const Device&) {
  return g.m > INT_MAX || g.k > INT_MAX || g.lda > INT_MAX || g.ldb > INT_MAX || g.ldc > INT_MAX
             ? "its sizes are ints"
             : nullptr;
}

cudaError_t run(const Gemm& g, const Call& call) {
  const Gemm exchanged = {g.n, g.m, g.k, g.alpha, g.b, g.ldb, g.a, g.lda, g.beta, g.c, g.ldc};
  const Gemm& problem = sgemmBinding.exchangesOperands ? exchanged : g;
  return (callConverted ? callConverted : callBound)(problem, call.stream);
}

const Registration rung(Rung("yours", run).takes("sizes that fit an int", refuse));

}  // namespace
}  // namespace sgemm
