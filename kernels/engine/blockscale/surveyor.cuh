// The warpgroups between the loaders and the consumers. A thread has one line of X and one of Y.
#pragma once

#include "engine/blockscale/ring.cuh"

namespace sgemm {
namespace {

template <int BN, bool kPacked>
class Surveyor {
 public:
  __device__ Surveyor(Ring<BN, kPacked>& ring, const Job& job, int crew)
      : ring_(ring), p_(job.deal.product), crew_(crew) {}

  __device__ void run() {
    auto& shared = ring_.shared;
    if (!kPacked && crew_ == 1) passScales();
    int slice = crew_;  // the next that is this crew's, counted from the share's first
    bool last = false;
#pragma unroll 1
    for (int turn = 0; !last; ++turn) {
      int slot = ring_.next(shared.full);
      const Ticket& ticket = shared.tickets[turn % ring_.kTickets];
      const int slices = warpUniform(ticket.slices);
      last = warpUniform(ticket.last);
      if (!kPacked && slice > 0) {
        sign(slot);
        if (slice < slices) slot = ring_.next(shared.full);
      }
#pragma unroll 1
      while (slice < slices) {
        survey(slot, slice, slice + 1 == slices, ticket.share);
        shared.ready[slot].arrive();
        if (!kPacked && slice > 0) sign(slot);
        if (!kPacked && slice + 1 < slices) ring_.skip();
        slice += ring_.kCrews;
        if (slice < slices) slot = ring_.next(shared.full);
      }
      slice -= slices;
    }
  }

 private:
  Ring<BN, kPacked>& ring_;
  const Oriented& p_;
  const int crew_;
  // A narrow Y has boxes for only some warps. The crews give those to different schedulers.
  const int box_ = (warpIndex() + 2 * crew_) % 4, line_ = 32 * box_ + threadIdx.x % 32;
  const LineAccess access_{box_};
  RowScale row_;
  unsigned handings_ = 0;

  // A line's scales go from slice to slice, and so between its two warps.
  __device__ void takeScales() { ring_.shared.handed[crew_][box_].wait(handings_++ % 2); }
  __device__ void passScales() { ring_.shared.handed[1 - crew_][box_].arrive(); }

  // Both crews wait for a share's first stage, for its ticket, so the one that does not survey it
  // signs too before it is filled again. The other stages are signed by their own crew.
  __device__ void sign(int slot) {
    if (line_ % 32 == 0) ring_.shared.empty[slot].arrive();
  }

  // At least as many as lose bits in this thread's line of X. On ordinary data few lines have a
  // small value, and those are counted exactly. Otherwise a small value's neighbours count too.
  __device__ int countLosses(const LineValues& x, float down, int offset) const {
    constexpr int kFewLines = 2;
    unsigned unsure = __ballot_sync(~0u, x.all.mayLose(down));
    if (!unsure) return 0;
    const float up = inverseOfPower(down);
    int count = 0;
    if (__popc(unsure) > kFewLines) {
      for (const Extremes& eight : x.eights) count += eight.mayLose(down) ? 8 : 0;
      unsure = __ballot_sync(~0u, count > 0 && !losesBits(x.all.least(), up));
    }
#pragma unroll 1
    for (; unsure; unsure &= unsure - 1) {
      const int owner = __ffs(unsure) - 1;
      const int exact = access_.countLosses(ring_.shared.stages, offset, p_.x.alongK, owner, up);
      if (line_ % 32 == owner) count = exact;
    }
    return count;
  }

  __device__ void survey(int slot, int slice, bool isLast, const Share& share) {
    auto& shared = ring_.shared;
    auto& notes = shared.notes[slot];
    const int offset = slot * sizeof(shared.stages[0]);
    RowScale seen;
    const auto surveyRow = [&](const LineValues& x) {
      const float down = seen.see(x.all.most(), slice);
      notes.down[line_] = down;
      seen.lost = down * countLosses(x, down, offset);
    };
    p_.x.alongK ? surveyRow(access_.read<true>(shared.stages, offset))
                : surveyRow(access_.read<false>(shared.stages, offset));
    const auto merge = [&](RowScale before) {
      if (slice > 0)
        seen.peak.bits = max(seen.peak.bits, before.peak.bits), seen.lost += before.lost;
      if (isLast) notes.rows[line_] = seen;
      return seen;
    };

    if constexpr (kPacked) {
      row_ = merge(row_);
    } else if (box_ >= BN / 32) {
      takeScales();
      shared.rowScales[line_] = merge(shared.rowScales[line_]);
      passScales();
    } else {
      const LineValues y = access_.read(shared.stages[0].y, offset, p_.y.alongK);
      takeScales();
      ColumnScale column = slice > 0 ? shared.columnScales[line_] : ColumnScale{};
      shared.rowScales[line_] = merge(shared.rowScales[line_]);
      const float shrink = column.see(y, slice);
      shared.columnScales[line_] = column;
      passScales();

      access_.writeSplit(shared.stages[0].y, offset, y.values, column.up);
      notes.shrink[line_] = shrink;
      reinterpret_cast<bool*>(&notes.shrinks)[box_] = __any_sync(~0u, shrink != 1.0f);
      if (isLast) {
        const Line described = column.describe(share.kBegin, p_.k);
        notes.lines[line_] = described;
        notes.columns.write(box_, described, share.out.alpha);
      }
      publishToAsyncReaders();
    }
  }
};

}  // namespace
}  // namespace sgemm
