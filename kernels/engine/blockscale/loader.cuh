// The warpgroup that fills the ring. Its warps have one role each, so X is already on its way while
// Y waits for the pre-pass. All of them help with an operand that TMA cannot read.
#pragma once

#include "engine/blockscale/ring.cuh"

namespace sgemm {
namespace {

template <int BN, bool kPacked>
class Loader {
 public:
  __device__ Loader(Ring<BN, kPacked>& ring, const Job& job) : ring_(ring), job_(job) {}

  __device__ void run() {
    const int role = warpIndex() % 4;
    if (role >= R::kLoaderRoles && !job_.copies()) return;
    if (kPacked && (role == R::kLoadsY || role == R::kWritesNotes)) waitForPreviousKernel();
    job_.forEachShare([&](const Share& s, bool isLast) {
      Ticket& ticket = ring_.shared.tickets[turns_++ % R::kTickets];
      if (role == R::kWritesNotes && leads_) {
        ticket = {s, kPacked ? job_.packedLinesOf(s) : nullptr,
                  int(unsigned(s.kEnd - s.kBegin + kSlice - 1) / kSlice), isLast};
      }
      __syncwarp();
      // The usual loops are compiled apart, which leaves them few instructions.
      if (job_.copies()) return loadShare<true>(s, ticket, role);
      if (role == R::kLoadsX) return loadShare<false>(s, ticket, R::kLoadsX);
      if (role == R::kLoadsY) return loadShare<false>(s, ticket, R::kLoadsY);
      loadShare<false>(s, ticket, R::kWritesNotes);
    });
    while (role == R::kWritesNotes && job_.prefetchLead > 0 && prefetched_ < turns_) {
      nextFree(), prefetchWhatIsDue();
    }
    // A block must outlive the last arrival that its neighbour sends it.
    for (int i = 0; job_.cluster > 1 && role == R::kLoadsY && i < job_.stages; ++i) nextFree();
    if (job_.copies()) waitForAllCopies();
  }

 private:
  using R = Ring<BN, kPacked>;

  R& ring_;
  const Job& job_;
  const bool leads_ = threadIdx.x % 32 == 0;
  unsigned turns_ = 0, prefetched_ = 0;  // shares
  // The slices that the consumers have finished, less those of the shares that are prefetched.
  int finished_ = -job_.stages;

  __device__ int nextFree() { return ring_.next(ring_.shared.empty, 1); }

  template <bool kCopies>
  __device__ void loadShare(const Share& s, const Ticket& ticket, int role) {
    const Oriented& p = job_.deal.product;
    const int member = s.member, row = s.row, col = s.col, begin = s.kBegin, end = s.kEnd;
    const int lastK = (end - 1) / kSlice * kSlice;
#pragma unroll 1
    for (int k = begin; k < end; k += kSlice) {
      const bool notesColumns = kPacked && role == R::kWritesNotes && k == lastK;
      if (notesColumns) prefetchColumns(ticket);
      const int slot = nextFree();
      auto& stage = ring_.shared.stages[slot];
      Mbarrier& full = ring_.shared.full[slot];
      const bool xByTma = !kCopies || job_.x.byTma, yByTma = !kCopies || kPacked || job_.y.byTma;
      if (role == R::kLoadsX && xByTma) {
        if (leads_) job_.x.load(stage.x, p.x, member, row, k, full);
      } else if (role == R::kLoadsY && yByTma) {
        if (leads_)
          kPacked ? loadPacked(stage.y, col, k, full)
                  : job_.y.load(stage.y, p.y, member, col, k, full);
      } else if (role < R::kLoaderRoles) {
        if (notesColumns) noteColumns(slot, ticket);
        if (leads_) full.arrive();
      }
      __syncwarp();
      if (!xByTma) copy(stage.x, p.x, p.x.at(member, row, k), s.rows, end - k);
      if (!yByTma) copy(stage.y, p.y, p.y.at(member, col, k), s.cols, end - k);
      if (kCopies) full.arriveAfterCopies();
      if (role == R::kWritesNotes && job_.prefetchLead > 0) prefetchWhatIsDue();
    }
  }

  template <int kBoxes>
  __device__ static void copy(Box (&to)[kBoxes], const Lines& from, const float* corner, int lines,
                              int depth) {
    from.aligned(2) ? copyBoxes<2>(to, from, corner, lines, depth)
                    : copyBoxes<1>(to, from, corner, lines, depth);
  }

  // Called for each stage that comes free. This goes by the consumers' place, because on a shallow
  // product the loaders are many shares ahead, and so much of C would not stay in L2.
  __device__ void prefetchWhatIsDue() {
    ++finished_;
#pragma unroll 1
    while (prefetched_ < turns_) {
      const Ticket& ticket = ring_.shared.tickets[prefetched_ % R::kTickets];
      const int slices = warpUniform(ticket.slices);
      if (finished_ + job_.prefetchLead < slices) return;
      prefetchOut(ticket.share);
      finished_ -= slices, ++prefetched_;
    }
  }

  __device__ void prefetchOut(const Share& s) const {
    if (!job_.out.byBoxes || s.out.partial) return s.prefetchOut<32>();
    constexpr int kStrips = BM / kStrip;
#pragma unroll 1
    for (int i = 0; leads_ && i < kStrips * BN / kPartCols<BN>; ++i)
      job_.out.prefetch(s.member, s.row + i % kStrips * kStrip,
                        s.col + i / kStrips * kPartCols<BN>);
  }

  __device__ void loadPacked(Box (&y)[BN / 32], int col, int k, Mbarrier& full) const {
    full.arriveExpecting(sizeof(y));
    if (job_.cluster == 1) return loadBox(y, job_.y.map, col, 2 * k, full);
    const int own = blockIdx.x % 2 * (BN / 2);
    multicastBox<2>(y[0].words + own * kSlice, job_.y.map, col + own, 2 * k, full);
  }

  // There are no registers to load them all at once.
  __device__ void prefetchColumns(const Ticket& ticket) const {
    const int first = threadIdx.x % 32 * 8;
    if (first >= ticket.share.cols) return;
    asm volatile("prefetch.global.L1 [%0];" ::"l"(ticket.packedLines + first));
  }

  __device__ void noteColumns(int slot, const Ticket& ticket) {
    const Share& s = ticket.share;
    const Line* lines = inGlobalMemory(ticket.packedLines);
    const int lane = threadIdx.x % 32;
#pragma unroll 1
    for (int box = 0; box < BN / 32; ++box) {
      const Line line = 32 * box + lane < s.cols ? lines[32 * box + lane] : Line{};
      ring_.shared.notes[slot].columns.write(box, line, s.out.alpha);
    }
    __syncwarp();
  }
};

}  // namespace
}  // namespace sgemm
