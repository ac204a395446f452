// The GPUs of this process, and what the library keeps for each.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "common/rung.cuh"

namespace sgemm {

// Memory pools belong to the device, so all of this outlives cudaDeviceReset().
struct Gpu {
  int index;
  Device device;
  cudaMemPool_t pool;  // for workspaces; null where the driver has no memory pools
  // The drop-in's pool, which never grows past boundedPoolBytes. Null before CUDA 12.2.
  cudaMemPool_t boundedPool;
  std::size_t boundedPoolBytes;
};

int gpuCount();

// Empty when there is a usable GPU.
const std::optional<std::string>& whyNoGpu();

// The calling thread's device, with its context made current. Throws SGEMM_NO_GPU without one.
const Gpu& currentGpu();

// No two contexts of a process ever have the same, so it changes after cudaDeviceReset().
// It is 0 if the thread has no live context.
unsigned long long currentContextId();

// The current context's own State, which is constructed on first use and never destroyed.
template <typename State>
State& getContextState() {
  static std::mutex mutex;
  static auto* const states = new std::map<unsigned long long, State>;
  const unsigned long long contextId = currentContextId();
  const std::lock_guard lock(mutex);
  return (*states)[contextId];
}

// The part of that GPU that work on `stream` runs on. Under a green context it has fewer SMs.
Device deviceFor(cudaStream_t stream);

// While any stream is capturing, CUDA by default rejects set-up calls such as creating a pool, and
// spoils the capture. Ours never touch the captured work, so they are safe to allow.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

// 13000 becomes "13.0".
std::string cudaVersionText(int version);

}  // namespace sgemm
