#include "workspace.h"

#include <algorithm>
#include <atomic>

#include "gpu.h"
#include "status.h"

namespace sgemm {
namespace {

struct Accounts {
  std::size_t budget = SIZE_MAX;
  Pool pool = Pool::Unbounded;
  std::size_t held = 0, peak = 0, refused = 0;
};

thread_local Accounts accounts;
std::atomic<std::size_t> processLimit{SIZE_MAX};
std::atomic<bool> hasCapturedWorkspace{false};

// Returns false if `stream` is being captured and the request cannot be met. A captured allocation
// only reserves addresses: its memory is found at launch, too late to take another path.
bool prepareCapture(std::size_t bytes, cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &status), "querying the stream");
  if (status != cudaStreamCaptureStatusActive) return true;
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total), "querying GPU memory");
  if (bytes > free) return false;
  hasCapturedWorkspace = true;
  return true;
}

void* takeFromPool(std::size_t bytes, cudaStream_t stream) {
  const Gpu& gpu = currentGpu();
  const cudaMemPool_t pool = accounts.pool == Pool::Bounded ? gpu.boundedPool : gpu.pool;
  const RelaxedCapture relaxed;
  if (!pool || !prepareCapture(bytes, stream)) return nullptr;
  void* memory = nullptr;
  const cudaError_t error = cudaMallocFromPoolAsync(&memory, bytes, pool, stream);
  if (error == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(error, "allocating workspace");  // A bad stream or a dead context is no lack of memory.
  return memory;
}

}  // namespace

void* allocateWorkspace(std::size_t bytes, cudaStream_t stream) {
  const std::size_t limit = std::min(accounts.budget, processLimit.load());
  const bool allowed = bytes <= limit && accounts.held <= limit - bytes;
  void* memory = allowed ? takeFromPool(bytes, stream) : nullptr;
  if (memory) {
    accounts.held += bytes;
    accounts.peak = std::max(accounts.peak, accounts.held);
  } else {
    accounts.refused = bytes;
  }
  return memory;
}

void freeWorkspace(void* memory, std::size_t bytes, cudaStream_t stream) {
  accounts.held -= bytes;
  const RelaxedCapture relaxed;
  // This fails only on a stream that has failed already, which the launch before it reported.
  if (cudaFreeAsync(memory, stream) != cudaSuccess) cudaGetLastError();
}

void beginWorkspaceAccounts(std::size_t budget, Pool pool) { accounts = {budget, pool}; }

std::size_t refusedWorkspaceBytes() { return accounts.refused; }

std::size_t reservedWorkspaceBytes() {
  const Gpu& gpu = currentGpu();
  std::size_t totalBytes = 0;
  for (const cudaMemPool_t pool : {gpu.pool, gpu.boundedPool}) {
    if (!pool) continue;
    std::uint64_t bytes = 0;
    check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes),
          "querying the workspace pool");
    totalBytes += bytes;
  }
  return totalBytes;
}

void releaseWorkspace() {
  const Gpu& gpu = currentGpu();
  check(cudaDeviceSynchronize(), "waiting for the GPU");
  for (const cudaMemPool_t pool : {gpu.pool, gpu.boundedPool}) {
    if (pool) check(cudaMemPoolTrimTo(pool, 0), "releasing workspace");
  }
  // The driver has one pool for all graphs, so this also unmaps the memory of the program's own.
  if (hasCapturedWorkspace) {
    check(cudaDeviceGraphMemTrim(gpu.index), "releasing the workspace of graphs");
  }
}

}  // namespace sgemm

void sgemm_set_workspace_limit(int64_t bytes) {
  sgemm::processLimit = bytes < 0 ? SIZE_MAX : static_cast<std::size_t>(bytes);
}

int64_t sgemm_last_workspace() { return static_cast<int64_t>(sgemm::accounts.peak); }

int sgemm_release_workspace() { return sgemm::guarded(sgemm::releaseWorkspace); }
