// v9c_fused: the TF32 split inside a wgmma pipeline, for small, thin, deep and shallow shapes.
//
// v9b rewrites A and B before it multiplies them. That pays only when each element is used many
// times. With 64 rows, or a small C and a huge k, the rewriting takes longer than the product. TF32
// needs no scale, so here each stage is split as it arrives and memory is read just once:
//
//   loaders     ask TMA for FP32 tiles, or copy them word by word if they are not aligned
//   splitters   split the tile of A, in shared memory
//   consumers   split their fragments of B in registers, and multiply as v8 does
//
// The first two are in engine/split/rings.cuh. The work is dealt out by v6c's stream-K schedule, to
// one lasting block on each SM. A "hard" stage, which holds a value outside the split's range, is
// multiplied in FP32 instead: see engine/split/plain_stage.cuh.
//
//   deno task bench --kernels v9c_fused --shapes 64x4096x4096,128x128x65536
#include "engine/schedule/stream_k.cuh"
#include "engine/split/plain_stage.cuh"
#include "engine/split/rings.cuh"

namespace sgemm {
namespace {

// Waits for the stage. All the consumers get the same answer, so all or none issue its wgmmas.
template <int BM>
__device__ bool foundHard(const Cursor<BM>& at) {
  at.shared.split[at.slot].wait(at.lap);
  return __any_sync(~0u, at.shared.findings[at.slot].early);
}

// The product over one stage, in a fresh accumulator. False if this warp must do it in FP32.
template <int BM>
__device__ bool trySlice(float (&slice)[BM / 2], const TransposedTile<BM>& tile,
                         const Cursor<BM>& at) {
  float b[BK / FK][4], bHi[BK / FK][4], bLo[BK / FK][4];
  RangeCheck range;
  at.shared.split[at.slot].wait(at.lap);
  const unsigned early = at.shared.findings[at.slot].early;
  tile.readFragments(b, at.stage().b);
#pragma unroll
  for (int step = 0; step < BK / FK; ++step) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      range.add(b[step][i]);
      const Split parts = split(b[step][i]);
      bHi[step][i] = parts.hi, bLo[step][i] = parts.lo;
    }
    pinRegisters(bHi[step]), pinRegisters(bLo[step]);
  }
  if (__any_sync(~0u, early)) return false;

  const Descriptor aHi = Descriptor::of(at.splitA().hi), aLo = Descriptor::of(at.splitA().lo);
  beginWgmmas();
  // Small terms first, while the accumulator is too small for its truncation to matter.
  wgmmaTf32<false>(slice, bLo[0], aHi);
#pragma unroll
  for (int step = 1; step < BK / FK; ++step) wgmmaTf32<true>(slice, bLo[step], aHi + step);
#pragma unroll
  for (int step = 0; step < BK / FK; ++step) wgmmaTf32<true>(slice, bHi[step], aLo + step);
#pragma unroll
  for (int step = 0; step < BK / FK; ++step) wgmmaTf32<true>(slice, bHi[step], aHi + step);
  commitWgmmas();
  const bool hard = __any_sync(~0u, range.hard());
  waitForWgmmas<0>();  // meanwhile the other warpgroup keeps the tensor cores busy
  pinRegisters(slice);
  if (hard) at.shared.findings[at.slot].late = 1;
  return !hard;
}

template <int BM>
__device__ void multiplyPiece(const Gemm& g, const Piece& piece, Cursor<BM>& at,
                              unsigned long long* recomputed) {
  int left = piece.kEnd - piece.kBegin, hardDepth = 0;
  prefetchC<BM, BN, kConsumers>(piece.out, {0, 0});
  if (warpgroupIndex() * BN / 2 >= piece.out.n) {  // all its columns lie outside C
    for (; left > 0; left -= BK, at.release()) at.shared.split[at.slot].wait(at.lap);
    return;
  }

  TransposedTile<BM> tile;
  while (true) {
    float slice[BM / 2] = {};
    for (; left > 0 && trySlice(slice, tile, at); left -= BK) {
      at.release();
#pragma unroll
      for (int i = 0; i < BM / 2; ++i) tile.sum[i] += slice[i];
    }
    if (left <= 0) break;
    PlainSums<BM> plain;
    do {
      plain.add(at.stage(), left);
      at.release(), hardDepth += min(left, BK), left -= BK;
    } while (left > 0 && foundHard(at));
    plain.addTo(tile, at.shared.handovers[tile.warp]);
  }

  if (holdsFloat4s(piece.out.c, piece.out.n, piece.out.ldc)) {
    tile.store(piece.out, {0, 0});
  } else {
    storeByRows(piece.out, tile, at.shared.handovers);
  }
  if (hardDepth && recomputed) {
    const int cols = tile.member == 0 ? inside<2>(g.n - piece.corner.col - tile.col) : 0;
    const Index area = piece.out.m * __reduce_add_sync(~0u, cols);
    if (threadIdx.x % 32 == 0) atomicAdd(recomputed, area * hardDepth);
  }
}

