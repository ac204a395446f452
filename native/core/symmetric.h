// X * X' is exactly symmetric with cuBLAS, and programs rely on it. The split rungs round C[i][j]
// and C[j][i] differently, so `auto` copies the lower triangle over the upper one.
#pragma once

#include "auto.h"

namespace sgemm {

// Whether op(B) is the transpose of op(A), in the same memory.
bool isGramProduct(const Product& p);

// As choice.start. For a Gram product, C[i][j] then equals C[j][i] wherever the terms that are
// added to the product, beta * C and the bias, were equal.
cudaError_t startSymmetric(const Choice& choice, const Product& p, const Call& call);

}  // namespace sgemm
