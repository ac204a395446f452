// Adding up a shared tile inside a cluster, each block of which has multiplied one share of k.
//
// The tile is cut into patches of 16 x 32, and those are dealt round the blocks. Every warp writes
// its sums straight into their owners' shared memory. After one barrier each owner adds them up, in
// the order of k, and stores them. That spares a small product a kernel and a trip through L2.
#pragma once

#include "common/cluster.cuh"
#include "engine/blockscale/strip.cuh"

namespace sgemm {
namespace {

template <int BN, int kStrips>
class Gather {
 public:
  static constexpr int kPatches = kStrips * BN / 32, kSums = 16;
  using Patch = float4[kSums / 4][32];

  __host__ __device__ static constexpr int bytes(int blocks) {
    return roundUp(kPatches, blocks) * sizeof(Patch);
  }

  // `inbox` is bytes(blocks) of shared memory, at the same place in every block.
  __device__ Gather(void* inbox, unsigned blocks, Divisor byBlocks)
      : inbox_(static_cast<Patch*>(inbox)),
        blocks_(blocks),
        byBlocks_(byBlocks),
        rank_(blockIdx.x - blockIdx.x / byBlocks * blocks) {}

  __device__ void send(const float (&sum)[BN / 2], int strip) const {
#pragma unroll
    for (int i = 0; i < BN / 32; ++i) sendPatch(&sum[i * kSums], i * kStrips + strip);
  }

  // The same for a strip that this warp has stored among the partial sums.
  __device__ void sendStored(const Target& partial, int strip) const {
    __syncwarp();
#pragma unroll 1
    for (int left = 0; left < BN; left += 32) {
      const Target own = partial.from(strip * kStrip + lane_ / 4 * 2, left + lane_ % 4 * 2);
      float sum[kSums];
#pragma unroll
      for (int i = 0; i < kSums; ++i) sum[i] = *own.at(i / 2 % 2, i / 4 * 8 + i % 2);
      sendPatch(sum, left / 32 * kStrips + strip);
    }
  }

  // Called by kStrips warps of every block, once they have sent their strips.
  __device__ void finish(const Deal& deal, int warp, Stager& stager) const {
    const Share tile = deal.whole(blockIdx.x / byBlocks_);
    syncCluster();
#pragma unroll 1
    for (unsigned first = warp * blocks_; first + rank_ < kPatches; first += kStrips * blocks_) {
      const unsigned patch = first + rank_;
      const Share s = tile.from(patch % kStrips * kStrip, patch / kStrips * 32);
      if (s.rows <= 0 || s.cols <= 0) continue;
      float sum[kSums] = {};
#pragma unroll 1
      for (unsigned from = 0; from < blocks_; ++from) {
#pragma unroll
        for (int i = 0; i < kSums; i += 4) {
          const float4 part = inbox_[first + from][i / 4][lane_];
          sum[i] += part.x, sum[i + 1] += part.y, sum[i + 2] += part.z, sum[i + 3] += part.w;
        }
      }
#pragma unroll
      for (float& x : sum) x *= s.out.alpha;
      storeStrip<kSums / 2>(
          sum, {}, deal.product, s, stager, [](const Share&) { return false; }, [] {});
    }
  }

 private:
  Patch* inbox_;
  unsigned blocks_;
  Divisor byBlocks_;
  unsigned rank_, lane_ = threadIndexNow() % 32;

  __device__ void sendPatch(const float* sum, unsigned patch) const {
    const unsigned first = patch / byBlocks_ * blocks_;
    const unsigned to = addressInBlock(&inbox_[first + rank_][0][lane_], patch - first);
#pragma unroll
    for (int i = 0; i < kSums; i += 4) {
      SM90A_ASM("st.shared::cluster.v4.f32 [%0], {%1, %2, %3, %4};" ::"r"(to + i * 32 * 4),
                "f"(sum[i]), "f"(sum[i + 1]), "f"(sum[i + 2]), "f"(sum[i + 3]) : "memory");
    }
  }
};

}  // namespace
}  // namespace sgemm
