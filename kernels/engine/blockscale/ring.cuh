// The persistent pipeline of v9d_blockscale: what its warpgroups share.
//
// A stage holds one slice of the tile, and passes through three hands:
//   loaders    X arrives as FP32. Y arrives split, if a pre-pass has packed it, or else as FP32
//   surveyors  find the scale of each line of X, and split Y if it needs it
//   consumers  split X in registers, and multiply
// The loaders also work out each share of the deal and leave it as a ticket, so the others keep no
// registers for it.
#pragma once

#include <type_traits>

#include "common/scaled_line.cuh"
#include "common/tma.cuh"
#include "common/wgmma.cuh"
#include "engine/blockscale/columns.cuh"
#include "engine/blockscale/guard.cuh"
#include "engine/blockscale/outbox.cuh"
#include "engine/blockscale/source.cuh"
#include "engine/schedule/deal.cuh"

namespace sgemm {
namespace {

constexpr int BM = 128;  // two warpgroups of wgmma's M
constexpr int kConsumers = 2 * kWarpgroup;
constexpr int kMostTurns = 32 * 32;  // shares for one block: a warp keeps one bit for each

template <int BN>
constexpr bool kIsWide = BN > 160;
// A wide tile is posted, or computed again, in two halves.
template <int BN>
constexpr int kPartCols = kIsWide<BN> ? BN / 2 : BN;

struct Job {
  Source x, y;  // a packed Y has only its map
  Deal deal;
  const Line* packedLines;
  int cluster;  // blocks, one above another, that share a packed Y
  unsigned long long* recomputed;
  int stages = 0;          // what follows them in shared memory is for the sums on their way out
  int prefetchLead = 0;    // how many slices before a share's end its part of C is called into L2
  unsigned gatherers = 1;  // blocks, each with a share of one tile, that add it up together
  Divisor byGatherers{};
  Destination out{};     // if the sums are posted
  int sectionLines = 0;  // from one section's packedLines to the next's: see prepass.cuh
  Divisor bySectionDepth{};

  __device__ const Line* packedLinesOf(const Share& s) const {
    return packedLines + (unsigned(s.kBegin) / bySectionDepth * sectionLines + s.col);
  }
  __device__ bool copies() const { return !x.byTma || !y.byTma; }

  // Calls visit(share, isLast) for this block's part of each of its cluster's shares.
  template <typename Visit>
  __device__ void forEachShare(Visit visit) const {
    const unsigned shift = cluster - 1, stride = gridDim.x >> shift;
#pragma unroll 1
    for (unsigned hand = blockIdx.x >> shift; hand < deal.hands(); hand += stride) {
      const int shares = deal.sharesIn(hand);
#pragma unroll 1
      for (int which = 0; which < shares; ++which) {
        Share s = deal.share(hand, which).from((blockIdx.x & shift) * BM, 0);
        s.rows = min(s.rows, BM);
        visit(s, which + 1 == shares && hand + stride >= deal.hands());
      }
    }
  }
};

struct Ticket {
  Share share;
  const Line* packedLines;
  int slices;
  bool last;
};

template <int BN, bool kPacked>
struct Ring {
  struct Stage {
    Box x[BM / 32], y[BN / 32];
  };
  struct PackedNotes {
    alignas(8) float down[BM];  // undoes the scale of each line of X
    RowScale rows[BM];          // these two with a share's last slice
    ColumnNotes<BN> columns;
  };
  struct FusedNotes : PackedNotes {
    Line lines[BN];  // likewise
    // What the sums so far must be multiplied by, and a byte from each surveying warp for whether
    // any of its factors is not 1.
    alignas(8) float shrink[BN];
    unsigned shrinks;
  };
  using Notes = std::conditional_t<kPacked, PackedNotes, FusedNotes>;

  // Splitting a slice of Y takes longer than multiplying it, so two warpgroups take every other.
  static constexpr int kCrews = kPacked ? 1 : 2;
  static constexpr int kThreads = kConsumers + (1 + kCrews) * kWarpgroup;

  // What shared memory leaves is L1, which word-by-word copies need. Its next size up starts at
  // 195.
  static constexpr int kBytes = (BN <= (kPacked ? 128 : 64) ? 195 : 227) * 1024;
  static constexpr int kTickets = 12, kOtherBytes = 6 * 1024;
  // Two warps set up the barriers of each.
  static constexpr int kStages =
      std::min<int>((kBytes - kOtherBytes) / (sizeof(Stage) + sizeof(Notes)), kThreads / 64);
  static_assert(kStages + 2 <= kTickets, "the loaders can be a share ahead for each stage");

