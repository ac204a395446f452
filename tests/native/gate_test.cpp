// The gate and the input families, against arithmetic done on the host: right answers of each class
// must pass, and the usual wrong ones must not.
#include <functional>

#include "harness/families.h"
#include "harness/verdict.h"
#include "testing.h"

using namespace sgemm;
using namespace testing;

namespace {

using Floats = std::vector<float>;
// One element's sum, from its row of A and its column of B.
using DotProduct = std::function<float(Floats, Floats)>;

float fp32Dot(const Floats& x, const Floats& y) {
  float sum = 0;
  for (std::size_t p = 0; p < x.size(); ++p) sum = std::fma(x[p], y[p], sum);
  return sum;
}

Line measure(const Floats& values) {
  Line line = {};
  for (const float x : values) {
    if (std::isfinite(x)) line.sum += std::fabs(x), line.max = std::fmax(line.max, std::fabs(x));
  }
  return line;
}

// To 11 significant bits, with no step finer than 2^finestStep.
float round11(float x, int finestStep, double (*toInteger)(double) = std::nearbyint) {
  if (x == 0 || !std::isfinite(x)) return x;
  const int step = std::max(std::ilogb(x) - 10, finestStep);
  return std::ldexp(toInteger(std::ldexp(double{x}, -step)), step);
}

DotProduct rounded(int finestStep, double (*toInteger)(double) = std::nearbyint) {
  return [=](Floats x, Floats y) {
    for (Floats* values : {&x, &y}) {
      for (float& value : *values) value = round11(value, finestStep, toInteger);
    }
    return fp32Dot(x, y);
  };
}

float scaledFp16Dot(Floats x, Floats y) {
  int exponents = 0;
  for (Floats* values : {&x, &y}) {
    const double max = measure(*values).max;
    const int exponent = max > 0 ? std::ilogb(max) - 14 : 0;
    for (float& value : *values) value = round11(std::ldexp(value, -exponent), -24);
    exponents += exponent;
  }
  return std::ldexp(fp32Dot(x, y), exponents);
}

Verdict judge(Gate gate, const Inputs& inputs, const DotProduct& dot, float alpha = 1,
              float beta = 0) {
  constexpr Index kSide = 24;
  std::vector<Floats> rows(kSide, Floats(inputs.k)), cols = rows;
  for (Index line = 0; line < kSide; ++line) {
    for (Index p = 0; p < inputs.k; ++p) {
      rows[line][p] = inputs.at(Operand::A, line, p);
      cols[line][p] = inputs.at(Operand::B, p, line);
    }
    if (inputs.family != Family::Softmax) continue;
    const double sum = measure(rows[line]).sum;
    for (float& value : rows[line]) value /= sum;
  }

  const Judge rule(gate, inputs.k, alpha, beta, inputs.family == Family::Integers);
  Verdict verdict = {kSide, kSide, {}, std::nullopt, {}, true, true, 0};
  for (Index i = 0; i < kSide * kSide; ++i) {
    const Floats &x = rows[i / kSide], &y = cols[i % kSide];
    const float initial = beta == 0 ? 0 : inputs.at(Operand::C, i / kSide, i % kSide);
    Exact exact = {0, 0, initial, measure(x), measure(y)};
    for (Index p = 0; p < inputs.k; ++p) {
      exact.product += double{x[p]} * y[p];
      exact.magnitude += std::fabs(double{x[p]} * y[p]);
    }
    verdict.tally.merge(rule(i, alpha * dot(x, y) + beta * initial, exact));
  }
  if (isOrdinary(inputs.family)) {
    verdict.frobeniusLimit =
        rule.frobeniusLimit(kSide * kSide, std::sqrt(verdict.tally.squaredReference));
  }
  return verdict;
}

void expectPassesWhereItFits(Gate gate, Fits widest, const DotProduct& dot) {
  for (const FamilyFacts& facts : kFamilies) {
    if (facts.fits > widest) continue;
    for (const Index k : {1, 2, 3, 17, 1000}) {
      for (const unsigned seed : {0, 1}) {
        const Inputs inputs = {facts.family, seed, k};
        for (const Verdict& verdict :
             {judge(gate, inputs, dot), judge(gate, inputs, dot, -0.3f, 2)}) {
          expect(!verdict.failure(), facts.name + (" at k = " + std::to_string(k)) + ": " +
                                         verdict.failure().value_or(""));
        }
      }
    }
  }
}

void expectFails(const Verdict& verdict, const char* failure) {
  expectContains(verdict.failure().value_or("passed"), failure);
}

}  // namespace

TEST(fp32PassesEveryFamily) { expectPassesWhereItFits(Gate::Fp32, Fits::Fp32, fp32Dot); }
TEST(tf32PassesItsGate) { expectPassesWhereItFits(Gate::Tf32, Fits::Tf32, rounded(-136)); }
TEST(fp16PassesItsGate) { expectPassesWhereItFits(Gate::Fp16, Fits::Fp16, rounded(-24)); }
TEST(scaledFp16PassesItsGate) {
  expectPassesWhereItFits(Gate::Fp16Scaled, Fits::Fp32, scaledFp16Dot);
}

// Rounds the operands to `bits` significant bits, and with `accumulates` each partial sum too.
DotProduct roundedTo(int bits, bool accumulates) {
  const auto round = [=](float x) {
    const int step = x == 0 ? 0 : std::ilogb(x) + 1 - bits;
    return std::ldexp(std::nearbyint(std::ldexp(x, -step)), step);
  };
  return [=](Floats x, Floats y) {
    float sum = 0;
    for (std::size_t p = 0; p < x.size(); ++p) {
      sum = std::fma(round(x[p]), round(y[p]), sum);
      if (accumulates) sum = round(sum);
    }
    return sum;
  };
}

