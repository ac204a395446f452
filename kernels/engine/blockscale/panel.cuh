// What a block of the shallow kernel keeps in shared memory: a panel of Y, and the next lines of X.
#pragma once

#include "common/tma.cuh"
#include "engine/blockscale/columns.cuh"
#include "engine/blockscale/guard.cuh"
#include "engine/schedule/shallow.h"

namespace sgemm {
namespace {

struct Panel {
  static constexpr int kPart = shallow::kPart, kParts = shallow::kWidest / kPart;
  using Part = Box[kPart / 32];
  struct Slice {
    Part y[kParts], x;
  };

  Line columns[kParts][kPart];
  ColumnNotes<kPart> notes[kParts];

  // Has a warpgroup start copying one slice of a part, of which `lines` lines exist.
  __device__ static void copy(Part& to, const Lines& from, const float* corner, int lines,
                              int depth) {
    from.aligned()    ? copyBoxes<4>(to, from, corner, lines, depth)
    : from.aligned(2) ? copyBoxes<2>(to, from, corner, lines, depth)
                      : copyBoxes<1>(to, from, corner, lines, depth);
  }

  // A thread takes a line of Y. It has all of it to hand, so the scale needs no room to grow.
  __device__ void split(Slice* slices, const Oriented& p, int parts) {
    const int box = warpIndex(), part = box / (kPart / 32), count = ceilDiv(p.k, kSlice);
    if (part >= parts) return;
    const LineAccess access(box);
    ColumnScale column;
    unsigned most = 0;
#pragma unroll 1
    for (int slice = 0; slice < count; ++slice)
      most = max(most, access.read(slices, slice * sizeof(Slice), p.y.alongK).all.most());
    column.fit(most, RowScale::kScaledPeak);
#pragma unroll 1
    for (int slice = 0; slice < count; ++slice) {
      const LineValues y = access.read(slices, slice * sizeof(Slice), p.y.alongK);
      column.see(y, slice);
      access.writeSplit(slices, slice * sizeof(Slice), y.values, column.up);
    }
    const Line described = column.describe(0, p.k);
    columns[part][threadIdx.x % kPart] = described;
    notes[part].write(box % (kPart / 32), described, p.out.alpha);
    publishToAsyncReaders();
  }
};

}  // namespace
}  // namespace sgemm
