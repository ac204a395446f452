#include "common/workspace.cuh"
#include "symmetric.h"

namespace sgemm {
namespace {

constexpr int kTile = 32, kWarps = 8;

enum class Pass { Compare, Mirror };

// One block takes a tile on or below the diagonal, and its mirror image. Tile rows r and
// tileRows - 1 - r together have tileRows + 1 such tiles, which makes the grid a rectangle.
__host__ __device__ Index countBlocksPerMatrix(Index tileRows) {
  return (tileRows + 1) / 2 * (tileRows + 1);
}

// `equalMask` has a word for each row of each upper tile, or is null if every pair is mirrored.
// Compare sets a bit where the two elements of a pair are equal, and Mirror copies those pairs.
template <Pass kPass>
__global__ void __launch_bounds__(kTile* kWarps) visitPairs(Product p, unsigned* equalMask) {
  __shared__ float lowerTile[kTile][kTile + 1];
  const unsigned tileRows = ceilDiv(p.m, kTile), blocksPerMatrix = countBlocksPerMatrix(tileRows);
  const unsigned blockInMatrix = blockIdx.x % blocksPerMatrix;
  unsigned tileRow = blockInMatrix / (tileRows + 1), tileCol = blockInMatrix % (tileRows + 1);
  if (tileCol > tileRow) {
    if (2 * tileRow + 1 == tileRows) return;  // the middle row has no partner
    tileCol -= tileRow + 1, tileRow = tileRows - 1 - tileRow;
  }
  float* c = p.c + blockIdx.x / blocksPerMatrix * p.strideC;
  const Index firstRow = Index{tileRow} * kTile, firstCol = Index{tileCol} * kTile;
  const int lane = threadIdx.x % kTile, warp = threadIdx.x / kTile;

#pragma unroll
  for (int step = 0; step < kTile / kWarps; ++step) {
    const int y = warp + step * kWarps;
    const Index row = firstRow + y, col = firstCol + lane;
    if (row < p.m && col < row) lowerTile[y][lane] = c[row * p.ldc + col];
  }
  __syncthreads();
#pragma unroll
  for (int step = 0; step < kTile / kWarps; ++step) {
    const int y = warp + step * kWarps;
    const Index row = firstCol + y, col = firstRow + lane, word = Index{blockIdx.x} * kTile + y;
    const bool isUpper = col < p.m && row < col;
    if constexpr (kPass == Pass::Compare) {
      const unsigned bits =
          __ballot_sync(~0u, isUpper && c[row * p.ldc + col] == lowerTile[lane][y]);
      if (lane == 0) equalMask[word] = bits;
    } else if (isUpper && (!equalMask || equalMask[word] >> lane & 1) &&
               (!p.bias || p.bias[row] == p.bias[col])) {
      c[row * p.ldc + col] = lowerTile[lane][y];
    }
  }
}

}  // namespace

bool isGramProduct(const Product& p) {
  const Oriented operands = orient(p, false);
  const Lines &a = operands.x, &b = operands.y;
  const auto getStride = [](const Lines& x, bool alongK) { return x.alongK == alongK ? 1 : x.ld; };
  return a.data == b.data && a.stride == b.stride && p.m == p.n && p.m > 1 &&
         getStride(a, false) == getStride(b, false) &&
         (p.k == 1 || getStride(a, true) == getStride(b, true));
}

cudaError_t startSymmetric(const Choice& choice, const Product& p, const Call& call) {
  if (!isGramProduct(p)) return choice.start(p, call);
  const Grid grid = {p.batch * countBlocksPerMatrix(ceilDiv(p.m, kTile)), kTile * kWarps};
  const Workspace mask(p.beta == 0.0f ? 0 : sizeof(unsigned) * kTile * grid.blocks, call.stream);
  if (mask.failed()) {
    // With no split of k, the SIMT kernel does the same operations for both elements of a pair.
    const bool isSymmetric = choice.rung->backstop && !call.device.spareMemory;
    return isSymmetric ? choice.start(p, call) : cudaErrorMemoryAllocation;
  }
  unsigned* const equalMask = mask.at<unsigned>();
  cudaError_t error = cudaSuccess;
  if (equalMask) error = launch(visitPairs<Pass::Compare>, grid, call.stream, p, equalMask);
  if (error == cudaSuccess) error = choice.start(p, call);
  if (error != cudaSuccess) return error;
  return tooLateToRetry(launch(visitPairs<Pass::Mirror>, grid, call.stream, p, equalMask));
}

}  // namespace sgemm
