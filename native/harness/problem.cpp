#include "problem.h"

#include "core/arguments.h"
#include "core/dispatch.h"
#include "core/gpu.h"

namespace sgemm {
namespace {

constexpr Operand kOperands[] = {Operand::A, Operand::B, Operand::C};

// Fewer elements than this can be far from the typical error by chance.
constexpr Index kFewestForFrobenius = 256;

View shapeOf(const Product& p, Operand operand) {
  if (operand == Operand::A) return {nullptr, p.batch * p.m, p.k, p.lda, p.batch, p.transA};
  if (operand == Operand::B) return {nullptr, p.batch * p.k, p.n, p.ldb, p.batch, p.transB};
  return {nullptr, p.batch * p.m, p.n, p.ldc, p.batch};
}

// Refuses a bad or oversized problem before anything is allocated.
Product checked(const ProblemSpec& spec) {
  Product g = spec.shape;
  checkShape(g, {!g.transA, !g.transB, true});
  if (g.batch < 1) invalid("batch = " + std::to_string(g.batch) + " is less than 1");
  g.strideA = (g.transA ? g.k : g.m) * g.lda, g.strideB = (g.transB ? g.n : g.k) * g.ldb;
  g.strideC = g.m * g.ldc;
  checkBatch(g);
  if (!std::isfinite(g.alpha) || !std::isfinite(g.beta)) invalid("alpha and beta must be finite");
  const Index results = shapeOf(g, Operand::C).count();
  Index floats = g.beta == 0.0f ? 0 : results;
  for (const Operand operand : kOperands) {
    const int offset = spec.offsets[static_cast<int>(operand)];
    if (offset < 0) invalid("the offset " + std::to_string(offset) + " is negative");
    floats += GuardedMatrix::floatsNeeded(shapeOf(g, operand), offset);
  }
  requireMemory(floats * sizeof(float) + results * sizeof(Dot),
                std::to_string(g.m) + "x" + std::to_string(g.n) + "x" + std::to_string(g.k) +
                    " with its FP64 reference");
  return g;
}

}  // namespace

Problem::Problem(const ProblemSpec& spec)
    : gemm_(checked(spec)),
      gpuIndex_(currentGpu().index),
      inputs_{spec.family, spec.seed, gemm_.k},
      slots_{{GuardedMatrix(shapeOf(gemm_, Operand::A), spec.offsets[0])},
             {GuardedMatrix(shapeOf(gemm_, Operand::B), spec.offsets[1])},
             {GuardedMatrix(shapeOf(gemm_, Operand::C), spec.offsets[2])}},
      initial_(gemm_.beta == 0.0f ? 0 : view(Operand::C).rows, gemm_.n),
      dots_(view(Operand::C).count()) {
  gemm_.a = view(Operand::A).data;
  gemm_.b = view(Operand::B).data;
  gemm_.c = view(Operand::C).data;
  reset();
  computeDots();
}

void Problem::load(Operand operand, View to) const {
  const std::vector<float>& written = slot(operand).written;
  if (written.empty()) return generate(inputs_, operand, to);
  if (to.count() > 0) upload(to, written.data());
}

void Problem::repair(Operand operand) {
  Slot& broken = slot(operand);
  broken.matrix.erase();
  if (operand == Operand::C) {
    load(operand, initial_.view());
  } else {
    load(operand, broken.matrix.view());
    broken.hash = broken.matrix.inspect().hash;
  }
  broken.damaged = false;
}

// This runs before any kernel under test has seen A and B, so none can bend the reference.
void Problem::computeDots() {
  if (hasProduct(gemm_)) {
    computeReference(view(Operand::A), view(Operand::B), dots_);
    if (gemm_.isGemm()) {  // No reduced kernel takes anything else.
      rowsOfA_ = measureRows(view(Operand::A));
      colsOfB_ = measureColumns(view(Operand::B));
    }
  } else {
    dots_.clear();
  }
  synchronize("the FP64 reference");
}

void Problem::write(Operand operand, const float* host) {
  slot(operand).written.assign(host, host + view(operand).count());
  generated_ = false;
  baselines_.clear();
  for (Slot& each : slots_) each.damaged = true;
  reset();
  computeDots();
}

void Problem::writeInitialC(View out) const {
  gemm_.beta == 0.0f ? fill(out, blank) : copy(out, initial_.view());
}

void Problem::resetC() const { writeInitialC(view(Operand::C)); }

void Problem::reset() {
  for (const Operand operand : kOperands) {
    if (slot(operand).damaged) repair(operand);
  }
  resetC();
}

void Problem::run(const Kernel& kernel, cudaStream_t stream) const {
  synchronize();  // A user's kernel may be on a stream that does not wait for C's reset.
  dispatch(kernel, gemm_, stream);
  synchronize(kernel.name);
}

Truth Problem::truth(Gate gate) {
  // A 16-bit accumulator cannot hold the sums of this family's integers exactly.
  const bool holdsSums = gate < Gate::Fp16Accumulate;
  const Judge judge(gate, hasProduct(gemm_) ? gemm_.k : 0, gemm_.alpha, gemm_.beta,
                    generated_ && inputs_.family == Family::Integers && holdsSums);
  const bool reduced = gate != Gate::Fp32;
  return {judge, dots_.data(), initial_.view().data, reduced ? rowsOfA_.data() : nullptr,
          reduced ? colsOfB_.data() : nullptr};
}

Verdict Problem::check(Gate gate) {
  synchronize();
  const Truth answer = truth(gate);
  Verdict verdict = {};
  verdict.rows = view(Operand::C).rows, verdict.cols = gemm_.n;
  verdict.tally = judgeAll(answer, view(Operand::C));

  const Index count = view(Operand::C).count();
  if (generated_ && isOrdinary(inputs_.family) && count >= kFewestForFrobenius &&
      verdict.tally.squaredReference > 0) {
    verdict.frobeniusLimit =
        answer.judge.frobeniusLimit(count, std::sqrt(verdict.tally.squaredReference));
  }

  Inspection found[3];
  for (int i = 0; i < 3; ++i) {
    found[i] = slots_[i].matrix.inspect();
    verdict.damagedGuards[i] = found[i].damagedGuards;
    slots_[i].damaged = found[i].damagedGuards > 0;
  }
  verdict.aIntact = found[0].hash == slots_[0].hash;
  verdict.bIntact = found[1].hash == slots_[1].hash;
  slots_[0].damaged |= !verdict.aIntact;
  slots_[1].damaged |= !verdict.bIntact;
  verdict.hash = found[2].hash;
  return verdict;
}

const Problem::BaselineResult& Problem::baselineResult(const Kernel& baseline) {
  if (const auto kept = baselines_.find(&baseline); kept != baselines_.end()) return kept->second;
  reset();
  run(baseline);
  BaselineResult result = {PackedMatrix(view(Operand::C).rows, gemm_.n),
                           check(Gate::Fp32).frobenius()};
  copy(result.c.view(), view(Operand::C));
  return baselines_.emplace(&baseline, std::move(result)).first->second;
}

}  // namespace sgemm
