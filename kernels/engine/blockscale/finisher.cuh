// What a multiplying warp of v9d_blockscale does with its sums. Once the guard has passed them,
// they leave in one of three ways, which the cut chooses:
//   stored    from registers to C, or to a partial sum: strip.cuh
//   posted    through shared memory, by the copy engine: outbox.cuh
//   gathered  to the other blocks that share the tile: gather.cuh
#pragma once

#include "engine/blockscale/gather.cuh"
#include "engine/blockscale/ring.cuh"
#include "engine/tiles/plain.cuh"

namespace sgemm {
namespace {

template <int BN, bool kPacked>
class Finisher {
 public:
  static constexpr int kStrips = kConsumers / 32;
  // A wide tile is too large for its shares to meet in shared memory.
  static constexpr bool kCanGather = !kIsWide<BN>;

  // The shared memory that it needs beside the stages.
  static int bytesFor(const planning::Cut& cut) {
    if (cut.gathered) return Gather<BN, kStrips>::bytes(cut.gatherers());
    return cut.posted ? kStrips * sizeof(Outbox<kPartCols<BN>>) : 0;
  }

  __device__ Finisher(Ring<BN, kPacked>& ring, int warp) : ring_(ring), warp_(warp) {}

  // Takes the sums of the block's `turn`-th share, whose last stage is `slot`.
  __device__ void finish(float (&sum)[BN / 2], const Ticket& ticket, int turn, int slot,
                         int ownRow) {
    auto& shared = ring_.shared;
    const auto& notes = shared.notes[slot];
    const Line* columns;
    if constexpr (kPacked) columns = inGlobalMemory(ticket.packedLines);
    if constexpr (!kPacked) columns = notes.lines;
    const RowScale scales[] = {notes.rows[ownRow], notes.rows[ownRow + 1]};
    // X's part of the last stage is free now, and serves to stage C.
    Stager& stager = reinterpret_cast<Stager*>(shared.stages[slot].x)[warp_];
    const auto send = [&](const Share& strip) {
      if (kCanGather && job_.deal.gathered) return gather().send(sum, warp_), sent_ = true;
      auto* outboxes = static_cast<Outbox<kPartCols<BN>>*>(ring_.spare());
      return job_.deal.posted && outboxes[warp_].post(sum, strip, job_.out);
    };
    // Deep lone elements are slow, and wasted if the tile is to be gone over for another strip. So
    // a warp that has any waits for the others' verdicts.
    bool owesVerdict = warpUniform(ticket.slices) >= kDeepSlices;
    const auto worthComputing = [&] {
      if (!owesVerdict) return true;
      owesVerdict = false;
      SM90A_ASM("bar.sync %0, %1;" ::"n"(kVerdicts), "n"(kConsumers) : "memory");
      const unsigned bits = shared.rejected[threadIndexNow() % kStrips * 32 + turn / 32];
      return !__any_sync(~0u, bits >> turn % 32 & 1);
    };
    const bool finished = finishStrip<kPairsAtOnce>(
        sum, scales, notes.columns, columns, job_.deal.product, ticket.share, warp_ * kStrip,
        stager, job_.recomputed, send, [] { publishToAsyncReaders(); }, worthComputing);
    if (!finished && threadIdx.x % 32 == turn / 32) shared.rejected[threadIdx.x] |= 1u << turn % 32;
    __syncwarp();
    if (owesVerdict) SM90A_ASM("bar.arrive %0, %1;" ::"n"(kVerdicts), "n"(kConsumers) : "memory");
  }

  // Called by all the multiplying warps, after their last share.
  __device__ void close() {
    recomputeRejected();
    if (kCanGather && job_.deal.gathered) {
      const Share& s = ring_.shared.tickets[0].share;
      if (!sent_ && warp_ * kStrip < s.rows) gather().sendStored(s.out, warp_);
      gather().finish(job_.deal, warp_, reinterpret_cast<Stager*>(ring_.shared.stages)[warp_]);
    }
    waitForStoredBoxes();
  }

 private:
  static constexpr int kVerdicts = 4;  // a barrier, after those of Turns and sync()
  static constexpr int kDeepSlices = 16;
  // How many pairs of C there are registers for, beside the sums.
  static constexpr int kPairsAtOnce = BN <= 96 ? BN / 4 : BN == 256 ? 16 : BN / 8;
  static constexpr int kPlainDepth = !kPacked && BN == 128 ? kSlice / 2 : kSlice;  // likewise
  using Plain = PlainTile<kStrips, 1, 1, kPartCols<BN> / 32, kPlainDepth>;

  Ring<BN, kPacked>& ring_;
  const Job& job_ = ring_.job;
  const int warp_;
  bool sent_ = false;

  __device__ Gather<BN, kStrips> gather() const {
    return {ring_.spare(), job_.gatherers, job_.byGatherers};
  }

  // A barrier for the two warpgroups that multiply. Returns whether `vote` holds in any thread.
  __device__ static bool sync(bool vote = false) {
    int any = 0;
    SM90A_ASM(
        "{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.or.pred p, 3, %2, p; selp.s32 %0, 1, 0, p; "
        "}" : "=r"(any) : "r"(int{vote}),
        "n"(kConsumers) : "memory");
    return warpUniform(any);
  }

  // What the guard rejected, which is usually nothing, is computed now that the stages are free.
  __device__ void recomputeRejected() const {
    const unsigned rejected = ring_.shared.rejected[threadIdx.x];
    if (!sync(rejected)) return;
    int turn = 0;
    job_.forEachShare([&](const Share& s, bool) {
      const unsigned own = __shfl_sync(~0u, rejected, turn / 32) >> turn % 32 & 1;
      ++turn;
      if (!sync(own)) return;
      auto& slabs = reinterpret_cast<typename Plain::Shared&>(ring_.shared.stages);
      recomputeStrips<Plain>(job_.deal.product, s, own, slabs, [] { sync(); }, job_.recomputed);
    });
  }
};

}  // namespace
}  // namespace sgemm
