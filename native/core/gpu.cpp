#include "gpu.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <vector>

#include "common/driver.cuh"
#include "status.h"

namespace sgemm {
namespace {

std::string explainNoGpu(cudaError_t error) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (error == cudaErrorStubLibrary || driver == 0) return "no NVIDIA driver is installed";
  if (error == cudaErrorInsufficientDriver) {
    return "the NVIDIA driver supports CUDA " + cudaVersionText(driver) +
           ", and this library was built with CUDA " + cudaVersionText(CUDART_VERSION);
  }
  if (error == cudaSuccess || error == cudaErrorNoDevice) return "no CUDA device is visible";
  return std::string("CUDA could not start: ") + cudaGetErrorString(error);
}

struct Machine {
  Machine() {
    int count = 0;  // Without a driver, cudaGetDeviceCount leaves it unwritten.
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess || count == 0) {
      noGpu = explainNoGpu(error);
      cudaGetLastError();
    } else {
      gpus = std::vector<std::atomic<const Gpu*>>(count);
    }
  }
  std::optional<std::string> noGpu;
  std::mutex mutex;
  std::vector<std::atomic<const Gpu*>> gpus;  // each is opened on first use
};

// Never destroyed: CUDA may have shut down by the time static destructors run.
Machine& machine() {
  static Machine* const instance = new Machine;
  return *instance;
}

// A pool of our own leaves the settings of the program's default pool alone. It keeps what it has
// allocated, so only the first call of a size pays for mapping memory. `maxBytes` is 0 for no
// limit.
cudaMemPool_t createPool(int index, [[maybe_unused]] std::size_t maxBytes) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = index;
#if CUDART_VERSION >= 12020
  properties.maxSize = maxBytes;
#endif
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "creating the workspace pool");
  std::uint64_t keepEverything = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keepEverything),
        "configuring the workspace pool");
  // By default a full pool makes one stream wait for another's memory, which deadlocks if that
  // stream is waiting in a collective.
  int allowWaits = 0;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &allowWaits),
        "configuring the workspace pool");
  return pool;
}

// A program may have counted on nearly all of the memory, so the drop-in holds at most 1/64 of it.
// The driver maps a pool in granules, and one granule is left for the kernels' code.
std::size_t computeBoundedPoolBytes() {
  constexpr std::size_t kMemoryDivisor = 64, kGranuleBytes = 32 << 20;
  int driverVersion = 0;
  check(cudaDriverGetVersion(&driverVersion), "querying the driver");
  if (std::min(driverVersion, CUDART_VERSION) < 12020) return 0;  // A pool has no maxSize.
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total), "querying GPU memory");
  const std::size_t granuleCount = total / kMemoryDivisor / kGranuleBytes;
  return granuleCount ? (granuleCount - 1) * kGranuleBytes : 0;
}

Gpu open(int index) {
  const auto attribute = [index](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, index), "querying the GPU");
    return value;
  };
  Device device = {10 * attribute(cudaDevAttrComputeCapabilityMajor) +
                       attribute(cudaDevAttrComputeCapabilityMinor),
                   attribute(cudaDevAttrMultiProcessorCount),
                   attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
                   attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor)};
  if (device.computeCapability == 75) {  // No attribute tells these boards apart.
    cudaDeviceProp properties = {};
    check(cudaGetDeviceProperties(&properties, index), "querying the GPU");
    const auto is = [&](const char* word) { return std::strstr(properties.name, word); };
    device.slowTensorCores = !(is("Tesla T4") || is("T4G") || is("Quadro RTX") || is("TITAN RTX"));
  }
  if (!attribute(cudaDevAttrMemoryPoolsSupported)) return {index, device, nullptr, nullptr, 0};
  const std::size_t boundedBytes = computeBoundedPoolBytes();
  return {index, device, createPool(index, 0),
          boundedBytes ? createPool(index, boundedBytes) : nullptr, boundedBytes};
}

}  // namespace

int gpuCount() { return static_cast<int>(machine().gpus.size()); }

const std::optional<std::string>& whyNoGpu() { return machine().noGpu; }

const Gpu& currentGpu() {
  Machine& state = machine();
  if (state.noGpu) throw Error(SGEMM_NO_GPU, "no GPU: " + *state.noGpu);

  // On a new thread or after a reset there is no context until the runtime needs one, but rungs
  // call the driver directly to encode tensor maps. Freeing null binds a context.
  if (currentContextId() == 0) {
    const RelaxedCapture relaxed;
    check(cudaFree(nullptr), "starting CUDA");
  }

  int index = 0;
  check(cudaGetDevice(&index), "finding the current GPU");
  std::atomic<const Gpu*>& gpu = state.gpus.at(index);
  if (!gpu) {
    const std::lock_guard lock(state.mutex);
    const RelaxedCapture relaxed;
    if (!gpu) gpu = new Gpu(open(index));
  }
  return *gpu;
}

unsigned long long currentContextId() {
  static const auto idOf = driverFunction<decltype(cuCtxGetId)>("cuCtxGetId");
  unsigned long long id = 0;
  return idOf && idOf(nullptr, &id) == CUDA_SUCCESS ? id : 0;
}

Device deviceFor([[maybe_unused]] cudaStream_t stream) {
  Device device = currentGpu().device;
#if CUDA_VERSION >= 12040
  static const auto contextOf = driverFunction<CUresult(CUstream, CUcontext*)>("cuStreamGetCtx");
  static const auto resourcesOf =
      driverFunction<decltype(cuCtxGetDevResource)>("cuCtxGetDevResource", 12040);
  CUcontext context = nullptr;
  CUdevResource own = {};
  if (resourcesOf && contextOf(stream, &context) == CUDA_SUCCESS &&
      resourcesOf(context, &own, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS &&
      int(own.sm.smCount) < device.smCount) {
    device.smCount = own.sm.smCount;
    device.mostClusterBlocks = 2;  // SMs come in pairs, which may lie anywhere on the chip.
  }
#endif
  return device;
}

std::string cudaVersionText(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace sgemm