template <int BM>
__global__ void __launch_bounds__(FusedTile<BM>::kThreads, 1)
    fusedTiles(Gemm g, const __grid_constant__ Sources in, Schedule schedule,
               unsigned long long* recomputed) {
  Cursor<BM> at;
  const bool copying = in.copyA || in.copyB;
  // A warp would set up its lanes' barriers one after another, so each stage has its own warp.
  if (const int own = warpIndex(); own < FusedTile<BM>::STAGES && threadIdx.x % 32 == 0) {
    at.shared.loaded[own].init(1 + (copying ? kLoaders : 0));
    at.shared.split[own].init(kSplitters);
    at.shared.empty[own].init(kConsumers / 32);
    at.shared.findings[own] = {0, 1};  // so the first stages are looked at
  }
  __syncthreads();
  letNextKernelStart();
  const auto forEachPiece = [&](auto visit) {
#pragma unroll 1
    for (unsigned block = blockIdx.x; block < schedule.blocks(); block += gridDim.x) {
      schedule.forEachPiece<BM, BN, BK>(g, block, visit);
    }
  };

  if (threadIdx.x < kConsumers) {
    SM90A_ASM("setmaxnreg.inc.sync.aligned.u32 208;");
    forEachPiece([&](const Piece& piece) { multiplyPiece(g, piece, at, recomputed); });
  } else if (threadIdx.x < kConsumers + kSplitters) {
    SM90A_ASM("setmaxnreg.dec.sync.aligned.u32 56;");
    forEachPiece([&](const Piece& piece) { splitPiece(g, piece, at); });
  } else {
    SM90A_ASM("setmaxnreg.dec.sync.aligned.u32 40;");
    if (!copying && threadIdx.x % kLoaders != 0) return;
    forEachPiece([&](const Piece& piece) { loadPiece(g, in, piece, at); });
    waitForAllCopies();
  }
}

template <int BM>
struct KernelOf<FusedTile<BM>> {
  static cudaError_t start(const Gemm& g, const Call& call, Grid grid, const Schedule& schedule) {
    constexpr CUtensorMapDataType kType = CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
    Sources in{{}, !tmaCanRead(g.a, g.lda), !tmaCanRead(g.b, g.ldb)};
    cudaError_t error = cudaSuccess;
    if (!in.copyA) error = describeMatrix(in.maps.a, kType, g.a, g.m, g.k, g.lda, BM);
    if (!in.copyB && !error) error = describeMatrix(in.maps.b, kType, g.b, g.k, g.n, g.ldb, BK);
    if (error != cudaSuccess) return error;
    grid.blocks = std::min<Index>(grid.blocks, call.device.smCount);
    return launch(fusedTiles<BM>, grid, call.stream, g, in, schedule, call.recomputed);
  }
};

planning::Plan plan(const Gemm& g, const Device& device) {
  constexpr auto kModel = planning::Model::Fused;
  return planning::fastest(g, device,
                           {
                               streamed<FusedTile<128>>(kModel),
                               streamed<FusedTile<64>>(kModel),
                               streamed<FusedTile<32>>(kModel),
                           });
}

const Registration rung(
    Rung("v9c_fused", plan)
        .after("v9b_fp16x3")
        .about("the TF32 split inside a wgmma pipeline, for thin and deep shapes")
        .on(Needs::Sm90a)
        .computes(
            Arithmetic::Fp32Split,
            "operands split into two TF32 terms, slices of 32 summed in FP32; stages with "
            "values under 2^-103 or over 2^60 are multiplied in plain FP32; FP32's full range")
        .takes("any stride and alignment; m, n and k below 2^31", refuseBeyondTmaExtent));

}  // namespace
}  // namespace sgemm
