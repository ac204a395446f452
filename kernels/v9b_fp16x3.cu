// v9b_fp16x3: FP32 accuracy from three scaled FP16 wgmma products.
//
// This is v9's split (Ootomo and Yokota, arXiv 2203.03341) at v8c's rate. Three kernels run:
//   1. pack      scales each row of A and column of B, and splits it into FP16 hi and lo
//   2. multiply  lo hi + hi lo + hi hi on the tensor cores, in slices of 32 values of k that the
//                CUDA cores add up; a guard checks every element before it is stored
//   3. repair    computes in plain FP32 whatever the guard rejected, which is usually nothing
// The guard is in engine/split/guard.cuh, and the repair in engine/split/repair.cuh.
//
//   deno task bench --kernels v9b_fp16x3
#include "engine/split/depth.h"
#include "engine/split/guard.cuh"
#include "engine/split/repair.cuh"

namespace sgemm {
namespace {

constexpr int kCluster = tunable("CLUSTER", 2);  // tune: 1 2

constexpr int BM = 128;  // two warpgroups of wgmma's M

// As many stages as fit in 192 KiB.
template <int BN>
using Pipe = PackedPipeline<BM, BN, 192 * 1024 / sizeof(PackedStage<BM, BN>), kCluster>;

// A line of a stage is 32 hi then 32 lo, and one wgmma takes 16 of them.
constexpr int kHi = 0, kLo = 2;

// One slice: the product over a stage's 32 values of k, for 64 rows and 2 * kCount columns.
template <int kCount>
__device__ void multiplySlice(float (&slice)[kCount], Descriptor a, Descriptor b,
                              const Turns& turns) {
  turns.take();
  beginWgmmas();
  // Small terms first, while the accumulator is too small for its truncation to matter.
  wgmmaFp16<false>(slice, a + kLo, b + kHi);
  wgmmaFp16<true>(slice, a + kLo + 1, b + kHi + 1);
  wgmmaFp16<true>(slice, a + kHi, b + kLo);
  wgmmaFp16<true>(slice, a + kHi + 1, b + kLo + 1);
  wgmmaFp16<true>(slice, a + kHi, b + kHi);
  wgmmaFp16<true>(slice, a + kHi + 1, b + kHi + 1);
  commitWgmmas();
  turns.pass();
  waitForWgmmas<0>();  // meanwhile the other warpgroup keeps the tensor cores busy
  pinRegisters(slice);
}

// Each warpgroup owns 64 x BN of the tile, and works across it PN columns at a time. Only one
// part's slice is in registers beside the running sums, which is what lets the tile be this large.
template <int BN>
__global__ void __launch_bounds__(Pipe<BN>::kThreads, 1)
    splitTiles(Gemm g, const __grid_constant__ typename Pipe<BN>::Operands in, Marks marks) {
  constexpr int PN = BN < 128 ? BN : 128;
  Pipe<BN> pipe;
  const Turns turns;
  const int ownRow = turns.own * 64;

  pipe.runTiles(g, in, [&](int row, int col) {
    float sum[BN / 2] = {}, slice[PN / 2] = {};
    for (int step = 0; step < in.steps; ++step) {
      const int slot = pipe.acquire();
      auto& stage = pipe.shared.stages[slot];
#pragma unroll
      for (int part = 0; part < BN; part += PN) {
        multiplySlice(slice, Descriptor::of(stage.a[ownRow]), Descriptor::of(stage.b[part]), turns);
        if (part + PN == BN) pipe.release(slot);
        // This addition rounds to nearest, and is what keeps the accuracy.
#pragma unroll
        for (int i = 0; i < PN / 2; ++i) sum[part / 2 + i] += slice[i];
        pinRegisters(sum);
      }
    }

    forEachPatch(g, row + ownRow, col, sum, [&](const Patch& patch) {
      const unsigned rejected = guard(g, patch, sum, in.rows, in.cols);
      patch.store(g, in.out, pipe.staging(), sum, in.rows, in.cols, rejected);
      marks.record(patch, rejected);
    });
  });
}

// Where things go in a panel's workspace. The repair's partial sums overwrite the packed operands,
// which are finished with by then.
struct Layout {
  Index b, marks, bytes;

  Layout(Index m, Index n, Index k, const Device& device) {
    b = Packed::bytes<2>(m, k);
    marks = std::max(b + Packed::bytes<2>(n, k), mostPartialBytes(m, n, device));
    bytes = marks + Marks::bytes(m, n);
  }
};

template <int BN>
cudaError_t runPanel(const Gemm& g, const Call& call, char* memory, const planning::Cut& cut) {
  const Schedule repair{cut, reinterpret_cast<float*>(memory)};
  const Layout layout(g.m, g.n, g.k, call.device);
  const Packed a = Packed::at<2>(memory, g.m, g.k), b = Packed::at<2>(memory + layout.b, g.n, g.k);
  const Marks marks = Marks::at(memory + layout.marks, g, repair.sharedTiles);
  typename Pipe<BN>::Operands in;
  if (const cudaError_t error = in.describe(g, a, b)) return error;
  cudaError_t error = pack<2>(g, call, a, b, marks.counters, marks.counterCount());
  if (error != cudaSuccess) return error;
  error = launch(splitTiles<BN>, Pipe<BN>::gridFor(g, call.device), call.stream, g, in, marks);
  return error != cudaSuccess ? error : tooLateToRetry(startRepair(g, call, marks, repair));
}

// `cut` is that of the repair, if all of C is one panel.
template <int BN>
cudaError_t runPanels(const Gemm& whole, const Call& call, const planning::Cut& cut) {
  const auto bytes = [&](Index m, Index n) { return Layout(m, n, whole.k, call.device).bytes; };
  return runInPanels(whole, call, bytes, [&](const Gemm& g, char* memory) {
    const bool isWhole = g.m == whole.m && g.n == whole.n;
    return runPanel<BN>(g, call, memory, isWhole ? cut : repairPlan(g, call.device).cut);
  });
}

template <int BN>
planning::Tiling tiling() {
  planning::Tiling tiles{planning::Model::Fp16x3, BM, BN, runPanels<BN>};
  tiles.clusterRows = Pipe<BN>::kClusterRows / BM, tiles.clusterCols = Pipe<BN>::kClusterCols / BN;
  return tiles;
}

cudaError_t repairEverything(const Gemm& g, const Call& call, const planning::Cut& cut) {
  return startRepair(g, call, Marks{}, {cut, nullptr});
}

planning::Plan plan(const Gemm& g, const Device& device) {
  if (g.k < kShallowest || g.k > kDeepestPack) {
    const auto plain = repairPlan(g, device, /*mostRunsPerTile=*/1);  // which needs no workspace
    return {plain.seconds, plain.seconds, repairEverything, plain.cut};
  }
  const auto fast = planning::fastest(g, device, {tiling<256>(), tiling<128>(), tiling<64>()});
  const auto repair = repairPlan(g, device);
  // At worst the guard rejects everything, and only once the fast path has finished.
  return {fast.seconds, fast.worstSeconds + repair.seconds, fast.start, repair.cut};
}

const Registration rung(
    Rung("v9b_fp16x3", plan)
        .after("v8c_fp16")
        .about("FP32 accuracy from three scaled FP16 wgmma products")
        .on(Needs::Sm90a)
        .computes(
            Arithmetic::Fp32Split,
            "operands scaled and split into two FP16 terms, slices of 32 summed in FP32; "
            "elements that the split cannot vouch for are recomputed in FP32; FP32's full range"));

}  // namespace
}  // namespace sgemm
