#include "preload.h"

#include <algorithm>
#include <mutex>
#include <vector>

#include "gpu.h"
#include "registry.h"

namespace sgemm {
namespace {

std::vector<const void*>& getKernelStubs() {
  static auto* const stubs = new std::vector<const void*>;
  return *stubs;
}

struct PreloadState {
  std::once_flag once;
};

}  // namespace

void preloadKernels() {
  std::call_once(getContextState<PreloadState>().once, [] {
    // On any other GPU, loading compiles PTX, which takes seconds for each kernel.
    const std::vector<int>& built = builtArchitectures();
    if (!std::count(built.begin(), built.end(), currentGpu().device.computeCapability)) return;
    cudaFuncAttributes attributes;
    for (const void* stub : getKernelStubs()) {
      // A rung for another GPU has no code to load.
      if (cudaFuncGetAttributes(&attributes, stub) != cudaSuccess) cudaGetLastError();
    }
  });
}

}  // namespace sgemm

// The runtime cannot list a library's kernels, so the linker's --wrap sends nvcc's registration of
// each one through here.
extern "C" {
void __real___cudaRegisterFunction(void**, const char*, char*, const char*, int, uint3*, uint3*,
                                   dim3*, dim3*, int*);

void __wrap___cudaRegisterFunction(void** module, const char* stub, char* function,
                                   const char* name, int threadLimit, uint3* threadIndex,
                                   uint3* blockIndex, dim3* blockSize, dim3* gridSize, int* lanes) {
  sgemm::getKernelStubs().push_back(stub);
  __real___cudaRegisterFunction(module, stub, function, name, threadLimit, threadIndex, blockIndex,
                                blockSize, gridSize, lanes);
}
}
