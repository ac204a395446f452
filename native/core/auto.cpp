#include "auto.h"

#include <algorithm>
#include <cmath>

#include "cost/cublas.h"
#include "engine/split/depth.h"
#include "strided.h"

namespace sgemm {
namespace {

// No input should cost more than twice cuBLAS's time. cuBLAS's own model is a floor that knows
// nothing of waves, so above it the fastest plain FP32 rung stands in, less a margin for its
// model's error.
double mostSeconds(const Product& p, const Device& device, double plainSeconds) {
  return 2 * std::max(cost::likelyCublasSeconds(p, device.smCount), 0.95 * plainSeconds);
}

bool isPlain(const Choice& choice) { return choice.rung->arithmetic == Arithmetic::Fp32; }

// Whether the error on ordinary data could be over 1.5 times cuBLAS's. For a small C, cuBLAS
// divides k many ways and is unusually accurate. A backstop has tiles that keep up with it.
bool isTooCoarse(const Choice& choice, const Gemm& g) {
  constexpr Index kLeastLargeC = 1 << 19, kShallowestTf32 = 128;
  const Rung& rung = *choice.rung;
  if (rung.backstop) return false;
  if (isVectorLike(g.m, g.n)) return true;
  if (isPlain(choice)) return g.k > kShallowest && g.m * g.n < kLeastLargeC;
  return g.k < (rung.productPlanner ? kShallowest : kShallowestTf32);
}

// The split rungs sum in slices and are the more accurate, so they win a close race with a rung
// that does not.
double score(const Choice& choice, const Gemm& g) {
  if (isTooCoarse(choice, g)) return HUGE_VAL;
  return choice.plan.weighed() * (isPlain(choice) && !choice.rung->backstop ? 1.15 : 1.0);
}

}  // namespace

Choice planFor(const Rung& rung, const Product& g, const Device& device) {
  if (rung.productPlanner) return {&rung, rung.productPlanner(g, device)};
  if (rung.planner) return {&rung, rung.planner(g, device)};
  const double seconds = rung.estimate ? rung.estimate(g, device) : HUGE_VAL;
  return {&rung, {seconds, rung.worstCase ? rung.worstCase(g, device) : seconds, nullptr, {}}};
}

std::vector<Choice> rankForAuto(const std::vector<const Rung*>& usable, const Product& g,
                                const Device& device) {
  std::vector<Choice> ranked;
  ranked.reserve(usable.size());
  double plainSeconds = HUGE_VAL;
  for (const Rung* rung : usable) {
    if (!rung->productPlanner && !g.isGemm()) continue;
    if (rung->refuse && rung->refuse(g, device)) continue;
    const Choice& choice = ranked.emplace_back(planFor(*rung, g, device));
    if (isPlain(choice)) plainSeconds = std::min(plainSeconds, choice.plan.seconds);
  }
  Device limited = device;
  limited.mostSeconds = mostSeconds(g, device, plainSeconds);
  const auto isSafe = [&](const Choice& x) { return x.plan.worstSeconds <= limited.mostSeconds; };
  const auto sort = [&] {
    std::stable_sort(ranked.begin(), ranked.end(),
                     [&](const Choice& x, const Choice& y) { return score(x, g) < score(y, g); });
  };
  sort();
  // A rung that would win but for its worst case may have another tile or cut within the limit.
  for (Choice& choice : ranked) {
    if (isSafe(choice)) break;
    if (!choice.rung->productPlanner) continue;
    if (const Choice other = planFor(*choice.rung, g, limited); isSafe(other)) choice = other;
  }
  sort();
  std::rotate(ranked.begin(), std::find_if(ranked.begin(), ranked.end(), isSafe), ranked.end());
  return ranked;
}

}  // namespace sgemm
