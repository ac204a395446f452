// v9d_blockscale's kernel for a shallow k, where the time goes on writing C.
//
// The arithmetic is the same, but there is no ring. A block splits a panel of Y once, and keeps it.
// Its three teams, of a warpgroup each, then take the tile's bands of 64 rows in turn. A team
// splits all of k for its band in registers, and multiplies that by one part of the panel after
// another. The teams are out of step, so while one multiplies, another keeps DRAM busy with stores.
//
// There is room for one band of X. The team that empties it starts the copy for the next team.
#pragma once

#include "engine/blockscale/outbox.cuh"
#include "engine/blockscale/panel.cuh"
#include "engine/blockscale/quads.cuh"
#include "engine/blockscale/slice.cuh"
#include "engine/blockscale/source.cuh"
#include "engine/blockscale/strip.cuh"
#include "engine/tiles/plain.cuh"

namespace sgemm {
namespace {

struct ShallowJob {
  Source x;
  Deal deal;
  unsigned long long* recomputed;
  Destination out{};  // if the sums are posted
};

class ShallowBlock {
 public:
  static constexpr int kTeams = shallow::kTeams, kThreads = kTeams * kWarpgroup;
  static constexpr int kPart = shallow::kPart, kSlices = shallow::kDeepest / kSlice;

  // Each warp's way out to C follows the slices.
  static constexpr int bytes(int slices, bool posted) {
    return offsetof(Shared, slices) + slices * sizeof(Panel::Slice) +
           kThreads / 32 * exitBytes(posted);
  }

  __device__ explicit ShallowBlock(const ShallowJob& job) : job_(job) {}

  __device__ void run() const {
    if (threadIdx.x == 0 && job_.out.byBoxes) prefetchDescription(job_.out.map);
    if (threadIdx.x == 32 && job_.x.byTma) prefetchDescription(job_.x.map);
    copyPanel();
    if (threadIdx.x < kTeams)
      shared_.arrived[threadIdx.x].init(job_.x.byTma ? slices_ : kWarpgroup);
    shared_.rejected[threadIdx.x] = 0;
    waitForAllCopies();
    __syncthreads();
    // The last team has no share in splitting the panel, so it takes the first band.
    const int first = (team_ + 1) % kTeams * kPart;
    prefetchSums(first + warp_ % 4 * kStrip, 0);
    shared_.panel.split(shared_.slices, p_, parts_);
    if (first > 0) sync<kTeams>(kPanelSplit);
    unsigned copies = 0;
#pragma unroll 1
    for (int top = first; top < tile_.rows; top += kTeams * kPart) {
      if (top > 0) shared_.arrived[team_].wait(copies++ % 2);
      multiplyBand(top);
    }
    waitForStoredBoxes();
    __syncthreads();
    if (!__syncthreads_or(shared_.rejected[threadIndexNow()])) return;
    constexpr shallow::Redo kFew = shallow::kRedos[0], kMany = shallow::kRedos[1];
    tile_.rows >= shallow::kTall ? recomputeRejected<kMany.bands, kMany.depth>()
                                 : recomputeRejected<kFew.bands, kFew.depth>();
  }

 private:
  // Barrier 0 is __syncthreads(), and each team has one of its own.
  static constexpr int kPanelSplit = 1, kFirstTeam = 2;

  struct Shared {
    Panel panel;
    Mbarrier arrived[kTeams];                       // the team's next band of X
    unsigned rejected[shallow::kTallest / kStrip];  // for each strip, a bit for each part
    alignas(1024) Panel::Slice slices[kSlices];     // or fewer
  };
  static_assert(shallow::kTallest / kStrip == kThreads, "each thread looks after one strip's bits");

  const ShallowJob& job_;
  const Oriented& p_ = job_.deal.product;
  Shared& shared_ = dynamicShared<Shared>();
  const int warp_ = warpIndex(), team_ = warp_ / 4, slices_ = unsigned(p_.k + kSlice - 1) / kSlice;
  const Share tile_ = job_.deal.whole(blockIdx.x);
  const int parts_ = ceilDiv(tile_.cols, kPart);

  __host__ __device__ static constexpr int exitBytes(bool posted) {
    return posted ? sizeof(Outbox<kPart>) : sizeof(Stager);
  }

  template <int kWarpgroups>
  __device__ static void sync(int barrier) {
    asm volatile("bar.sync %0, %1;" ::"r"(barrier), "n"(kWarpgroups * kWarpgroup) : "memory");
  }

