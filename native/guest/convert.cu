// On a GPU, gives a user's code its matrices in its own element type, layout and address space.
// The conversions are part of the call, and so of its time.
#include <vector>

#include "elements.cuh"

namespace sgemm {
namespace {

constexpr int kThreads = 256;

struct View {
  void* data;
  Index stride;
  OperandFormat format;

  __device__ Index getIndex(Index row, Index col) const {
    return format.isColumnMajor ? col * stride + row : row * stride + col;
  }
};

__global__ void convertMatrix(View to, View from, Index rows, Index cols) {
  const Index index = Index{blockIdx.x} * kThreads + threadIdx.x;
  const Index row = index / cols, col = index % cols;
  if (row >= rows) return;
  storeElement(to.data, to.getIndex(row, col), to.format.element,
               loadElement(from.data, from.getIndex(row, col), from.format.element));
}

// One of A, B and C. Its buffers only grow, so that no timed call allocates.
class Operand {
 public:
  // Replaces `data` and `stride` with those that the user's code gets.
  template <typename Float>
  void load(Float*& data, Index& stride, Index rows, Index cols, OperandFormat format) {
    rows_ = rows, cols_ = cols;
    original_ = converted_ = {const_cast<float*>(data), stride, {}};
    converted_.stride = stride = format.convertStride(rows, cols, stride);
    const auto [major, minor] =
        format.isColumnMajor ? std::pair(cols, rows) : std::pair(rows, cols);
    bytes_ = ((major - 1) * stride + minor) * getElementBytes(format.element);
    if (!format.isNative()) {
      if (bytes_ > capacity_) cudaFree(device_), cudaMalloc(&device_, capacity_ = bytes_);
      converted_.data = device_, converted_.format = format;
      convert(converted_, original_);
    }
    data = static_cast<Float*>(converted_.data);
    if (!sgemmBinding.usesHostPointers) return;
    host_.resize(bytes_);
    cudaMemcpy(host_.data(), converted_.data, bytes_, cudaMemcpyDeviceToHost);
    data = reinterpret_cast<Float*>(host_.data());
  }

  void store() {
    if (sgemmBinding.usesHostPointers)
      cudaMemcpy(converted_.data, host_.data(), bytes_, cudaMemcpyHostToDevice);
    if (!converted_.format.isNative()) convert(original_, converted_);
  }

 private:
  void convert(View to, View from) const {
    convertMatrix<<<ceilDiv(rows_ * cols_, kThreads), kThreads>>>(to, from, rows_, cols_);
  }

  View original_, converted_;
  Index rows_, cols_, bytes_, capacity_ = 0;
  void* device_ = nullptr;
  std::vector<char> host_;
};

}  // namespace

// All of it is on the default stream, which is the one that most users' launches are on.
cudaError_t callConverted(const Gemm& problem, cudaStream_t) {
  static Operand a, b, c;
  Gemm g = problem;
  a.load(g.a, g.lda, g.m, g.k, sgemmBinding.formats[0]);
  b.load(g.b, g.ldb, g.k, g.n, sgemmBinding.formats[1]);
  c.load(g.c, g.ldc, g.m, g.n, sgemmBinding.formats[2]);
  const cudaError_t error = callBound(g, nullptr);
  c.store();
  return error != cudaSuccess ? error : cudaGetLastError();
}

}  // namespace sgemm
