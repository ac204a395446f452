// What v9a_portable and `strided` were measured to do on an H100. Times are in microseconds.
//
// The figures are a least-squares fit of products.cpp to the times of every tile, orientation and
// cut on a few hundred random calls, with L2 warm. None of those calls is in a suite.
#pragma once

#include "product_terms.h"

namespace sgemm::cost {

// A tile's work is a number of steps along k, and then a fixed part: its start, guard and stores.
// Each has a time for which it occupies its SM, and a longer one that it takes with the SM to
// itself. They are the same for a tile whose blocks never share an SM.
struct TileFit {
  planning::Model model;
  int bm, bn, bk;
  double step, fixed;
  double readC;  // more if beta is not 0
  double loneStep = 0, loneFixed = 0;
};

using planning::Model;
// clang-format off
constexpr TileFit kTileFits[] = {
    {Model::Portable, 128, 64, 32, 0.931, 2.46, 2.12, 1.65, 1.71},
    {Model::Portable, 128, 96, 32, 1.18, 2.35, 3.30, 1.53, 5.04},
    {Model::PortablePacked, 128, 96, 32, 0.987, 2.86, 2.85, 1.34, 5.45},
    {Model::PortablePacked, 128, 256, 32, 2.05, 7.77, 9.32, 2.05, 7.77},
    {Model::Strided, 128, 128, 8, 0.837, 2.00, 1.70, 0.833, 0.060},
    {Model::Strided, 64, 64, 16, 0.473, 0.866, 0.272, 0.827, 0.046},
    {Model::Strided, 32, 32, 16, 0.174, 0.111, 0, 0.884, 0.021},
    {Model::Strided, 32, 32, 32, 0.320, 0.173, 0, 0.940, 0.016},
    {Model::Streaming, 32, 1, 256, 0.797, 0.011, 0, 0.880, 0.885},
    {Model::Streaming, 32, 4, 256, 0.931, 0.645, 0, 1.25, 0.464},
    {Model::Streaming, 32, 8, 256, 1.16, 1.42, 0, 1.64, 0.211},
    {Model::Streaming, 128, 1, 64, 1.28, 0.187, 0, 0.755, 0.064},
    {Model::Streaming, 128, 4, 64, 1.13, 0.108, 0, 1.41, 0.083},
    {Model::Streaming, 128, 8, 64, 1.20, 1.00, 0, 1.53, 0.117},
};
// clang-format on

// What is the same for every tile of one model.
struct ModelFit {
  double launch;
  double copyX, copyY;  // more for a step, for each 128 lines of an operand that is not aligned
  double raggedC;       // more for 128 x 128 sums if C is not aligned
  double memory;        // how many times longer than at the peak it takes to stream from DRAM
};

// clang-format off
constexpr ModelFit kPortableFit = {2.57, 0.085, 0.182, 0.225, 1};
constexpr ModelFit kStridedFit = {3.90, 0, 0, 1.18, 0.912};
constexpr ModelFit kStreamingFit = {3.07, 0, 0, 0, 0.938};
// clang-format on

constexpr PackFit kPackAlongK = {2.06, 0.658, 0.034}, kPackAcrossK = {1.89, 0.595, 5.41};

constexpr double kAddStart = 2.60, kAddPerMegabyte = 0.272;  // of partial sums
constexpr double kRereadStall = 0.042;  // for each MB that tiles out of step along k read again
constexpr double kRaggedWrites = 1.09;  // more time in DRAM for a C that is not aligned

// v9a_portable's step for 128 x 128 sums that it has rejected, and the fixed part.
constexpr double kRedoStep = 5.07, kRedoFixed = 1.05;

}  // namespace sgemm::cost
