// The names by which the harness's callers refer to things. Lookups throw when there is no match.
#pragma once

#include "core/registry.h"
#include "families.h"
#include "gate.h"

namespace sgemm {

inline constexpr const char* kArithmeticNames[] = {
    "fp32", "fp32-split",      "tf32",           "fp16", "fp16-scaled",
    "bf16", "fp16-accumulate", "bf16-accumulate"};

Family findFamily(const char* name);
Gate findGate(const char* name);
Arithmetic findArithmetic(const char* name);
inline const char* nameOf(Arithmetic kind) { return kArithmeticNames[static_cast<int>(kind)]; }
inline const char* nameOf(Gate gate) { return kGateNames[static_cast<int>(gate)]; }

Gate gateOf(const Rung& rung);
const Kernel& peerOf(const Rung& rung);

}  // namespace sgemm
