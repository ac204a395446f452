// kernel<<<blocks, threads, sharedBytes, stream>>>(args...) as a function that returns its error.
#pragma once

#include <cuda_runtime.h>

#include "gemm.cuh"

namespace sgemm {

struct Grid {
  Index blocks;
  int threads;
  // Dynamic shared memory. Give a kernel the same amount every time: the opt-in belongs to the
  // kernel, so two threads that set different values would race.
  int sharedBytes = 0;
  int clusterSize = 1;  // sm_90 and later
  // sm_90 and later: start while the previous kernel drains. The kernel must then call
  // waitForPreviousKernel() before it touches global memory.
  bool startEarly = false;
  int mostSharedBytes = 0;  // for a kernel whose amount varies, what it opts in to every time
};

// One block for each BM x BN tile of C.
template <int BM, int BN>
Index tileCount(const Gemm& g) {
  return ceilDiv(g.m, BM) * ceilDiv(g.n, BN);
}

template <typename... Params, typename... Args>
cudaError_t launch(void (*kernel)(Params...), const Grid& grid, cudaStream_t stream,
                   const Args&... args) {
  constexpr Index kMostBlocks = 0x7fffffff;
  constexpr int kSharedBytesWithoutOptIn = 48 * 1024;
  if (grid.blocks > kMostBlocks) return cudaErrorInvalidConfiguration;
  if (grid.sharedBytes >= kSharedBytesWithoutOptIn) {
    const int bytes = grid.mostSharedBytes ? grid.mostSharedBytes : grid.sharedBytes;
    const cudaError_t error =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    if (error != cudaSuccess) return error;
  }
  cudaLaunchAttribute attributes[2] = {};
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(static_cast<unsigned>(grid.blocks));
  config.blockDim = dim3(grid.threads);
  config.dynamicSmemBytes = grid.sharedBytes;
  config.stream = stream;
  config.attrs = attributes;
  if (grid.clusterSize > 1) {
    cudaLaunchAttribute& cluster = attributes[config.numAttrs++];
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim.x = grid.clusterSize;
    cluster.val.clusterDim.y = cluster.val.clusterDim.z = 1;
  }
  if (grid.startEarly) {
    cudaLaunchAttribute& overlap = attributes[config.numAttrs++];
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
  }
  return cudaLaunchKernelEx(&config, kernel, args...);
}

}  // namespace sgemm
