// v7c_wmma_async: the same with cp.async double buffering.
//
// Tensor cores finish a tile quickly, and v7b then waits for the next. Here the next pair of tiles
// is copied in the background while this pair is multiplied. The copies need no registers, so the
// tiles can also be wider and deeper.
//
//   deno task bench --kernels v7c_wmma_async
#include <mma.h>

#include "common/cp_async.cuh"
#include "common/reduced.cuh"
#include "common/tf32.cuh"
#include "common/tile_walker.cuh"
#include "common/wmma_tf32.cuh"

namespace sgemm {
namespace {
namespace wmma = nvcuda::wmma;

constexpr int BM = tunable("BM", 128);   // tune: 64 128 256
constexpr int BN = tunable("BN", 256);   // tune: 64 128 256
constexpr int WM = tunable("WM", 64);    // tune: 32 64
constexpr int WN = tunable("WN", 64);    // tune: 32 64
constexpr int FM = 16, FN = 16, FK = 8;  // one WMMA operation
// The most k in a tile. With DEPTH=32 and BN=128 the tile is v7b's, and only the copying is new.
constexpr int DEPTH = tunable("DEPTH", 64);
// The padding shifts successive rows to different banks.
template <int BK>
constexpr int kPitchA = BK + 4;
constexpr int kPitchB = BN + 8;
constexpr int kThreads = BM / WM * (BN / WN) * 32;
constexpr int kThreadsPerSm = WM * WN <= 64 * 32 ? 512 : 256;
static_assert(BM % WM == 0 && BN % WN == 0, "warp tiles must cover the block tile exactly");
static_assert(WM % FM == 0 && WN % FN == 0, "tiles are made of whole fragments");
static_assert(kThreads <= kThreadsPerSm, "the block's accumulators must fit in one SM");

using Operand = float;

template <int BK>
struct alignas(32) Tiles {
  static_assert(BK % FK == 0, "tiles are made of whole fragments");
  Operand a[BM][kPitchA<BK>];
  Operand b[BK][kPitchB];
};

template <int BK>
union Shared {
  Tiles<BK> tiles[2];
  float results[kThreads / 32][FM][FN];
};

// A copy that bypasses the registers cannot round, so each warp rounds the fragments it loads.
template <int kPitch, typename Fragment>
__device__ void loadRounded(Fragment& fragment, const Operand* from) {
  loadFragment<kPitch>(fragment, from);
  for (float& x : fragment.x) x = roundToTf32(x);
}

template <typename Tile, typename Walker>
__device__ void copyTile(Tile& tile, Walker& walker, int rows, int cols) {
  walker.copyNext(rows, cols, [&](int down, const float* from, bool exists) {
    copyAsyncOrZero<16>(sharedAddress(&tile[walker.row + down][walker.col]), from, exists);
  });
}

template <int BK>
__global__ void __launch_bounds__(kThreads, kThreadsPerSm / kThreads) fragments(Gemm g) {
#if SGEMM_SM80  // older targets have no TF32 fragments
  auto& shared = dynamicShared<Shared<BK>>();
  const Corner corner = blockCorner<BM, BN>(g);
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int warpRow = warp / (BN / WN) * WM, warpCol = warp % (BN / WN) * WN;

  wmma::fragment<wmma::accumulator, FM, FN, FK, float> sum[WM / FM][WN / FN];
  for (auto& row : sum) {
    for (auto& fragment : row) wmma::fill_fragment(fragment, 0.0f);
  }

  TileWalker<BM, BK, kThreads> fromA(g.a + corner.row * g.lda, g.lda, BK);
  TileWalker<BK, BN, kThreads> fromB(g.b + corner.col, g.ldb, BK * g.ldb);
  const int rows = inside<BM>(g.m - corner.row), cols = inside<BN>(g.n - corner.col);
  const auto requestA = [&](Tiles<BK>& tiles, Index k0) {
    copyTile(tiles.a, fromA, rows, inside<BK>(g.k - k0));
  };
  const auto requestB = [&](Tiles<BK>& tiles, Index k0) {
    copyTile(tiles.b, fromB, inside<BK>(g.k - k0), cols);
    commitCopies();
  };
  int buffer = 0;
  requestA(shared.tiles[buffer], 0);
  requestB(shared.tiles[buffer], 0);
  for (Index k0 = 0; k0 < g.k; k0 += BK, buffer ^= 1) {
    waitForCopies<0>();
    __syncthreads();  // these tiles are complete, and nobody still reads the other pair
    const Tiles<BK>& tiles = shared.tiles[buffer];

#pragma unroll
    for (int k = 0; k < BK; k += FK) {
      wmma::fragment<wmma::matrix_a, FM, FN, FK, wmma::precision::tf32, wmma::row_major> a;
      wmma::fragment<wmma::matrix_b, FM, FN, FK, wmma::precision::tf32, wmma::row_major> b[WN / FN];
#pragma unroll
      for (int j = 0; j < WN / FN; ++j) {
        loadRounded<kPitchB>(b[j], &tiles.b[k][warpCol + j * FN]);
      }
#pragma unroll
      for (int i = 0; i < WM / FM; ++i) {
        loadRounded<kPitchA<BK>>(a, &tiles.a[warpRow + i * FM][k]);
#pragma unroll
        for (int j = 0; j < WN / FN; ++j) wmma::mma_sync(sum[i][j], a, b[j], sum[i][j]);
      }
      // Spread out here, the copies' own instructions hide behind the multiplications.
      constexpr int kFirstRequest = BK / 4 / FK * FK;
      if (k == kFirstRequest) requestA(shared.tiles[buffer ^ 1], k0 + BK);
      if (k == kFirstRequest + FK) requestB(shared.tiles[buffer ^ 1], k0 + BK);
    }
  }
  waitForCopies<0>();  // the last request was for zeros beyond k
  __syncthreads();     // the tiles are free for the results

  // WMMA does not say which lane holds which element, so results pass through shared memory.
  auto& results = shared.results[warp];
#pragma unroll
  for (int i = 0; i < WM / FM; ++i) {
#pragma unroll
    for (int j = 0; j < WN / FN; ++j) {
      wmma::store_matrix_sync(&results[0][0], sum[i][j], FN, wmma::mem_row_major);
      __syncwarp();
      for (int row = lane / 4, col = lane % 4 * 4; row < FM; row += 8) {
        storeC4<true>(g, corner.row + warpRow + i * FM + row, corner.col + warpCol + j * FN + col,
                      &results[row][col]);
      }
      __syncwarp();
    }
  }
#endif
}

// No register holds a tile in flight any more, so only shared memory limits how deep one can be.
// Take the deepest that this GPU has room for: it means fewer barriers.
template <int BK>
cudaError_t runDeepest(const Gemm& g, const Call& call) {
  constexpr int kBytes = sizeof(Shared<BK>);
  if constexpr (BK > 16) {
    if (kBytes > call.device.sharedBytesPerBlock) return runDeepest<BK / 2>(g, call);
  }
  return launch(fragments<BK>, {tileCount<BM, BN>(g), kThreads, kBytes}, call.stream, g);
}

cudaError_t run(const Gemm& g, const Call& call) { return runDeepest<DEPTH>(g, call); }

const Registration rung(Rung("v7c_wmma_async", run)
                            .after("v7b_wmma_tf32")
                            .about("WMMA on TF32 with cp.async double buffering")
                            .on(Needs::Sm80)
                            .computes(Arithmetic::Tf32, kTf32Numerics)
                            .takes(kFloat4Rule, refuseUnlessFloat4s));

}  // namespace
}  // namespace sgemm