  // A part of the tile, from `top` down.
  __device__ Share partAt(int top, int part) const {
    const int row = int(tile_.row) + top, col = int(tile_.col) + part * kPart;
    Target out = p_.out.from(row, col);
    out.c += tile_.member * p_.strideOut;
    return {tile_.member, row, col, tile_.rows - top, min(int(p_.y.count) - col, kPart), 0,
            p_.k,         out};
  }
  __device__ Share stripAt(int top, int part) const {
    Share s = partAt(top, part);
    return s.rows = min(s.rows, kStrip), s;
  }

  // The teams take the slices of the parts in turn, and the first band of X as one more part.
  __device__ void copyPanel() const {
    int part = team_;
#pragma unroll 1
    for (int k = 0; k < int(p_.k); k += kSlice, part -= parts_ + 1) {
#pragma unroll 1
      for (; part <= parts_; part += kTeams) {
        const Share s = partAt(0, part);
        auto& slice = shared_.slices[k / kSlice];
        const bool isY = part < parts_;
        const Lines& from = isY ? p_.y : p_.x;
        Panel::copy(isY ? slice.y[part] : slice.x, from, from.at(s.member, isY ? s.col : s.row, k),
                    isY ? s.cols : s.rows, p_.k - k);
      }
    }
  }

  __device__ void copyBand(int top) const {
    Mbarrier& arrived = shared_.arrived[(team_ + 1) % kTeams];
    if (job_.x.byTma) {
      const int slice = warp_ % 4;
      if (threadIndexNow() % 32 > 0 || slice >= slices_) return;
      return job_.x.load(shared_.slices[slice].x, p_.x, tile_.member, tile_.row + top,
                         slice * kSlice, arrived);
    }
#pragma unroll 1
    for (int k = 0; k < int(p_.k); k += kSlice) {
      Panel::copy(shared_.slices[k / kSlice].x, p_.x, p_.x.at(tile_.member, tile_.row + top, k),
                  tile_.rows - top, p_.k - k);
    }
    arrived.arriveAfterCopies();
  }

  __device__ void multiplyBand(int band) const {
    RawRows raw[kSlices] = {};
    const RowReader rows(warp_ % 4, p_.x.alongK);
#pragma unroll
    for (int i = 0; i < kSlices; ++i) {
      if (i > 0 && i >= slices_) break;
      raw[i] = p_.x.alongK ? rows.read<true>(shared_.slices[i].x, 0)
                           : rows.read<false>(shared_.slices[i].x, 0);
    }
    SplitRows x[kSlices];
    RowScale scales[2];
    float2 down[kSlices];
    bool mayLose[kSlices] = {};
#pragma unroll
    for (int i = 0; i < kSlices; ++i) down[i] = findScales(raw[i], scales, i, mayLose[i]);
    // Not before the values have been used: TMA can overtake a read that is only queued.
    sync<1>(kFirstTeam + team_);
    if (band + kPart < tile_.rows) copyBand(band + kPart);
    if (__any_sync(~0u, mayLose[0] | mayLose[1] | mayLose[2] | mayLose[3])) {
#pragma unroll
      for (int i = 0; i < kSlices; ++i) {
        if (__any_sync(~0u, mayLose[i])) countLosses(raw[i], down[i], scales);
      }
      poolLosses(scales);
    }
#pragma unroll
    for (int i = 0; i < kSlices; ++i) x[i] = splitRows(raw[i], down[i]), x[i].pin();
    if (band == 0) sync<kTeams>(kPanelSplit);

    const int top = band + warp_ % 4 * kStrip;
#pragma unroll 1
    for (int part = 0; part < parts_; ++part) {
      const bool isLast = part + 1 == parts_;
      prefetchSums(isLast ? top + kTeams * kPart : top, isLast ? 0 : part + 1);
      float sum[kPart / 2];
      multiply(sum, x, part);
      // Or all that the guard derives from the scales would be kept in registers too.
      for (RowScale& line : scales) asm volatile("" : "+r"(line.peak.bits), "+f"(line.lost));
      finish(sum, scales, top, part);
    }
  }

