// <<<…>>> and the other ways to launch a kernel.
#include <cstring>

#include "../replies.h"
#include "kernel.h"

using namespace emulator;

std::vector<sgemm::Json> emulator::traces;

namespace {

// A small problem that needs more would take minutes.
constexpr S64 kMostThreads = S64{1} << 26;
constexpr int kGridSyncBytes = 32;

std::vector<cudaLaunchConfig_t> configurations;
U32 nextSerial = 1;

[[noreturn]] void leaveUnchecked(const std::string& why) {
  report({Gravity::Unchecked, "unchecked", "the emulator cannot run " + why});
  abandon();
}

cudaError_t refuse(const Kernel& kernel, cudaError_t error, const std::string& why) {
  report({Gravity::Launch, "cannot-launch", kernel.name + " cannot launch: " + why + "."});
  return failWith(error);
}

cudaError_t run(const cudaLaunchConfig_t& config, const void* handle, void** arguments,
                bool cooperative) {
  Kernel& kernel = kernelOf(handle);
  const auto extent = [](dim3 size) { return Extent{size.x, size.y, size.z}; };
  const Extent blocks = extent(config.gridDim), threads = extent(config.blockDim);
  const S64 dynamicBytes = config.dynamicSmemBytes;
  if (const auto refusal = whyRefused(kernel, blocks, threads, dynamicBytes)) {
    return refuse(kernel, refusal->first, refusal->second);
  }
  const Occupancy occupancy = occupancyOf(kernel, volume(threads), dynamicBytes);
  const int resident = occupancy.blocksPerSm * gpu.multiProcessorCount;
  if (cooperative && volume(blocks) > resident) {
    return refuse(kernel, cudaErrorCooperativeLaunchTooLarge,
                  "a cooperative grid may have only the " + std::to_string(resident) +
                      " blocks that the GPU holds at once");
  }
  if (kernel.function->inClusters) leaveUnchecked("clusters of blocks");
  if (volume(blocks) > kMostThreads / (session.tracedBlocks ? 1 : volume(threads))) {
    leaveUnchecked("a grid of " + std::to_string(volume(blocks)) +
                   " blocks, which is far more than the problem needs");
  }

  const Program& program = kernel.program();
  for (std::size_t i = 0; i < program.parameters.size(); ++i) {
    const auto [offset, bytes] = program.parameters[i];
    std::memcpy(kernel.parameters->data + offset, arguments[i], bytes);
  }
  void* gridSync = nullptr;
  if (cooperative) cudaMalloc(&gridSync, kGridSyncBytes), cudaMemset(gridSync, 0, kGridSyncBytes);
  const U32 firstSerial = nextSerial;
  nextSerial += volume(blocks);
  Launch launch = {session,      program,
                   blocks,       threads,
                   dynamicBytes, gpu.multiProcessorCount,
                   resident,     reinterpret_cast<U64>(gridSync),
                   firstSerial,  enqueue(config.stream, firstSerial, nextSerial - 1)};
  session.kernelNames.insert(kernel.name);
  const bool finished = launch.run();
  if (session.tracedBlocks) traces.push_back(describeLaunch(kernel, launch, occupancy));
  if (!finished) abandon();
  return cudaFreeAsync(gridSync, nullptr);
}

cudaLaunchConfig_t plain(dim3 blocks, dim3 threads, size_t bytes, cudaStream_t stream) {
  return {blocks, threads, bytes, stream, nullptr, 0};
}

}  // namespace

cudaError_t cudaLaunchKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                             size_t bytes, cudaStream_t stream) {
  return run(plain(blocks, threads, bytes, stream), kernel, arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 blocks, dim3 threads,
                                        void** arguments, size_t bytes, cudaStream_t stream) {
  return run(plain(blocks, threads, bytes, stream), kernel, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  bool cooperative = false;
  for (unsigned i = 0; i < config->numAttrs; ++i) {
    const auto& [id, padding, value] = config->attrs[i];
    if (id == cudaLaunchAttributeClusterDimension) leaveUnchecked("clusters of blocks");
    cooperative |= id == cudaLaunchAttributeCooperative && value.cooperative;
  }
  return run(*config, kernel, arguments, cooperative);
}

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t bytes, cudaStream_t stream) {
  return configurations.push_back(plain(blocks, threads, bytes, stream)), 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* blocks, dim3* threads, size_t* bytes,
                                       cudaStream_t* stream) {
  if (configurations.empty()) return failWith(cudaErrorMissingConfiguration);
  const cudaLaunchConfig_t& config = configurations.back();
  *blocks = config.gridDim, *threads = config.blockDim;
  *bytes = config.dynamicSmemBytes, *stream = config.stream;
  return configurations.pop_back(), cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                               size_t bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, blocks, threads, arguments, bytes, stream);
}

}  // extern "C"