TEST(sixteenBitFormatsPassTheirGatesAndNoTighterOne) {
  const Inputs inputs = {Family::Uniform, 1, 512};
  for (const auto& [gate, tighter, bits, accumulates] :
       {std::tuple{Gate::Bf16, Gate::Fp16, 8, false},
        {Gate::Fp16Accumulate, Gate::Fp16, 11, true},
        {Gate::Bf16Accumulate, Gate::Fp16Accumulate, 8, true}}) {
    const auto failure = judge(gate, inputs, roundedTo(bits, accumulates)).failure();
    expect(!failure, failure.value_or(""));
    EXPECT(judge(tighter, inputs, roundedTo(bits, accumulates)).failure().has_value());
  }
}

TEST(fp32PassesLongSums) {
  for (const FamilyFacts& facts : kFamilies) {
    const Verdict verdict = judge(Gate::Fp32, {facts.family, 1, 1 << 15}, fp32Dot);
    expect(!verdict.failure(), facts.name + (": " + verdict.failure().value_or("")));
  }
}

TEST(lowerPrecisionCannotPassForHigher) {
  expectFails(judge(Gate::Fp32, {Family::Uniform, 1, 4096}, rounded(-136)), "over the bound");
  expectFails(judge(Gate::Fp32, {Family::Cancelling, 1, 256}, scaledFp16Dot), "over the bound");
  expectFails(judge(Gate::Tf32, {Family::Cancelling, 1, 256}, scaledFp16Dot), "over the bound");
  expectFails(judge(Gate::Tf32, {Family::Uniform, 1, 4096}, rounded(-136, std::trunc)),
              "Frobenius");
}

TEST(usualMistakesFail) {
  const auto dropLastTerm = [](Floats x, const Floats& y) {
    x.back() = 0;
    return fp32Dot(x, y);
  };
  const auto flushSubnormals = [](Floats x, const Floats& y) {
    for (float& value : x) value = std::fabs(value) < FLT_MIN ? 0 : value;
    return fp32Dot(x, y);
  };
  const auto infToNan = [](const Floats& x, const Floats& y) {
    const float sum = fp32Dot(x, y);
    return std::isinf(sum) ? NAN : sum;
  };
  const auto slightBias = [](const Floats& x, const Floats& y) { return fp32Dot(x, y) * 1.00001f; };
  expectFails(judge(Gate::Fp32, {Family::Uniform, 1, 4096}, dropLastTerm), "over the bound");
  expectFails(judge(Gate::Tf32, {Family::Integers, 1, 4096}, dropLastTerm), "inexact");
  expectFails(judge(Gate::Fp32, {Family::Tiny, 0, 64}, flushSubnormals), "over the bound");
  expectFails(judge(Gate::Fp32, {Family::NonFinite, 1, 64}, infToNan), "NaN or Inf");
  expectFails(judge(Gate::Fp32, {Family::Uniform, 1, 4096}, slightBias), "Frobenius");
}

TEST(nonFiniteValuesMustMatch) {
  const Judge rule(Gate::Fp32, 1, 1, 0, false);
  const auto accepts = [&](float got, double want) {
    return rule(0, got, {want, std::fabs(want), 0, {}, {}}).worstRatio <= 1;
  };
  EXPECT(accepts(NAN, NAN) && accepts(-INFINITY, -INFINITY) && accepts(INFINITY, 1e39));
  EXPECT(!accepts(NAN, 1) && !accepts(1, NAN) && !accepts(INFINITY, NAN) && !accepts(NAN, 1e39));
  EXPECT(!accepts(INFINITY, -INFINITY) && !accepts(FLT_MAX, INFINITY) && !accepts(INFINITY, 1e38));
  EXPECT(!accepts(-INFINITY, 1e39) && !accepts(FLT_MAX, 1e39));
}

TEST(familiesAreWhatTheySay) {
  const auto share = [](Family family, bool (*holds)(float)) {
    int count = 0;
    for (int i = 0; i < 1 << 16; ++i)
      count += holds(Inputs{family, 0, 64}.at(Operand::A, i / 64, i % 64));
    return count / 65536.0;
  };
  const auto near = [](double x, double y) { return std::fabs(x - y) < 0.15 * y; };
  EXPECT(near(share(Family::Uniform, [](float x) { return x < -0.5f; }), 0.25));
  EXPECT(near(share(Family::Uniform, [](float x) { return (bitsOf(x) & 1) == 1; }), 0.5));
  EXPECT(near(share(Family::Normal, [](float x) { return x > 2; }), 0.0228));
  EXPECT(near(share(Family::Relu, [](float x) { return x == 0; }), 0.5));
  EXPECT(near(share(Family::Sparse, [](float x) { return x != 0; }), 0.05));
  EXPECT(near(share(Family::ZeroRows, [](float x) { return x == 0; }), 0.25));
  EXPECT(near(share(Family::Huge, [](float x) { return std::fabs(x) == FLT_MAX; }), 1.0 / 64));
  EXPECT(near(share(Family::Tiny, [](float x) { return std::fabs(x) < FLT_MIN; }), 23.0 / 30));
  EXPECT(near(share(Family::NonFinite, [](float x) { return !std::isfinite(x); }), 1.0 / 512));
}
