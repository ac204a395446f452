// v9d_blockscale: three FP16 wgmma products, with one operand scaled and split in registers.
//
// v9b must see a whole row before it can scale it, so it rewrites both matrices first. Here each
// row of X gets a new scale for every slice of 32 values of k. The slice is added to the running
// sum anyway, and as an FMA that addition undoes the scale for free. So X is read once, as FP32,
// where it lies. Either of A and B can be X, and the other, Y, is split in one of two ways:
//   packed  by v9b's pre-pass, which pays when many tiles read it
//   fused   in shared memory by warpgroups of its own, in the same launch
// The parts are in engine/blockscale/, where ring.cuh shows how they fit together. For k up to 128
// there is a second kernel, in shallow.cuh.
//
//   deno task bench --kernels v9d_blockscale --shapes 2048,13824x192x5120
#include "engine/blockscale/finisher.cuh"
#include "engine/blockscale/loader.cuh"
#include "engine/blockscale/prepass.cuh"
#include "engine/blockscale/shallow.cuh"
#include "engine/blockscale/slice.cuh"
#include "engine/blockscale/surveyor.cuh"

namespace sgemm {
namespace {

// What a multiplying warp keeps from share to share.
template <int BN, bool kPacked>
struct Multiplier {
  // A wide tile's slice does not fit in registers. It is multiplied in parts, each while the one
  // before it is added.
  static constexpr int PN = kIsWide<BN> ? 64 : BN, kParts = BN / PN;
  static constexpr bool kReadsAhead = BN <= (kPacked ? 160 : 96);  // if there are registers for it

  Ring<BN, kPacked>& ring;
  const RowReader rows;
  const typename Ring<BN, kPacked>::Releaser release;
  const Turns turns = {};
  const int ownRow = keptInRegister(threadIdx.x / 4 * 2);

