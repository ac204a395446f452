// What the GPU test programs share. Their inputs are small integers, on which every kernel of every
// class must give exactly the product that the test's own cuBLAS gives.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cmath>
#include <random>

#include "harness/sgemm_harness.h"
#include "testing.h"

namespace testing {

// Nothing after a CUDA error can be trusted, so it ends the test.
inline void cuda(cudaError_t error, const std::string& what = "CUDA") {
  if (error == cudaSuccess) return;
  std::printf("  %s: %s\n", what.c_str(), cudaGetErrorString(error));
  std::_Exit(1);
}

inline void requireGpu() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) skip("no GPU");
}

inline bool succeeded(int status, const std::string& what) {
  return expect(status == SGEMM_OK, what + ": " + sgemm_last_error());
}

inline std::vector<std::string> availableKernels() {
  std::vector<std::string> names;
  for (int i = 0; i < sgemm_kernel_count(); ++i) {
    const char* name = sgemm_kernel_name(i);
    if (sgemm_kernel_available(name) == SGEMM_OK) names.push_back(name);
  }
  expect(names.size() > 2, std::string("hardly any kernel can run: ") + sgemm_last_error());
  return names;
}

// The reduced rungs and v9_tf32x3 may refuse a shape. Nothing else may.
inline bool mayRefuse(const std::string& kernel) {
  return kernel.rfind("v7", 0) == 0 || kernel.rfind("v8", 0) == 0 || kernel == "v9c_fused";
}

inline cublasHandle_t cublas() {
  static const cublasHandle_t handle = [] {
    cublasHandle_t created = nullptr;
    if (cublasCreate(&created) != CUBLAS_STATUS_SUCCESS) cuda(cudaErrorUnknown, "cublasCreate");
    return created;
  }();
  return handle;
}

inline std::vector<float> smallIntegers(std::size_t count, unsigned seed) {
  std::minstd_rand random(seed + 1);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<int>(random() / 8 % 7) - 3;
  return values;
}

// Values whose sums round, so that another order of addition shows in the bits.
inline std::vector<float> makeNormalValues(std::size_t count, unsigned seed) {
  std::minstd_rand random(seed + 1);
  std::normal_distribution<float> normal;
  std::vector<float> values(count);
  for (float& value : values) value = normal(random);
  return values;
}

// Allocates all of the GPU's free memory but `spareBytes`, and returns the allocations.
inline std::vector<void*> fillDeviceMemory(std::size_t spareBytes) {
  void *spare = nullptr, *memory = nullptr;
  cuda(cudaMalloc(&spare, spareBytes));
  std::vector<void*> allocations;
  for (std::size_t bytes = std::size_t{1} << 38; bytes >= 2 << 20; bytes /= 2) {
    while (cudaMalloc(&memory, bytes) == cudaSuccess) allocations.push_back(memory);
  }
  cudaGetLastError();
  cuda(cudaFree(spare));
  return allocations;
}

// Exactly as large as its contents, so that compute-sanitizer sees any access beyond them.
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t count) : count_(count) {
    cuda(cudaMalloc(&data, count * sizeof(float)), "cudaMalloc");
  }
  explicit DeviceArray(const std::vector<float>& host) : DeviceArray(host.size()) { write(host); }
  ~DeviceArray() { cudaFree(data); }
  DeviceArray(const DeviceArray&) = delete;

  void write(const std::vector<float>& host) {
    cuda(cudaMemcpy(data, host.data(), bytes(), cudaMemcpyHostToDevice));
    cuda(cudaStreamSynchronize(nullptr));
  }
  void readInto(std::vector<float>& host, cudaStream_t stream, const std::string& what) const {
    host.resize(count_);
    cuda(cudaMemcpyAsync(host.data(), data, bytes(), cudaMemcpyDeviceToHost, stream), what);
    cuda(cudaStreamSynchronize(stream), what);
  }
  std::vector<float> read(const std::string& what = "reading") const {
    std::vector<float> host;
    readInto(host, nullptr, what);
    return host;
  }
  std::size_t bytes() const { return count_ * sizeof(float); }

  float* data = nullptr;

 private:
  std::size_t count_;
};

class Stream {
 public:
  Stream() { cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)); }
  ~Stream() { cudaStreamDestroy(stream_); }
  Stream(const Stream&) = delete;
  operator cudaStream_t() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

struct Shape {
  int m, n, k;
  std::string text() const {
    return std::to_string(m) + "x" + std::to_string(n) + "x" + std::to_string(k);
  }
};

// C := A * B on packed matrices, with its answer. Create them on one thread; use them on any.
class Product {
 public:
  Product(Shape size, unsigned seed)
      : shape(size), a(size.m * size.k), b(size.k * size.n), c(size.m * size.n) {
    refill(seed);
  }

  // New inputs at the same addresses.
  void refill(unsigned seed) {
    const auto [m, n, k] = shape;
    a.write(smallIntegers(m * k, 2 * seed));
    b.write(smallIntegers(k * n, 2 * seed + 1));
    const float one = 1, zero = 0;
    EXPECT(cublasSgemm(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.data, n, a.data, k,
                       &zero, c.data, n) == CUBLAS_STATUS_SUCCESS);
    got_ = expected_ = c.read();
  }

  // C is filled with NaN first, so that an earlier result cannot pass for this one.
  int enqueue(const std::string& kernel, cudaStream_t stream) {
    cuda(cudaMemsetAsync(c.data, 0xff, c.bytes(), stream), kernel);
    return sgemm_run(kernel.c_str(), shape.m, shape.n, shape.k, 1, a.data, shape.k, b.data, shape.n,
                     0, c.data, shape.n, stream);
  }

  void expectRight(const std::string& what, cudaStream_t stream) {
    c.readInto(got_, stream, what + " at " + shape.text());
    expect(got_ == expected_, what + " is wrong at " + shape.text());
  }

  // False if the kernel refused the shape or failed.
  bool runAndCheck(const std::string& kernel, cudaStream_t stream) {
    const int status = enqueue(kernel, stream);
    if (status == SGEMM_UNSUPPORTED && mayRefuse(kernel)) return false;
    if (!succeeded(status, kernel + " at " + shape.text())) return false;
    expectRight(kernel, stream);
    return true;
  }

  const Shape shape;
  DeviceArray a, b, c;

 private:
  std::vector<float> expected_, got_;
};

}  // namespace testing
