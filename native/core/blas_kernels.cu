#include "blas_kernels.h"

#include <algorithm>

namespace sgemm {
namespace {

constexpr int kThreads = 256;
constexpr Index kMostBlocks = 1 << 16;

__global__ void __launch_bounds__(kThreads) scale(Product p) {
  const Index step = Index{gridDim.x} * kThreads;
  for (Index i = Index{blockIdx.x} * kThreads + threadIdx.x; i < p.batch * p.m * p.n; i += step) {
    const Index row = i / p.n;
    float* out = p.c + row / p.m * p.strideC + row % p.m * p.ldc + i % p.n;
    *out = p.beta == 0.0f ? 0.0f : p.beta * *out;
  }
}

// A block takes one piece of a row at a time, so that it divides once for many elements.
constexpr int kPiece = 4 * kThreads;

__global__ void __launch_bounds__(kThreads)
    copy(LikeC from, LikeC to, Index m, Index n, Index piecesPerRow, Index pieces) {
  for (Index piece = blockIdx.x; piece < pieces; piece += gridDim.x) {
    const Index line = piece / piecesPerRow, member = line / m, row = line % m;
    const float* __restrict__ in = from.data + member * from.stride + row * from.ld;
    float* __restrict__ out = to.data + member * to.stride + row * to.ld;
    const Index first = piece % piecesPerRow * kPiece + threadIdx.x;
    float values[kPiece / kThreads];
#pragma unroll
    for (int i = 0; i < kPiece / kThreads; ++i) {
      if (first + i * kThreads < n) values[i] = in[first + i * kThreads];
    }
#pragma unroll
    for (int i = 0; i < kPiece / kThreads; ++i) {
      if (first + i * kThreads < n) out[first + i * kThreads] = values[i];
    }
  }
}

}  // namespace

cudaError_t scaleC(const Product& p, cudaStream_t stream) {
  const Index blocks = std::min(ceilDiv(p.batch * p.m * p.n, kThreads), kMostBlocks);
  return launch(scale, {blocks, kThreads}, stream, p);
}

cudaError_t copyLikeC(const Product& p, LikeC from, LikeC to, cudaStream_t stream) {
  const Index piecesPerRow = ceilDiv(p.n, kPiece), pieces = p.batch * p.m * piecesPerRow;
  return launch(copy, {std::min(pieces, kMostBlocks), kThreads}, stream, from, to, p.m, p.n,
                piecesPerRow, pieces);
}

}  // namespace sgemm