  // The first slice goes straight to the sums' registers, so the second need not wait for it.
  __device__ void multiply(float (&sum)[kPart / 2], SplitRows (&x)[kSlices], int part) const {
    const auto y = [&](int i) { return Descriptor::of(shared_.slices[i].y[part]); };
    float slice[kPart / 2];
    forgetRegisters(sum), forgetRegisters(slice);
    startSlice(sum, x[0], y(0));
    startSlice(slice, x[1], y(slices_ > 1));  // with one slice, this adds zeros
    waitForWgmmas<1>();
    pinRegisters(sum), x[0].pin();
#pragma unroll
    for (int j = 0; j < kPart / 2; ++j) sum[j] *= x[0].down[j / 2 % 2];
#pragma unroll
    for (int i = 1; i < kSlices; ++i) {
      if (i > 1 && i >= slices_) break;
      if (i > 1) forgetRegisters(slice), startSlice(slice, x[i], y(i));
      waitForWgmmas<0>();
      pinRegisters(slice), x[i].pin();
#pragma unroll
      for (int j = 0; j < kPart / 2; ++j) sum[j] += slice[j] * x[i].down[j / 2 % 2];
      pinRegisters(sum);
    }
  }

  // Calls a strip of C into L2, if it is going to be read. More than one ahead is slower.
  __device__ void prefetchSums(int top, int part) const {
    if (p_.out.beta == 0.0f || top >= tile_.rows) return;
    const Share s = stripAt(top, part);
    if (!job_.out.byBoxes) return s.prefetchOut<32>();
    if (threadIndexNow() % 32 == 0) job_.out.prefetch(s.member, s.row, s.col);
  }

  __device__ void finish(float (&sum)[kPart / 2], const RowScale (&scales)[2], int top,
                         int part) const {
    const bool posted = job_.deal.posted;
    void* exit = reinterpret_cast<char*>(shared_.slices + slices_) + warp_ * exitBytes(posted);
    const auto post = [&](const Share& s) {
      return posted && static_cast<Outbox<kPart>*>(exit)->post(sum, s, job_.out);
    };
    // Sums that cannot be posted are staged in the outbox, so it must be empty first.
    waitForStoredBoxes();
    __syncwarp();
    const Panel& panel = shared_.panel;
    const bool finished = finishStrip<kPart / 4>(
        sum, scales, panel.notes[part], panel.columns[part], p_, stripAt(top, part), 0,
        *static_cast<Stager*>(exit), job_.recomputed, post, [] {});
    if (!finished) atomicOr(&shared_.rejected[top / kStrip], 1u << part);
  }

  // What the guard rejected, which is usually nothing, is computed now that the panel is free.
  // The teams take the pieces in turn.
  template <int kBands, int kDepth>
  __device__ void recomputeRejected() const {
    using Plain = PlainTile<4, 1, kBands, kPart / 32, kDepth>;
    using Slabs = typename Plain::Shared;
    static_assert(kTeams * sizeof(Slabs) <= sizeof(Panel::Slice) + kThreads / 32 * sizeof(Stager));
    Slabs& slabs = reinterpret_cast<Slabs*>(shared_.slices)[team_];
    int turn = 0;
#pragma unroll 1
    for (int top = 0; top < tile_.rows; top += Plain::BM) {
      const unsigned* bits = &shared_.rejected[top / kStrip];
      unsigned parts = 0;
      for (int strip = 0; strip < Plain::BM / kStrip; ++strip) parts |= bits[strip];
#pragma unroll 1
      for (; parts; parts &= parts - 1) {
        if (turn++ % kTeams != team_) continue;
        const int part = __ffs(parts) - 1;
        unsigned own = 0;
        for (int i = 0; i < kBands; ++i) own |= (bits[warp_ % 4 * kBands + i] >> part & 1) << i;
        recomputeStrips<Plain>(
            p_, partAt(top, part), own, slabs, [&] { sync<1>(kFirstTeam + team_); },
            job_.recomputed);
      }
    }
  }
};

__global__ void __launch_bounds__(ShallowBlock::kThreads, 1)
    shallowPanels(const __grid_constant__ ShallowJob job) {
  ShallowBlock(job).run();
}

inline cudaError_t startShallow(const Product& p, const Call& call, const planning::Cut& cut) {
  ShallowJob job{{}, {p, cut, cut.height, cut.width, kSlice}, call.recomputed};
  const Oriented& o = job.deal.product;
  cudaError_t error = job.x.describe(o.x, o, shallow::kPart);
  if (cut.posted && !error) error = job.out.describe(o, shallow::kPart);
  if (error) return error;
  Grid grid{cut.wholeTiles, ShallowBlock::kThreads,
            ShallowBlock::bytes(ceilDiv(p.k, kSlice), cut.posted)};
  constexpr int kMostBytes = ShallowBlock::bytes(ShallowBlock::kSlices, true);
  static_assert(kMostBytes <= 227 * 1024);
  grid.mostSharedBytes = kMostBytes;
  return launch(shallowPanels, grid, call.stream, job);
}

}  // namespace
}  // namespace sgemm