  // Sums one share, whose first stage is `slot`. Returns its last, which is not yet released.
  template <bool kAlongK>
  __device__ int multiply(float (&sum)[BN / 2], int slot, int slices) {
    auto& shared = ring.shared;
    RawRows raw;
    float2 down;
    const auto read = [&](int further = 0) {
      raw = rows.read<kAlongK>(shared.stages, slot * sizeof(shared.stages[0]) + further);
      down = reinterpret_cast<const float2&>(shared.notes[slot].down[ownRow]);
    };
    read();
    SplitRows x = splitRows(raw, down);
    bool shrinks = false;
#pragma unroll 1
    for (int left = slices - 1;; --left) {
      const int current = slot;
      if constexpr (!kPacked) {
        if (shrinks) rescale(sum, shared.notes[current].shrink);
      }
      float parts[2][PN / 2];
      const auto add = [&](int part) {
        pinRegisters(parts[part % 2]);
        // This addition rounds to nearest, and is what keeps the accuracy.
#pragma unroll
        for (int i = 0; i < PN / 2; ++i)
          sum[part * PN / 2 + i] += parts[part % 2][i] * x.down[i / 2 % 2];
        pinRegisters(sum);
      };
      turns.take();
#pragma unroll
      for (int part = 0; part < kParts; ++part) {
        forgetRegisters(parts[part % 2]);
        startSlice(parts[part % 2], x, Descriptor::of(&shared.stages[current].y[part * PN / 32]));
        if (part + 1 == kParts) turns.pass();
        if (part + 1 == kParts && left > 0) {  // while the tensor cores work
          slot = ring.acquire();
          if (kReadsAhead) read();
          if constexpr (!kPacked) shrinks = shared.notes[slot].shrinks;
        }
        if (part > 0) waitForWgmmas<1>(), add(part - 1);
      }
      // After the last slice X's boxes are about to be reused, and Y's are as good for nothing.
      const int further = left > 0 ? 0 : sizeof(shared.stages[0].x);
      if (kParts > 1) read(further);  // into the registers of the part just added
      waitForWgmmas<0>();
      x.pin();
      if (left > 0) release(current);
      if (kParts == 1 && !kReadsAhead) read(further);
      add(kParts - 1);
      // After the last slice this is wasted, but with no branch it can run among the additions.
      x = splitRows(raw, down);
      x.pin();
      if (left == 0) return slot;
    }
  }
};

template <int BN, bool kPacked>
__device__ void multiplyShares(Ring<BN, kPacked>& ring, const Job& job) {
  const Lines& x = job.deal.product.x;
  const int warp = warpIndex();
  Multiplier<BN, kPacked> multiplier{ring, RowReader(warp, x.alongK).kept(), {ring.shared, job}};
  Finisher finisher(ring, warp);
  bool last = false;
#pragma unroll 1
  for (int turn = 0; !last; ++turn) {
    int slot = ring.acquire();
    const Ticket& ticket = ring.shared.tickets[turn % ring.kTickets];
    const int slices = warpUniform(ticket.slices);
    float sum[BN / 2] = {};
    slot = x.alongK ? multiplier.template multiply<true>(sum, slot, slices)
                    : multiplier.template multiply<false>(sum, slot, slices);
    finisher.finish(sum, ticket, turn, slot, multiplier.ownRow);
    last = warpUniform(ticket.last);
    multiplier.release(slot);
  }
  finisher.close();
}

template <int BN, bool kPacked>
__global__ void __launch_bounds__(Ring<BN, kPacked>::kThreads, 1)
    blockscaleTiles(const __grid_constant__ Job job) {
  Ring<BN, kPacked> ring{job};
  ring.open();
  letNextKernelStart();
  // Each warpgroup takes the registers that its job needs.
  constexpr int kToMultiply = !kPacked ? 160 : kIsWide<BN> ? 224 : 208;
  constexpr int kToLoad = !kPacked ? 32 : kIsWide<BN> ? 24 : 40;
  constexpr int kToSurvey = !kPacked ? 64 : kIsWide<BN> ? 40 : 56;
  const int warpgroup = warpgroupIndex();
  if (warpgroup < 2) {
    SM90A_ASM("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kToMultiply));
    multiplyShares(ring, job);
  } else if (warpgroup == 2) {
    SM90A_ASM("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kToLoad));
    Loader(ring, job).run();
  } else {
    SM90A_ASM("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kToSurvey));
    Surveyor(ring, job, warpgroup - 3).run();
  }
}

// Early enough to hide DRAM, but with no more of C waiting in L2 than stays there.
// A posted tile is still being added while the next begins, so that one waits a little.
int prefetchLead(Index k, int bn, bool posted) {
  constexpr int kMostSlices = 8;
  const int columnsAhead = posted ? 96 : 128;
  return std::clamp<Index>(ceilDiv(k, kSlice) * columnsAhead / bn, 1, kMostSlices);
}

template <int BN, bool kPacked, int kCluster>
cudaError_t start(const Product& p, const Call& call, const planning::Cut& cut) {
  Job job{{}, {}, {p, cut, kCluster * BM, BN, kSlice}, nullptr, kCluster, call.recomputed};
  const Oriented& o = job.deal.product;
  using R = Ring<BN, kPacked>;
  job.gatherers = cut.gatherers(), job.byGatherers = Divisor(job.gatherers);
  const int spare = Finisher<BN, kPacked>::bytesFor(cut);
  job.stages = R::stagesBeside(spare);
  if (p.beta != 0.0f) job.prefetchLead = prefetchLead(p.k, BN, cut.posted);
  const int depth = std::min(cut.stepsPerSection() * kSlice, o.k), sections = ceilDiv(o.k, depth);
  job.sectionLines = roundUp(o.y.count, kLinePadding), job.bySectionDepth = Divisor(depth);
  const Index packedBytes = kPacked ? Packed::bytes<2>(o.y.count, o.k, sections) : 0;
  return play(job.deal, call, packedBytes, [&](const Deal& deal, char* memory) {
    job.deal = deal;
    cudaError_t error = job.x.describe(o.x, o, BM);
    if (cut.posted && !error) error = job.out.describe(o, kPartCols<BN>);
    if (kPacked) {
      const Packed y = Packed::at<2>(memory, o.y.count, o.k, sections);
      job.packedLines = y.lines, job.y.byTma = true;
      if (!error) {
        error = describeMatrix(job.y.map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, y.halves, y.count,
                               y.pitch, y.pitch, BN / kCluster);
      }
      if (!error) error = startPacking(o.y, depth, y, call);
    } else if (!error) {
      error = job.y.describe(o.y, o, BN);
    }
    if (error) return error;
    // One block stays on each SM, unless that would give it too many turns.
    const Index places = call.device.smCount / kCluster;
    const Index rounds = ceilDiv(deal.hands(), places * (kMostTurns - 1));
    Grid grid{std::min<Index>(deal.hands(), rounds * places) * kCluster, R::kThreads,
              R::bytes(job.stages) + spare, kCluster * cut.gatherers()};
    grid.startEarly = kPacked, grid.mostSharedBytes = R::kMostBytes;
    return launch(blockscaleTiles<BN, kPacked>, grid, call.stream, job);
  });
}

bool fitsTma(Index lines, Index otherLines, Index k) {
  return lines <= kMostTmaExtent && otherLines <= kMostTmaExtent && k <= kDeepestSplit;
}

template <int BN, bool kPacked, int kCluster = 1>
planning::Tiling tiling() {
  using planning::Model;
  planning::Tiling tile{kPacked ? Model::BlockscalePacked : Model::BlockscaleFused, kCluster * BM,
                        BN};
  tile.bk = kSlice, tile.blocksPerSm = 1, tile.clusterRows = kCluster;
  tile.startProduct = start<BN, kPacked, kCluster>;
  tile.canGather = Finisher<BN, kPacked>::kCanGather && kCluster == 1, tile.canPost = true;
  // The pre-pass packs one matrix, which a whole batch may share.
  tile.takes = [](const Oriented& p) {
    return fitsTma(p.x.count, p.y.count, p.k) && (!kPacked || p.y.stride == 0);
  };
  return tile;
}

planning::Tiling shallowTiling() {
  planning::Tiling tile{planning::Model::BlockscaleShallow, shallow::kTallest, shallow::kWidest};
  tile.bk = kSlice, tile.blocksPerSm = 1, tile.startProduct = startShallow;
  tile.takes = [](const Oriented& p) {
    return fitsTma(p.x.count, p.y.count, p.k) && p.k <= shallow::kDeepest;
  };
  return tile;
}

planning::Plan plan(const Product& p, const Device& device) {
  constexpr bool kPacked = true, kFused = false;
  return planning::best(
      p, device,
      {tiling<256, kPacked, 2>(), tiling<256, kPacked>(), tiling<192, kPacked, 2>(),
       tiling<192, kPacked>(), tiling<160, kPacked, 2>(), tiling<160, kPacked>(),
       tiling<128, kPacked, 2>(), tiling<128, kPacked>(), tiling<96, kPacked>(),
       tiling<64, kPacked>(), tiling<32, kPacked>(), tiling<128, kFused>(), tiling<96, kFused>(),
       tiling<64, kFused>(), tiling<32, kFused>(), shallowTiling()});
}

const char* refuse(const Gemm& g, const Device&) {
  return fitsTma(g.m, g.n, g.k) ? nullptr : "m and n must be below 2^31, and k at most 2^29";
}

const Registration rung(
    Rung("v9d_blockscale", plan)
        .after("v9b_fp16x3")
        .about("three FP16 wgmma products, with one operand scaled and split in registers")
        .on(Needs::Sm90a)
        .takes("any stride and alignment; k up to 2^29", refuse)
        .computes(
            Arithmetic::Fp32Split,
            "operands scaled and split into two FP16 terms, slices of 32 summed in FP32; "
            "strips that the split cannot vouch for are recomputed in FP32; FP32's full range"));

}  // namespace
}  // namespace sgemm