  struct Shared {
    Notes notes[kStages];
    ColumnScale columnScales[kPacked ? 1 : BM];  // on their way from one crew to the other
    RowScale rowScales[kPacked ? 1 : BM];
    Ticket tickets[kTickets];
    unsigned rejected[kConsumers];        // lane i of a warp has the bits of turns 32 * i and on
    Mbarrier full[kStages];               // the stage's bytes have arrived
    Mbarrier ready[kStages];              // it has been surveyed
    Mbarrier empty[kStages];              // every warp of the cluster has finished with it
    Mbarrier handed[2][BM / 32];          // this warp of this crew may take the scales
    alignas(1024) Stage stages[kStages];  // or fewer: see Job
  };
  static_assert(sizeof(Shared) <= kBytes);

  static constexpr int kMostBytes = 227 * 1024;
  static constexpr int bytes(int stages) {
    return sizeof(Shared) - (kStages - stages) * sizeof(Stage);
  }
  // How many stages there can be, if `spare` bytes are to follow them.
  static constexpr int stagesBeside(int spare) {
    return std::min<int>(kStages, (kMostBytes - spare - bytes(0)) / sizeof(Stage));
  }

  const Job& job;
  Shared& shared = dynamicShared<Shared>();
  int slot = 0;
  unsigned lap = 0;  // parity of the trips round the ring

  // The loading warps that arrive at each stage. A fourth only helps with copies.
  enum Role { kLoadsX, kLoadsY, kWritesNotes, kLoaderRoles };

  // Called by the whole block.
  __device__ void open() {
    // A warp sets up its barriers one after another, so they are spread over the warps.
    const int warp = warpIndex();
    if (threadIdx.x % 32 == 0) {
      const int own = warp / 2;
      if (own < kStages && warp % 2 == 0) {
        shared.full[own].init(kLoaderRoles + (job.copies() ? kWarpgroup : 0));
      } else if (own < kStages) {
        shared.ready[own].init(kWarpgroup);
        shared.empty[own].init((job.cluster * kConsumers + (kCrews - 1) * kWarpgroup) / 32);
        if constexpr (!kPacked) shared.notes[own].shrinks = 0;
      }
      if (!kPacked && warp % 2 == 0 && own < 2 * BM / 32) shared.handed[own % 2][own / 2].init(32);
    }
    if (threadIdx.x < kConsumers) shared.rejected[threadIndexNow()] = 0;
    if (threadIdx.x == kConsumers && job.x.byTma) prefetchDescription(job.x.map);
    if (threadIdx.x == kConsumers && job.y.byTma) prefetchDescription(job.y.map);
    if (threadIdx.x == kConsumers + 32 && job.out.byBoxes) prefetchDescription(job.out.map);
    __syncthreads();
    // Other blocks use only the barriers, and init() has published those.
    if (job.cluster > 1 || job.deal.gathered) syncCluster(/*publish=*/false);
  }

  // Waits for the next stage to reach one of the barriers, and returns its slot.
  __device__ int next(Mbarrier (&barriers)[kStages], unsigned flip = 0) {
    const int reached = slot;
    barriers[slot].wait(lap ^ flip);
    return skip(), reached;
  }
  __device__ void skip() {
    if (++slot == job.stages) slot = 0, lap ^= 1;
  }

  __device__ void* spare() const { return shared.stages + job.stages; }

  __device__ int acquire() { return next(shared.ready); }

  // How a warp tells every block that writes into a stage that it is done with it.
  struct Releaser {
    unsigned firstBarrier;  // lane i has that of the cluster's block i, and the others have 0

    __device__ Releaser(Shared& shared, const Job& job) {
      const int lane = threadIdx.x % 32;
      const unsigned address =
          job.cluster == 1 ? sharedAddress(shared.empty) : addressInBlock(shared.empty, lane % 2);
      firstBarrier = keptInRegister(lane < job.cluster ? address : 0);
    }

    __device__ void operator()(int slot) const {
      __syncwarp();
      if (firstBarrier) Mbarrier::arriveAt(firstBarrier + slot * sizeof(Mbarrier));
    }
  };
};

}  // namespace
}  // namespace sgemm
