// The rule that each element of a result must meet. It compiles for the host too, where it is
// tested without a GPU. docs/method.md derives the bounds.
#pragma once

#include <cfloat>
#include <cmath>

#include "view.h"

namespace sgemm {

// Named for the format that operands are rounded to. The split rungs are held to Fp32. Under the
// last two, products, accumulators and the result may be rounded to that format too.
enum class Gate { Fp32, Tf32, Fp16, Fp16Scaled, Bf16, Fp16Accumulate, Bf16Accumulate };
inline constexpr const char* kGateNames[] = {
    "fp32", "tf32", "fp16", "fp16-scaled", "bf16", "fp16-accumulate", "bf16-accumulate"};

constexpr double kUnitRoundoff = 0x1p-24;

// The sum and the maximum of the finite magnitudes in a row of A or a column of B.
struct Line {
  double sum, max;
};

// What is known exactly about one element of C.
struct Exact {
  double product;       // of A's row and B's column
  double magnitude;     // the same of their absolute values
  double initial;       // C before the call; 0 when beta is 0
  Line rowOfA, colOfB;  // only the reduced gates read these
};

// Sums and extremes over the elements judged so far. All zeros is an empty one.
struct Tally {
  Index wrong, nonFiniteMismatches;
  Index heldToExactness, inexact;
  double squaredError, squaredReference, maxAbsError;
  double worstRatio;
  Index worstIndex;
  double worstGot, worstExpected;

  __host__ __device__ void merge(const Tally& other) {
    wrong += other.wrong;
    nonFiniteMismatches += other.nonFiniteMismatches;
    heldToExactness += other.heldToExactness;
    inexact += other.inexact;
    squaredError += other.squaredError;
    squaredReference += other.squaredReference;
    maxAbsError = fmax(maxAbsError, other.maxAbsError);
    if (other.worstRatio > worstRatio ||
        (other.worstRatio == worstRatio && other.worstIndex < worstIndex)) {
      worstRatio = other.worstRatio;
      worstIndex = other.worstIndex;
      worstGot = other.worstGot;
      worstExpected = other.worstExpected;
    }
  }
};

class Judge {
 public:
  // `integers`: A, B and the initial C hold whole numbers. With no product, pass k = 0.
  Judge(Gate gate, Index k, float alpha, float beta, bool integers)
      : gate_(gate), k_(k), alpha_(alpha), beta_(beta) {
    const bool isBf16 = gate == Gate::Bf16 || gate == Gate::Bf16Accumulate;
    operandRoundoff_ = gate == Gate::Fp32 ? 0 : isBf16 ? 0x1p-8 : 0x1p-11;
    accumulatorRoundoff_ = gate >= Gate::Fp16Accumulate ? operandRoundoff_ : kUnitRoundoff;
    summation_ = 4 * std::sqrt(k > 0 ? k_ : 1) * accumulatorRoundoff_;
    const double minSubnormal = gate == Gate::Fp16Accumulate   ? 0x1p-24
                                : gate == Gate::Bf16Accumulate ? 0x1p-133
                                                               : 0x1p-149;
    underflow_ = (std::fabs(alpha_) * k_ + 2) * minSubnormal;
    // Each tensor-core step adds 8 or more products and truncates, which can cost a whole ulp.
    truncation_ = gate == Gate::Fp32 ? 0 : std::ceil(k_ / 8) * 2 * kUnitRoundoff;
    // Every intermediate value is a multiple of this grain, so FP32 holds it below 2^24 grains.
    exactBelow_ = integers ? 0x1p24 * std::fmin(grain(alpha), grain(beta)) : 0;
  }

  __host__ __device__ double expected(const Exact& x) const {
    return alpha_ * x.product + beta_ * x.initial;
  }

  __host__ __device__ double bound(const Exact& x) const {
    const double common = summation_ * scale(x) + underflow_;
    if (gate_ == Gate::Fp32) return common;
    const double twoRoundings = 2 * operandRoundoff_ * (1 + operandRoundoff_);
    const double floorA = lossFloor(x.rowOfA), floorB = lossFloor(x.colOfB);
    const double belowRange =
        (floorA * x.colOfB.sum + x.rowOfA.sum * floorB) * (1 + operandRoundoff_) +
        k_ * floorA * floorB;
    return common + fabs(alpha_) * ((twoRoundings + truncation_) * x.magnitude + belowRange);
  }

  __host__ __device__ Tally operator()(Index index, float got, const Exact& x) const {
    const double want = expected(x);
    Tally tally = {};
    tally.worstIndex = index, tally.worstGot = got, tally.worstExpected = want;
    if (!isFinite(want) || !isFinite(got)) {
      const bool mayOverflow =
          isFinite(want) && got == got && (got > 0 ? want : -want) + bound(x) > FLT_MAX;
      const bool matches = want != want ? got != got : got == want || mayOverflow;
      if (!matches) tally.nonFiniteMismatches = 1, tally.worstRatio = INFINITY;
      return tally;
    }
    const double error = fabs(got - want);
    tally.worstRatio = error / bound(x);
    tally.wrong = !(tally.worstRatio <= 1);
    tally.squaredError = error * error;
    tally.squaredReference = want * want;
    tally.maxAbsError = error;
    tally.heldToExactness = scale(x) < exactBelow_ && x.magnitude < 0x1p24;
    tally.inexact = tally.heldToExactness && error != 0;
    return tally;
  }

  // The most relative Frobenius error that ordinary data may show over `count` elements: a few
  // times what the class typically has. It catches a bias that stays inside every element's bound.
  double frobeniusLimit(Index count, double referenceNorm) const {
    return (std::sqrt(k_) + 4) * accumulatorRoundoff_ + 1.25 * operandRoundoff_ + truncation_ +
           underflow_ * std::sqrt(static_cast<double>(count)) / referenceNorm;
  }

 private:
  __host__ __device__ static bool isFinite(double x) { return fabs(x) <= DBL_MAX; }

  // The largest power of two that divides x.
  static double grain(float x) {
    if (x == 0) return INFINITY;
    double power = 0x1p127;
    while (std::fmod(x, power) != 0) power /= 2;
    return power;
  }

  __host__ __device__ double scale(const Exact& x) const {
    return fabs(alpha_) * x.magnitude + fabs(beta_ * x.initial);
  }

  // What rounding can take from an operand that is subnormal in the reduced format.
  __host__ __device__ double lossFloor(const Line& line) const {
    if (gate_ == Gate::Fp16Scaled) return 0x1p-39 * line.max;
    if (gate_ == Gate::Fp16 || gate_ == Gate::Fp16Accumulate) return 0x1p-25;
    return gate_ == Gate::Tf32 ? 0x1p-137 : 0x1p-134;
  }

  Gate gate_;
  double k_, alpha_, beta_;
  double operandRoundoff_, accumulatorRoundoff_;
  double summation_, underflow_, truncation_, exactBelow_;
};

}  // namespace sgemm
