// Allocating, copying and filling device memory.
#include <cstring>

#include "runtime.h"

using namespace emulator;

namespace {

// Tracking takes a dozen times as much memory as it tracks.
constexpr std::size_t kMostEmulatedBytes = std::size_t{1} << 30;
constexpr std::size_t kPitchBytes = 512;

cudaError_t allocate(void** pointer, std::size_t bytes, bool onHost) {
  *pointer = nullptr;
  const std::string size = std::to_string(bytes >> 20) + " MiB";
  if (bytes > gpu.totalGlobalMem) {
    report({Gravity::Launch, "out-of-memory", "It asks for " + size + ", more than the GPU has."});
    return failWith(cudaErrorMemoryAllocation);
  }
  auto region =
      std::make_unique<Region>("an allocation", Space::Global, std::min(bytes, kMostEmulatedBytes));
  region->track(storeGrain());
  region->startsDefined = onHost;  // where the host's writes go unseen
  const Region* mapped =
      bytes <= kMostEmulatedBytes ? mapRegion(std::move(region), onHost) : nullptr;
  if (mapped) return *pointer = reinterpret_cast<void*>(mapped->address), cudaSuccess;
  report(
      {Gravity::Unchecked, "unchecked", "the emulator has no room for an allocation of " + size});
  abandon();
}

// Where the host finds a range of device or host memory.
struct Span {
  Region* region;
  S64 offset = 0;
  char* data;

  Span(const void* pointer, std::size_t bytes, const char* call)
      : region(regionAt(reinterpret_cast<U64>(pointer))), data((char*)pointer) {
    if (!region) return;
    offset = reinterpret_cast<U64>(pointer) - region->address, data = region->data + offset;
    if (offset >= 0 && offset <= region->bytes && bytes <= U64(region->bytes - offset)) return;
    report({Gravity::Fault, "bad-call",
            call + (" is given " + std::to_string(bytes)) + " bytes from " +
                region->describe(offset) + ", but " + region->name + " has " +
                std::to_string(region->bytes) + " in all."});
    abandon();
  }
};

// CUDA leaves a copy undefined if its kind contradicts its pointers, and a GPU often forgives it.
// Pinned and managed memory may be on either side, and so may A, B and C, which a file that does
// its own copying takes to be the host's.
void checkSide(const Span& span, bool saidOnDevice, const std::string& role) {
  const Region* region = span.region;
  const bool onEither = region && (region->rows > 0 || region->address == U64(region->data));
  if (span.data && (onEither || saidOnDevice == (region != nullptr))) return;
  const auto side = [](bool onDevice) {
    return onDevice ? "in the GPU's memory" : "in the host's memory";
  };
  report({span.data ? Gravity::Launch : Gravity::Fault, "bad-call",
          "cudaMemcpy is told that its " + role + " is " + side(saidOnDevice) + ", but it is " +
              (span.data ? side(!saidOnDevice) : "a null pointer") + "."});
  if (!span.data) abandon();
}

void checkKind(const Span& target, const Span& source, cudaMemcpyKind kind) {
  if (kind == cudaMemcpyDefault) return;
  const bool both = kind == cudaMemcpyDeviceToDevice;
  checkSide(target, both || kind == cudaMemcpyHostToDevice, "destination");
  checkSide(source, both || kind == cudaMemcpyDeviceToHost, "source");
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t bytes) { return allocate(pointer, bytes, false); }
cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t) {
  return cudaMalloc(pointer, bytes);
}
cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return *pitch = alignUp(width, kPitchBytes), cudaMalloc(pointer, *pitch * height);
}
cudaError_t cudaMallocHost(void** pointer, size_t bytes) { return allocate(pointer, bytes, true); }
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned) {
  return cudaMallocHost(pointer, bytes);
}
cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned) {
  return cudaMallocHost(pointer, bytes);
}
cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return *free = *total = gpu.totalGlobalMem, cudaSuccess;
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) {
  Region* region = regionAt(reinterpret_cast<U64>(pointer));
  if (!pointer) return cudaSuccess;
  if (!region || region->address != reinterpret_cast<U64>(pointer))
    return failWith(cudaErrorInvalidValue);
  if (!region->rows) return unmapRegion(region), cudaSuccess;
  report(
      {Gravity::Fault, "bad-call", "It frees " + region->name + ", which belongs to the caller."});
  abandon();
}
cudaError_t cudaFree(void* pointer) {
  return cudaDeviceSynchronize(), cudaFreeAsync(pointer, nullptr);
}
cudaError_t cudaFreeHost(void* pointer) { return cudaFree(pointer); }

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch,
                              size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t) {
  for (size_t row = 0; row < height; ++row) {
    const Span target((char*)to + row * toPitch, width, "cudaMemcpy");
    const Span source((const char*)from + row * fromPitch, width, "cudaMemcpy");
    if (width) checkKind(target, source, kind);
    std::memmove(target.data, source.data, width);
    if (target.region) target.region->define(target.offset, width);
  }
  return cudaSuccess;
}
cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  cudaStreamSynchronize(nullptr);
  return cudaMemcpy2DAsync(to, toPitch, from, fromPitch, width, height, kind, nullptr);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, 0, from, 0, bytes, 1, kind, stream);
}
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, 0, from, 0, bytes, 1, kind);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  const Region* region = variableAt(symbol);
  if (!region) return failWith(cudaErrorInvalidSymbol);
  return *pointer = reinterpret_cast<void*>(region->address), cudaSuccess;
}
cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  void* start;
  const cudaError_t error = cudaGetSymbolAddress(&start, symbol);
  return error ? error : cudaMemcpy((char*)start + offset, from, bytes, kind);
}
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpyToSymbol(symbol, from, bytes, offset, kind);
}
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  void* start;
  const cudaError_t error = cudaGetSymbolAddress(&start, symbol);
  return error ? error : cudaMemcpy(to, (char*)start + offset, bytes, kind);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  for (size_t row = 0; row < height; ++row) {
    const Span target((char*)to + row * pitch, width, "cudaMemset");
    if (!target.region) return failWith(cudaErrorInvalidValue);
    std::memset(target.data, value, width);
    target.region->define(target.offset, width);
  }
  return cudaSuccess;
}
cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t) {
  return cudaMemset2D(to, pitch, value, width, height);
}
cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return cudaMemset2D(to, 0, value, bytes, 1);
}
cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t) {
  return cudaMemset(to, value, bytes);
}
