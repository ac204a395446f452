// The pre-pass of common/pack.cuh, for one operand that lies either way.
//
// Where every tile is shared along k in the same way, each share's section of a line is packed as
// a line of its own. Threads can then hold more of it between finding its scale and using that,
// and the guard charges a share only with its own losses.
#pragma once

#include "common/pack.cuh"
#include "engine/product.h"
#include "engine/schedule/divisor.cuh"

namespace sgemm {
namespace {

struct PrepassJob {
  Gemm whole;  // the lines are both the rows of its A and the columns of its B
  Packed out;
  int depth;  // of a section
  int width;  // so many threads share a line if it runs along k, and else so many blocks share 32
  unsigned sectionBlocks;
  Divisor bySectionBlocks{sectionBlocks};
};

template <bool kAlongK, int kCount = kHeld>
__global__ void __launch_bounds__(kPackThreads, 1024 / kPackThreads)
    packLines(const __grid_constant__ PrepassJob job) {
  auto& shared = dynamicShared<PackShared>();
  letNextKernelStart();
  const unsigned section = blockIdx.x / job.bySectionBlocks;
  const unsigned block = blockIdx.x - section * job.sectionBlocks;
  const Packed out = job.out.section<2>(section, job.depth);
  Gemm g = job.whole;
  g.a += out.firstK, g.b += out.firstK * g.ldb, g.k = min(job.depth, out.k - out.firstK);
  if (!kAlongK) {
    packColumns<2>(g, out, block, job.width, shared);
  } else if (holdsFloat4s(g.a, g.k, g.lda)) {
    packRows<2, true, kCount>(g, out, block, job.width, shared);
  } else {
    packRows<2, false, kCount>(g, out, block, job.width, shared);
  }
}

// `depth` is that of a section: a multiple of 32, or all of k.
inline cudaError_t startPacking(const Lines& lines, int depth, const Packed& out,
                                const Call& call) {
  const Gemm g{lines.count, lines.count, out.k, 1,       lines.data, lines.ld,
               lines.data,  lines.ld,    0,     nullptr, 0};
  const Index sections = ceilDiv(out.k, depth);
  const auto start = [&](auto kernel, int width, Index blocks, int sharedBytes, int cluster) {
    return launch(kernel, {sections * blocks, kPackThreads, sharedBytes, cluster}, call.stream,
                  PrepassJob{g, out, depth, width, unsigned(blocks)});
  };
  if (!lines.alongK) {
    const int width = blocksPerColumn(depth, call.device);
    return start(packLines<false>, width, ceilDiv(lines.count, 32) * width, sizeof(PackShared),
                 width);
  }
  // A small operand would leave SMs idle while a few threads worked through 32 values each.
  constexpr int kFew = 8;
  const auto blocksFor = [&](int width) { return ceilDiv(lines.count * width, kPackThreads); };
  const bool few = sections * blocksFor(threadsPerRow(depth)) < call.device.smCount &&
                   depth <= kFew * kPackThreads;
  const int width = threadsPerRow(depth, few ? kFew : kHeld);
  return start(few ? packLines<true, kFew> : packLines<true>, width, blocksFor(width),
               sizeof(PackShared::perWarp), 1);
}

}  // namespace
}  // namespace sgemm
