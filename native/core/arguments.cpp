#include "arguments.h"

#include <cstdint>

#include "status.h"

namespace sgemm {
namespace {

// Far beyond any memory, and small enough that sizes in bytes, padded and summed, fit 63 bits.
constexpr Index kMostElements = Index{1} << 48;

struct Named {
  const char* name;
  Index value;
};

std::string show(Named x) { return std::string(x.name) + " = " + std::to_string(x.value); }

void checkMatrix(const char* matrix, Named rows, Named cols, Named ld, bool byRows) {
  const Named lines = byRows ? rows : cols, length = byRows ? cols : rows;
  if (ld.value < length.value) invalid(show(ld) + " is less than " + show(length));
  if (ld.value > kMostElements || (ld.value > 0 && lines.value > kMostElements / ld.value)) {
    invalid(std::string(matrix) + " is too large to address: " + show(lines) + ", " + show(ld));
  }
}

void checkPointer(const char* matrix, const float* pointer) {
  if (!pointer) invalid(std::string("the pointer to ") + matrix + " is null");
  if (reinterpret_cast<std::uintptr_t>(pointer) % sizeof(float) != 0) {
    invalid(std::string("the pointer to ") + matrix + " is not aligned to 4 bytes");
  }
}

}  // namespace

void checkShape(const Gemm& g, const Storage& storage) {
  const Named m = {"m", g.m}, n = {"n", g.n}, k = {"k", g.k};
  for (const Named& size : {m, n, k}) {
    if (size.value < 0) invalid(show(size) + " is negative");
  }
  checkMatrix("A", m, k, {"lda", g.lda}, storage.aByRows);
  checkMatrix("B", k, n, {"ldb", g.ldb}, storage.bByRows);
  checkMatrix("C", m, n, {"ldc", g.ldc}, storage.cByRows);
}

void checkBatch(const Product& p, const Storage& storage) {
  const Named batch = {"batch", p.batch}, strideC = {"stride_c", p.strideC};
  if (p.batch < 0) invalid(show(batch) + " is negative");
  if (p.batch <= 1 || isEmpty(p)) return;
  for (const Named& stride : {{"stride_a", p.strideA}, {"stride_b", p.strideB}, strideC}) {
    if (stride.value < 0) invalid(show(stride) + " is negative");
    if (stride.value > kMostElements / p.batch) {
      invalid("the batch is too large to address: " + show(batch) + ", " + show(stride));
    }
  }
  // Members may interleave, as attention heads do. Two overlap if they start less than a row's
  // length from a whole number of rows apart.
  const Index rows = storage.cByRows ? p.m : p.n, length = storage.cByRows ? p.n : p.m;
  const Index span = (rows - 1) * p.ldc + length;
  for (Index apart = 1; apart < p.batch && apart * p.strideC < span; ++apart) {
    const Index offset = apart * p.strideC % p.ldc;
    if (offset < length || p.ldc - offset < length) {
      invalid("with " + show(strideC) + ", members 0 and " + std::to_string(apart) +
              " of C overlap");
    }
  }
}

void checkPointers(const Gemm& g) {
  if (hasProduct(g)) {
    checkPointer("A", g.a);
    checkPointer("B", g.b);
  }
  if (!isEmpty(g)) checkPointer("C", g.c);
}

}  // namespace sgemm
