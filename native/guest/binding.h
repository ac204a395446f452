// How the judge's matrices and sizes reach a user's function. One compiled file serves every
// binding, so the probes that choose among them need no compiler.
#pragma once

#include <cuda_runtime_api.h>

#include "common/rung.cuh"

namespace sgemm {

enum class Element : int { Float, Half, Bfloat16, Double };

constexpr int getElementBytes(Element element) {
  return element == Element::Double ? 8 : element == Element::Float ? 4 : 2;
}

// How the user's code expects A, B or C to be stored.
struct OperandFormat {
  Element element;
  int isColumnMajor;

  bool isNative() const { return element == Element::Float && !isColumnMajor; }

  // The stride in this format, with the same padding as the row-major `stride`.
  Index convertStride(Index rows, Index cols, Index stride) const {
    return isColumnMajor ? rows + stride - cols : stride;
  }
};

// All ints, in the order of encodeBinding in lib/emulate/binding/adapter.ts.
struct Binding {
  int candidateIndex;
  OperandFormat formats[3];
  int usesHostPointers;
  int zeroesOutput;
  // Computes Cᵀ = BᵀAᵀ, which gives column-major matrices to the user's code with no copy.
  int exchangesOperands;
  // Which matrix or size each argument of the candidate gets.
  int slots[32];
};

// Calls the user's code on matrices that are in the binding's formats already.
cudaError_t callBound(const Gemm& g, cudaStream_t stream);

// Converts the matrices first. It is linked only for a GPU, since the emulator converts its own.
__attribute__((weak)) cudaError_t callConverted(const Gemm& g, cudaStream_t stream);

}  // namespace sgemm

// Defined by the emulator, or for a GPU by a generated file.
extern "C" sgemm::Binding sgemmBinding;
