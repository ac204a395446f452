// The shape of the shallow kernel's work, which it shares with its cost model.
#pragma once

namespace sgemm::shallow {

constexpr int kDeepest = 128;  // k, since a thread keeps its part of X in registers
constexpr int kTeams = 3;      // warpgroups
// A team computes a square of sums at a time. A tile's sides are multiples of that, up to these.
constexpr int kPart = 64, kTallest = 6144, kWidest = 256;

// What the guard rejects is computed again in pieces of so many squares, and steps of this depth.
// The larger piece is the faster, if the tile is tall enough to keep every team busy.
struct Redo {
  int bands, depth;
};
constexpr Redo kRedos[] = {{1, 16}, {2, 8}};
constexpr int kTall = 4 * kPart;

}  // namespace sgemm::shallow
