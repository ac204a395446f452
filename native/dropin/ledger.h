// The counts behind `accelerate --report`. They are kept in a file that SGEMM_DROPIN_LEDGER names
// and every process of the command maps, so they survive fork, exec, _exit and signals.
// lib/native/dropin/ledger.ts makes and reads the file.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/offer.h"

namespace sgemm::dropin {

// One kind of call. Whoever claims a slot writes its text: tab-separated kind, function, m, n, k,
// layout, batch and detail.
struct Slot {
  std::atomic<std::uint64_t> key, calls;
  std::atomic<double> flops, ourError, cublasError;  // a sum, and two maxima
  char text[216];
};
static_assert(sizeof(Slot) == 256);

constexpr std::size_t kSlots = 16384;

// Without a ledger these do nothing.
void record(const char* function, const Product& p, Answer answer, const char* detail);
void record(const char* function, const Product& p, const SpotCheck& check);

// Whether to check this call: the 1st of its kind, the 16th, the 256th and so on.
bool isDueForCheck(const char* function, const Product& p);

}  // namespace sgemm::dropin
