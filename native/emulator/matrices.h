// A, B and C as device memory, in the formats of the binding.
#pragma once

#include <vector>

#include "../guest/binding.h"
#include "machine/memory.h"

namespace emulator {

class Matrices {
 public:
  // Points `g` at them. They have the values of `arena` if there is one.
  Matrices(sgemm::Gemm& g, std::vector<float>* arena, const sgemm::Index (&starts)[3]);
  ~Matrices();

  // Writes what the call changed in a converted matrix back to the arena.
  void storeChanges() const;

 private:
  struct Operand {
    Region* region;
    // In the arena, or null if the region is that memory itself.
    float* original = nullptr;
    sgemm::Index originalStride;
  } operands_[3];
};

}  // namespace emulator
