// The products that programs call for: either operand may be stored transposed, and there may be
// a batch of them. A learner's kernel sees none of this, only a Gemm.
#pragma once

#include "common/gemm.cuh"

namespace sgemm {

// With transA, A is stored as k x m. With transB, B is stored as n x k. C is always row-major.
struct Product : Gemm {
  bool transA = false, transB = false;
  Index batch = 1;
  Index strideA = 0, strideB = 0, strideC = 0;  // in floats, from one member to the next
  const float* bias = nullptr;                  // n values that are added to every row of C

  Product(const Gemm& g = {}) : Gemm(g) {}
  bool isGemm() const { return !transA && !transB && batch == 1 && !bias; }
};

// A pointer that has been through shared memory would otherwise get slower, generic accesses.
template <typename T>
__host__ __device__ inline T* inGlobalMemory(T* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

// The rows of op(A), or the columns of op(B). Each is a "line" of k values.
struct Lines {
  const float* data;
  Index count, ld, stride;
  bool alongK;  // whether neighbours in memory are of one line, or of one k

  __host__ __device__ const float* at(Index member, Index line, Index k) const {
    return data + member * stride + (alongK ? line * ld + k : k * ld + line);
  }
  // Whether every run of neighbours starts on a multiple of so many floats. It may end anywhere.
  __host__ __device__ bool aligned(int floats = 4) const {
    return (reinterpret_cast<unsigned long long>(data) / sizeof(float) | ld | stride) % floats == 0;
  }
};

// Where the dot product of line `row` of X with line `col` of Y goes.
struct Target {
  float* c;
  Index ld;
  // These are ints because the compiler would keep a struct's padding in registers.
  int turned;   // whether neighbours in memory are of one column, or of one row
  int partial;  // whether it is a partial sum that is laid out like C, and not C itself
  float alpha, beta;

  __host__ __device__ float* at(Index row, Index col) const {
    return inGlobalMemory(c) + (turned ? col * ld + row : row * ld + col);
  }
  __device__ Target from(Index row, Index col) const {
    return {at(row, col), ld, turned, partial, alpha, beta};
  }
  // Whether every run of neighbours starts on a multiple of so many floats.
  __host__ __device__ bool aligned(int floats = 4) const {
    return (reinterpret_cast<unsigned long long>(c) / sizeof(float) | ld) % floats == 0;
  }
  // With beta = 0, C is never read: it may hold NaN.
  __device__ void store(Index row, Index col, float sum, const float* bias) const {
    float* out = at(row, col);
    sum = bias ? alpha * sum + bias[turned ? row : col] : alpha * sum;
    *out = beta == 0.0f ? sum : sum + beta * *out;
  }
};

// A product as a kernel sees it: every line of X times every line of Y. Kernels treat X and Y
// differently, and computing the transpose of C lets either of A and B take either part.
struct Oriented {
  Lines x, y;
  Target out;
  Index k, batch, strideOut;
  const float* bias;  // null, or a value for each place along a run of neighbours in `out`
};

// X is A, or B if `swapped`.
inline Oriented orient(const Product& p, bool swapped) {
  const bool many = p.batch > 1;
  const Lines a{p.a, p.m, p.lda, many ? p.strideA : 0, !p.transA};
  const Lines b{p.b, p.n, p.ldb, many ? p.strideB : 0, p.transB};
  const Target out{p.c, p.ldc, swapped, false, p.alpha, p.beta};
  return {swapped ? b : a, swapped ? a : b, out, p.k, p.batch, many ? p.strideC : 0, p.bias};
}

}  // namespace sgemm
