#include "names.h"

#include <cstring>

#include "core/status.h"
#include "core/suggest.h"

namespace sgemm {
namespace {

std::size_t indexOf(const char* what, const char* name, const std::vector<const char*>& names) {
  if (!name) invalid(std::string("the name of the ") + what + " is null");
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::strcmp(names[i], name) == 0) return i;
  }
  invalid(unknownName(what, name, names));
}

}  // namespace

Family findFamily(const char* name) {
  std::vector<const char*> names;
  for (const FamilyFacts& facts : kFamilies) names.push_back(facts.name);
  return kFamilies[indexOf("input family", name, names)].family;
}

Gate findGate(const char* name) {
  return static_cast<Gate>(indexOf("gate", name, {std::begin(kGateNames), std::end(kGateNames)}));
}

Arithmetic findArithmetic(const char* name) {
  return static_cast<Arithmetic>(
      indexOf("arithmetic", name, {std::begin(kArithmeticNames), std::end(kArithmeticNames)}));
}

Gate gateOf(const Rung& rung) {
  constexpr Gate kByArithmetic[] = {Gate::Fp32,           Gate::Fp32,          Gate::Tf32,
                                    Gate::Fp16,           Gate::Fp16Scaled,    Gate::Bf16,
                                    Gate::Fp16Accumulate, Gate::Bf16Accumulate};
  return kByArithmetic[static_cast<int>(rung.arithmetic)];
}

const Kernel& peerOf(const Rung& rung) {
  return findKernel(rung.peer == Peer::CublasTf32 ? "cublas_tf32" : "cublas");
}

}  // namespace sgemm
