// What `auto` chose for a thread's recent calls. Programs repeat a few shapes, and ranking every
// tile and cut takes the host longer than all the rest of a call.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

#include "auto.h"

namespace sgemm {

// The product with only what a plan may depend on: each pointer's offset from the largest alignment
// that a cost model tests, and whether beta is 0, 1 or neither.
inline Product normalizeForPlanning(Product p) {
  constexpr std::uintptr_t kVectorBytes = 16, kCacheLineBytes = 128;
  const auto reduceAddress = [](const float* pointer, std::uintptr_t alignment) {
    return reinterpret_cast<float*>(alignment +
                                    reinterpret_cast<std::uintptr_t>(pointer) % alignment);
  };
  p.a = reduceAddress(p.a, kVectorBytes), p.b = reduceAddress(p.b, kVectorBytes);
  p.c = reduceAddress(p.c, kCacheLineBytes);
  if (p.bias) p.bias = reduceAddress(p.bias, kVectorBytes);
  p.alpha = 1;
  if (p.beta != 0.0f && p.beta != 1.0f) p.beta = 2;
  return p;
}

class RecentChoices {
 public:
  // The cached choice, or else that of choose(product). That sees only the normalized product, all
  // of which is in the key, so a hit and a miss agree. `ladder` stands for the rungs to choose
  // from.
  template <typename Choose>
  const Choice& find(const Product& product, const Device& device, const void* ladder,
                     Choose choose) {
    const auto bits = [](const void* pointer) {
      return Index(reinterpret_cast<std::uintptr_t>(pointer));
    };
    const Product p = normalizeForPlanning(product);
    const Key key = {p.m,
                     p.n,
                     p.k,
                     p.lda,
                     p.ldb,
                     p.ldc,
                     p.batch,
                     p.strideA,
                     p.strideB,
                     p.strideC,
                     p.transA + 2 * p.transB + 4 * Index(p.beta),
                     bits(p.a) | bits(p.b) << 8 | bits(p.c) << 16 | bits(p.bias) << 24,
                     device.computeCapability,
                     device.smCount,
                     device.mostClusterBlocks,
                     device.slowTensorCores + 2 * device.spareMemory,
                     bits(ladder)};
    const std::string_view bytes(reinterpret_cast<const char*>(&key), sizeof key);
    Entry& entry = entries_[std::hash<std::string_view>()(bytes) % entries_.size()];
    if (entry.key != key) entry = {key, choose(p)};
    return entry.choice;
  }

 private:
  using Key = std::array<Index, 17>;
  struct Entry {
    Key key;
    Choice choice;
  };

  std::array<Entry, 256> entries_ = {};
};

}  // namespace sgemm
