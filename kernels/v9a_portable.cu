// v9a_portable: FP32 accuracy from three scaled FP16 products, by mma.sync, from sm_75 on.
//
// FP16 has as many significant bits as TF32, at twice the rate, and Turing has it too. What it
// lacks is range, so every slice of 32 values of k is scaled by a power of two before it is split
// into hi + lo. The kernel reads its operands where they lie:
//   1. copy      a slice of X and of Y to shared memory, as FP32
//   2. split     X in registers, and Y in place
//   3. multiply  hi lo + lo hi + hi hi, and add the slice to the sums, which undoes X's scale
//   4. guard     check each sum against what scaling may have lost, and redo in FP32 what fails
// When many tiles read Y, a pre-pass splits it once, and it arrives "packed". Steps 2 and 4 are in
// engine/blockscale/: rows.cuh, columns.cuh and guard.cuh.
//
//   deno task bench --kernels v9a_portable
#include "common/mma.cuh"
#include "engine/blockscale/columns.cuh"
#include "engine/blockscale/copier.cuh"
#include "engine/blockscale/prepass.cuh"
#include "engine/blockscale/quads.cuh"
#include "engine/blockscale/strip.cuh"
#include "engine/tiles/plain.cuh"

namespace sgemm {
namespace {

constexpr int kWarps = 8, kThreads = 32 * kWarps, BM = kWarps * kStrip;

// Each warp multiplies one strip of 16 rows. Before that, the last four copy, while the first few
// split Y unless it comes packed.
template <int kCols, int kStages, bool kPackedY>
struct Tile {
  static constexpr int BN = kCols, STAGES = kStages, kBlocksPerSm = BN <= 96 ? 2 : 1;
  static constexpr bool kPacked = kPackedY;

