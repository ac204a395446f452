#include "matrices.h"

#include <cstring>

#include "../guest/elements.cuh"
#include "runtime/runtime.h"

sgemm::Binding sgemmBinding;

namespace emulator {
namespace {

using sgemm::Index;

constexpr int kAlignment = 256;  // as from cudaMalloc
// Beyond this, a traced call's matrices are left as zeros, which take no memory.
constexpr Index kMaxFilledElements = 1 << 20;

}  // namespace

Matrices::Matrices(sgemm::Gemm& g, std::vector<float>* arena, const Index (&starts)[3]) {
  const Index shapes[3][2] = {{g.m, g.k}, {g.k, g.n}, {g.m, g.n}};
  Index* const strides[] = {&g.lda, &g.ldb, &g.ldc};
  float* pointers[3];
  for (int i = 0; i < 3; ++i) {
    const auto [rows, cols] = shapes[i];
    const sgemm::OperandFormat format = sgemmBinding.formats[i];
    const int elementBytes = getElementBytes(format.element);
    const Index stride = format.convertStride(rows, cols, *strides[i]);
    const Index count =
        format.isColumnMajor ? (cols - 1) * stride + rows : (rows - 1) * stride + cols;
    float* const original = arena ? arena->data() + starts[i] : nullptr;
    const bool isInArena = arena && format.isNative();
    auto region =
        std::make_unique<Region>(std::string(1, "ABC"[i]), Space::Global, elementBytes * count,
                                 isInArena ? reinterpret_cast<char*>(original) : nullptr);
    region->rows = rows, region->cols = cols, region->stride = stride;
    region->elementBytes = elementBytes, region->isColumnMajor = format.isColumnMajor;
    if (isInArena) {
      region->before = 4 * starts[i], region->after = 4 * (arena->size() - starts[i] - count);
    } else if (arena || count <= kMaxFilledElements) {
      for (Index index = 0; index < rows * cols; ++index) {
        const Index row = index / cols, col = index % cols;
        storeElement(region->data, region->getIndex(row, col), format.element,
                     arena ? original[row * *strides[i] + col] : 1.0f);
      }
    }
    if (i == 2) region->track(std::min(elementBytes, 4)), region->startsDefined = true;
    Region* mapped = mapRegion(std::move(region), false, elementBytes * starts[i] % kAlignment);
    operands_[i] = {mapped, isInArena ? nullptr : original, *strides[i]};
    *strides[i] = stride;
    pointers[i] = sgemmBinding.usesHostPointers ? reinterpret_cast<float*>(mapped->data)
                                                : reinterpret_cast<float*>(mapped->address);
  }
  g.a = pointers[0], g.b = pointers[1], g.c = pointers[2];
  session.a = operands_[0].region, session.c = operands_[2].region;
}

Matrices::~Matrices() {
  for (const Operand& operand : operands_) unmapRegion(operand.region);
}

void Matrices::storeChanges() const {
  for (int i = 0; i < 3; ++i) {
    const auto& [region, original, originalStride] = operands_[i];
    const sgemm::Element element = sgemmBinding.formats[i].element;
    for (Index index = 0; original && index < region->rows * region->cols; ++index) {
      const Index row = index / region->cols, col = index % region->cols;
      const Index convertedIndex = region->getIndex(row, col);
      float& value = original[row * originalStride + col];
      alignas(double) char initial[sizeof(double)];
      storeElement(initial, 0, element, value);
      const int bytes = region->elementBytes;
      if (std::memcmp(initial, region->data + convertedIndex * bytes, bytes) != 0)
        value = loadElement(region->data, convertedIndex, element);
    }
  }
}

}  // namespace emulator
