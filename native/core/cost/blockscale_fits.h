// What v9d_blockscale was measured to do on an H100. Times are in microseconds.
//
// The figures are a least-squares fit of blockscale.cpp to the times of every likely tile,
// orientation and cut on over a thousand random calls, with L2 warm. None of those is in a suite.
#pragma once

#include "product_terms.h"

namespace sgemm::cost {

// The ways in which sums reach C: posted as boxes or rows, stored as pairs that fill 32-byte
// sectors or do not, or staged. A store is turned if a thread's neighbours in C are of one line of
// Y.
enum Exit {
  kBoxes,
  kRows,
  kPairs,
  kPairsTurned,
  kOffSectors,
  kOffSectorsTurned,
  kStaged,
  kStagedTurned,
  kExits
};

struct ExitFit {
  double storing;  // for 128 x 128 sums in the ring, or for a team's square
  double passes;   // over C, as DRAM feels them
  double clash;    // the share of the shorter, of work and traffic, that the longer does not hide
};

// For each Exit, without and with reading C.
// clang-format off
constexpr ExitFit kRingExits[kExits][2] = {
    {{0, 0.747, 0.042}, {0.446, 1.12, 0.290}},
    {{0, 0, 0}, {1.80, 1.60, 0.196}},
    {{0.386, 0.767, 0.418}, {1.24, 0.843, 0.924}},
    {{0.251, 0.721, 0.163}, {0.706, 1.42, 0.409}},
    {{2.14, 2.34, 0.223}, {4.09, 2.03, 0.395}},
    {{0.456, 1.60, 0.249}, {1.31, 1.57, 0.423}},
    {{0.853, 1.26, 0.418}, {1.73, 0.936, 0.442}},
    {{1.45, 1.43, 0.301}, {2.44, 1.56, 0.382}},
};
constexpr ExitFit kShallowExits[kExits][2] = {
    {{0.886, 0.776, 0.155}, {1.07, 1.35, 0.286}},
    {{0, 0, 0}, {2.54, 1.81, 0.007}},
    {{0.999, 0.966, 0.212}, {1.89, 1.89, 0.246}},
    {{0.814, 0.733, 0.359}, {1.57, 1.27, 0.323}},
    {{2.36, 2.77, 0.006}, {2.81, 2.09, 0.164}},
    {{0.946, 1.80, 0.175}, {1.92, 1.31, 0.296}},
    {{1.61, 1.99, 0.117}, {2.10, 1.20, 0.267}},
    {{1.61, 2.12, 0.141}, {2.53, 1.59, 0.196}},
};
// clang-format on
constexpr CacheFit kBlockscaleCache = {22.1, 0.665};
// C alone: stored and then posted, each without and with reading it. What SMs touch is kept in both
// halves of L2, so a posted C has more room.
constexpr CacheFit kRoomForC[2][2] = {{{30.1, 0.058}, {23.7, 0.158}},
                                      {{57.8, 0.048}, {31.5, 0.394}}};
constexpr double kOffLinePasses = 0.071;  // more if C's runs do not start on 128-byte lines
// A C that is read is the slower the more of it is under way at once: more passes for each 128
// columns of the ring's tile, and for a shallow block on every SM.
constexpr double kRingScatter = 0.627, kShallowScatter = 0.490, kScatterPerWidth = 0.154;

// A tile of the ring takes a number of steps along k, and then a fixed part: its start and guard.
struct RingTileFit {
  bool packed;
  int bn;
  double step, fixed;
  double postedStep, postedFixed;  // more, since outboxes take the place of stages
  double redoStep;                 // for a tile that the guard rejects
};
// clang-format off
constexpr RingTileFit kRingTiles[] = {
    {true, 32, 0.459, 0.995, 0.015, 0.000, 1.36},
    {true, 64, 0.511, 0.803, 0.012, 0.038, 2.00},
    {true, 96, 0.598, 1.11, 0.000, 0.099, 2.73},
    {true, 128, 0.685, 1.38, 0.026, 0.123, 3.37},
    {true, 160, 0.768, 2.00, 0.122, 0.274, 4.48},
    {true, 192, 0.894, 2.52, 0.088, 0.655, 5.25},
    {true, 256, 1.08, 4.35, 0.380, 0.572, 6.51},
    {false, 32, 0.574, 0.505, 0.000, 0.000, 1.37},
    {false, 64, 0.664, 0.815, 0.000, 0.034, 1.92},
    {false, 96, 0.828, 0.840, 0.010, 0.001, 2.60},
    {false, 128, 0.884, 1.14, 0.172, 0.004, 3.56},
};
// clang-format on
constexpr double kRingRedoFixed = 5.66;

struct RingFit {
  double launch;
  double copyX, copyY;  // more for a step, for each 128 lines of an operand that is not aligned
  double memory;        // how many times longer than at the peak it takes to stream from DRAM
};
constexpr RingFit kPackedRing = {8.15, 0.231, 0, 1.08}, kFusedRing = {7.82, 0.272, 0.276, 1.12};
constexpr double kCopiesByPairs = 0.816;  // the share of that, if it is aligned to 8 bytes

constexpr PackFit kRingPackAlongK = {1.36, 0.696, 0.133, 0.545},
                  kRingPackAcrossK = {1.82, 0.814, 0.666, 0.184};

// For each MB that tiles out of step read again: as they multiply, and as they recompute.
constexpr double kRingRereadStall = 0.059, kRingRedoStall = 0.189;

// Adding up shared tiles: by a second kernel, to start and for each MB, or inside a cluster.
constexpr double kRingAddStart = 5.16, kRingAddPerMegabyte = 0.202;
constexpr double kGatherStart = 0.813, kGatherPerArea = 1.74, kGatherReading = 0.393;

// The shallow kernel. A block splits its panel, and then each team does bands and their squares.
struct ShallowFit {
  double launch, panelSlice, panelPart, laterPanel, band, bandSlice, squareSlice;
  double copyX, copyY;  // more for a slice of an operand that is not aligned
  double lastRound;     // the share of its time that a round takes however few teams have a band
};
constexpr ShallowFit kShallowFit = {6.32,  0.235, 0.251, 1.63,  1.02,
                                    0.346, 0.147, 0.417, 0.045, 0.102};

// For each of shallow::kRedos, a piece that the guard rejects, with every team at work.
struct RedoFit {
  double step, fixed;
  double memory;  // how many times longer the call's traffic then takes
};
constexpr RedoFit kShallowRedos[2] = {{1.62, 1.63, 1.73}, {1.64, 1.54, 2.13}};

}  // namespace sgemm::cost