  struct Stage {
    Box x[BM / 32], y[BN / 32];
  };
  using Plain = PlainTile<kWarps, 1, 1, std::min(BN, 128) / 32, 8>;  // for rejected strips
  union {
    Stage stages[STAGES];
    Stager stagers[kWarps];
    typename Plain::Shared plain;
  };
  // The sums need the registers.
  Copier<BM / 32> copierX;
  Copier<BN / 32> copierY;
  Share share;
  ColumnScale columnScales[BN];
  Line columns[BN];
  ColumnNotes<BN> notes;
  alignas(8) float shrink[2][BN];
};

struct Job {
  Deal deal;
  Lines y;  // what is copied. A packed slice is as long as 32 floats.
  const Line* packedLines;
  unsigned long long* recomputed;
};

__device__ SplitRows scaleAndSplit(const RawRows& raw, RowScale (&scales)[2], int slice) {
  bool mayLose = false;
  const float2 down = findScales(raw, scales, slice, mayLose);
  SplitRows terms = splitRows(raw, down);
  terms.pin();
  if (mayLose) countLosses(raw, down, scales);
  return terms;
}

template <int BN>
__device__ void multiplySlice(float (&sum)[BN / 2], const SplitRows& x, const Box (&y)[BN / 32],
                              int cols) {
  // A line of Y is 32 hi and then 32 lo: four chunks of 16 bytes each, which one ldmatrix reads.
  const unsigned lane = threadIdx.x % 32;
  const unsigned hiAt = sharedAddress(&y[0].words[Box::placeOf(lane % 8, lane / 8 * 4)]);
  const unsigned loAt = sharedAddress(&y[0].words[Box::placeOf(lane % 8, lane / 8 * 4 + 16)]);
  // Each mma waits for the one before it in its chain, so four chains take turns.
  constexpr int kChains = 4;
  unsigned hi[kChains][4], lo[kChains][4];
  const auto load = [](unsigned (&term)[kChains][4], unsigned first, int col) {
#pragma unroll
    for (int chain = 0; chain < kChains; ++chain)
      loadMatrices(term[chain], first + (col + 8 * chain) * kSlice * sizeof(float));
  };
  load(lo, loAt, 0);
#pragma unroll
  for (int col = 0; col < BN; col += 8 * kChains) {
    // The branch also stops the compiler from loading all of Y first and running out of registers.
    if (col > 0 && col >= cols) break;
    load(hi, hiAt, col);
    float slice[kChains][4] = {};
    const auto addProduct = [&](const unsigned (&ofX)[2][4], const unsigned (&ofY)[kChains][4]) {
#pragma unroll
      for (int i = 0; i < 2 * kChains; ++i) {
        mmaFp16(slice[i % kChains], ofX[i / kChains], &ofY[i % kChains][i / kChains * 2]);
      }
    };
    // Small terms first, while the accumulator is too small for its truncation to matter.
    addProduct(x.hi, lo);
    if (col + 8 * kChains < BN) load(lo, loAt, col + 8 * kChains);  // well before it is needed
    addProduct(x.lo, hi), addProduct(x.hi, hi);
    // This addition rounds to nearest, and is what keeps the accuracy.
#pragma unroll
    for (int i = 0; i < 4 * kChains; ++i)
      sum[col / 2 + i] += slice[i / 4][i % 4] * x.down[i / 2 % 2];
  }
}

// Guards and stores the sums, and computes again what is rejected.
template <typename T>
__device__ void finishShare(float (&sum)[T::BN / 2], RowScale (&rowScales)[2], const Job& job,
                            T& shared) {
  const Oriented& p = job.deal.product;
  const Share& s = shared.share;
  const int warp = warpIndex(), own = threadIdx.x;
  if (warp < T::BN / 32) {
    shared.columns[own] = !T::kPacked    ? shared.columnScales[own].describe(s.kBegin, p.k)
                          : own < s.cols ? job.packedLines[s.col + own]
                                         : Line{};
    shared.notes.write(warp, shared.columns[own], s.out.alpha);
  }
  poolLosses(rowScales);
  __syncthreads();
  constexpr int kPairsAtOnce = 8;
  const bool rejected = !finishStrip<kPairsAtOnce>(
      sum, rowScales, shared.notes, shared.columns, p, s, warp * kStrip, shared.stagers[warp],
      job.recomputed, [](const Share&) { return false; }, [] {});
  if (!__syncthreads_or(rejected)) return;
  recomputeStrips<typename T::Plain>(
      p, s, rejected, shared.plain, [] { __syncthreads(); }, job.recomputed);
}

template <typename T>
__device__ void multiplyShare(const Job& job, T& shared) {
  constexpr int BN = T::BN, STAGES = T::STAGES;
  const Oriented& p = job.deal.product;
  const Share& s = shared.share;
  const int warp = warpIndex(), cols = warpUniform(s.cols);
  const int slices = warpUniform(ceilDiv(s.kEnd - s.kBegin, kSlice));
  const bool splitsY = !T::kPacked && warp < BN / 32, copies = warp >= kWarps - 4;
  float sum[BN / 2] = {};
  RowScale rowScales[2];
  if (splitsY) shared.columnScales[threadIdx.x] = {};
  const RowReader rows = RowReader(warp, p.x.alongK).kept();
  const auto offsetOf = [&](unsigned slice) { return slice % STAGES * sizeof(shared.stages[0]); };

  // A warp prepares a slice on even steps and multiplies it on odd ones. With a third stage, Y is
  // split before the barrier that starts its slice. Then one barrier a slice is enough, and four
  // warps can be a step ahead: they have the tensor cores while the others prepare.
  constexpr bool kStaggered = STAGES > 2;
  const bool leads = kStaggered && !copies;
  SplitRows x = {};
  float shrink = 1.0f;
  bool shrinks = false;
#pragma unroll 1
  for (int step = 2 * (1 - STAGES); step < 2 * slices; ++step) {
    if (!kStaggered || step % 2 == 0) {
      if (SGEMM_SM80 && step % 2 == 0) waitForAllCopies();
      shrinks = __syncthreads_or(shrink != 1.0f) && !T::kPacked;
    }
    const int slice = (step + leads) >> 1;
    const bool exists = unsigned(slice) < slices;
    if ((step + leads) & 1) {
      if (!exists) continue;
      if (shrinks) rescale(sum, shared.shrink[slice % 2]);
      multiplySlice<BN>(sum, x, shared.stages[unsigned(slice) % STAGES].y, cols);
      continue;
    }
    if (const unsigned next = slice + STAGES - 1; copies && next < slices) {
      shared.copierX.start(shared.stages[next % STAGES].x, p.x, next);
      shared.copierY.start(shared.stages[next % STAGES].y, job.y, next);
    }
    if (const unsigned next = slice + (kStaggered && !leads); splitsY && next < slices) {
      const LineAccess access(warp);
      const LineValues y = access.read(shared.stages[0].y, offsetOf(next), p.y.alongK);
      ColumnScale column = shared.columnScales[threadIdx.x];
      shared.shrink[next % 2][threadIdx.x] = shrink = column.see(y, next);
      shared.columnScales[threadIdx.x] = column;
      access.writeSplit(shared.stages[0].y, offsetOf(next), y.values, column.up);
    }
    x.forget();
    if (!exists) continue;
    x = p.x.alongK
            ? scaleAndSplit(rows.read<true>(shared.stages, offsetOf(slice)), rowScales, slice)
            : scaleAndSplit(rows.read<false>(shared.stages, offsetOf(slice)), rowScales, slice);
  }
  finishShare(sum, rowScales, job, shared);
}

template <typename T>
__global__ void __launch_bounds__(kThreads, T::kBlocksPerSm)
    portableTiles(const __grid_constant__ Job job) {
  T& shared = dynamicShared<T>();
  Share& s = shared.share;
  letNextKernelStart();
#pragma unroll 1
  for (int which = 0; which < job.deal.sharesIn(blockIdx.x); ++which) {
    if (threadIdx.x == 0) {
      s = job.deal.share(blockIdx.x, which);
      const Lines& x = job.deal.product.x;
      const int depth = s.kEnd - s.kBegin;
      shared.copierX = {x, x.at(s.member, s.row, s.kBegin), s.rows, depth};
      shared.copierY = {job.y, job.y.at(s.member, s.col, s.kBegin), s.cols,
                        T::kPacked ? int(roundUp(depth, kSlice)) : depth};
    }
    __syncthreads();
    s.prefetchOut<kThreads>();
    multiplyShare(job, shared);
    __syncthreads();
  }
}

template <typename T>
cudaError_t start(const Product& p, const Call& call, const planning::Cut& cut) {
  const Deal undealt{p, cut, BM, T::BN, kSlice};
  const Lines& y = undealt.product.y;
  const Index packedBytes = T::kPacked ? Packed::bytes<2>(y.count, p.k) : 0;
  return play(undealt, call, packedBytes, [&](const Deal& deal, char* memory) {
    Job job{deal, y, nullptr, call.recomputed};
    if constexpr (T::kPacked) {
      const Packed packed = Packed::at<2>(memory, y.count, p.k);
      job.y = {reinterpret_cast<const float*>(packed.halves), y.count, packed.pitch / 2, 0, true};
      job.packedLines = packed.lines;
      Call withoutClusters = call;  // which only sm_90a code can use
      withoutClusters.device.mostClusterBlocks = 1;
      if (const cudaError_t error = startPacking(y, p.k, packed, withoutClusters)) return error;
    }
    return launch(portableTiles<T>, {deal.hands(), kThreads, sizeof(T)}, call.stream, job);
  });
}

template <typename T>
planning::Tiling tiling() {
  using planning::Model;
  planning::Tiling tile{T::kPacked ? Model::PortablePacked : Model::Portable, BM, T::BN};
  tile.bk = kSlice, tile.threads = kThreads, tile.blocksPerSm = T::kBlocksPerSm;
  tile.sharedBytes = sizeof(T), tile.startProduct = start<T>;
  // The pre-pass packs one matrix, which a whole batch may share.
  tile.takes = [](const Oriented& p) {
    return p.k <= kDeepestSplit && (!T::kPacked || p.y.stride == 0);
  };
  return tile;
}

// A smaller tile is for narrow products and for GPUs with less shared memory. The last fits in
// Turing's 64 KiB.
planning::Plan plan(const Product& p, const Device& device) {
  constexpr bool kPacked = true, kFused = false;
  return planning::best(p, device,
                        {tiling<Tile<256, 3, kPacked>>(), tiling<Tile<96, 3, kPacked>>(),
                         tiling<Tile<96, 3, kFused>>(), tiling<Tile<64, 2, kFused>>()});
}

const char* refuse(const Gemm& g, const Device&) {
  return g.k <= kDeepestSplit ? nullptr : "k must be at most 2^29";
}

const Registration rung(
    Rung("v9a_portable", plan)
        .after("v9_tf32x3")
        .about("three scaled FP16 products by mma.sync, from sm_75 on")
        .on(Needs::Sm75)
        .takes("any stride and alignment; k up to 2^29", refuse)
        .computes(
            Arithmetic::Fp32Split,
            "operands scaled and split into two FP16 terms, slices of 32 summed in FP32; "
            "strips that the split cannot vouch for are recomputed in FP32; FP32's full range"));

}  // namespace
}  // namespace sgemm
