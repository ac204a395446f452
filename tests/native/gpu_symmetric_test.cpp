// X * X' and X' * X through sgemm_blas_strided_batched are exactly symmetric, and still right.
#include "gpu_support.h"

using namespace testing;

namespace {

struct GramCase {
  int size, k, batch;
  bool transposeFirst;
  float beta;
};

// C starts symmetric, except for every third pair. Rows have one float of padding.
void checkGramProduct(const GramCase& x) {
  const auto [size, k, batch, transposeFirst, beta] = x;
  const int ldx = transposeFirst ? size : k, ldc = size + 1;
  const int64_t strideX = size * k, strideC = size * ldc;
  const std::string label = Shape{size, size, k}.text() + " batch " + std::to_string(batch) +
                            (transposeFirst ? " TN" : " NT") + " beta " + std::to_string(beta);
  const auto forEachPair = [&, size = size, batch = batch](auto visit) {
    for (int64_t start = 0; start < batch * strideC; start += strideC) {
      for (int row = 0; row < size; ++row) {
        for (int col = 0; col < row; ++col) {
          visit(start + row * ldc + col, start + col * ldc + row, (row + col) % 3 != 0);
        }
      }
    }
  };
  std::vector<float> initial = makeNormalValues(batch * strideC, 2);
  forEachPair([&](int64_t lower, int64_t upper, bool isEqual) {
    if (isEqual) initial[upper] = initial[lower];
  });
  const DeviceArray operand(makeNormalValues(batch * strideX, 1)), c(initial), reference(initial);

  const float alpha = 0.3f;
  succeeded(
      sgemm_blas_strided_batched(SGEMM_COL_MAJOR, transposeFirst ? SGEMM_NO_TRANS : SGEMM_TRANS,
                                 transposeFirst ? SGEMM_TRANS : SGEMM_NO_TRANS, size, size, k,
                                 alpha, operand.data, ldx, strideX, operand.data, ldx, strideX,
                                 beta, c.data, ldc, strideC, batch, nullptr),
      label);
  EXPECT(!cublasSgemmStridedBatched(cublas(), transposeFirst ? CUBLAS_OP_N : CUBLAS_OP_T,
                                    transposeFirst ? CUBLAS_OP_T : CUBLAS_OP_N, size, size, k,
                                    &alpha, operand.data, ldx, strideX, operand.data, ldx, strideX,
                                    &x.beta, reference.data, ldc, strideC, batch));

  const std::vector<float> actual = c.read(label), expected = reference.read(label);
  int64_t unequalCount = 0, wrongCount = 0;
  forEachPair([&](int64_t lower, int64_t upper, bool isEqual) {
    unequalCount += (isEqual || x.beta == 0) && actual[lower] != actual[upper];
  });
  // The terms are of order 1, so this is far over the rounding and far under a lost beta * C.
  for (std::size_t i = 0; i < actual.size(); ++i) {
    wrongCount += !(std::abs(actual[i] - expected[i]) <= 1e-3f + 1e-5f * std::abs(expected[i]));
  }
  expect(unequalCount == 0, label + ": " + std::to_string(unequalCount) + " pairs are unequal");
  expect(wrongCount == 0, label + ": " + std::to_string(wrongCount) + " elements are wrong");
}

void checkGramProducts() {
  constexpr int kShapes[][3] = {{2, 5, 1},      {33, 700, 1},  {96, 64, 40}, {197, 64, 12},
                                {320, 8192, 1}, {1001, 37, 1}, {6, 4099, 3}, {2048, 1024, 1}};
  for (const auto& [size, k, batch] : kShapes) {
    for (const bool transposeFirst : {false, true}) {
      for (const float beta : {0.0f, 1.0f, -0.7f}) {
        checkGramProduct({size, k, batch, transposeFirst, beta});
      }
    }
  }
}

}  // namespace

TEST(gramProductsAreSymmetric) {
  requireGpu();
  checkGramProducts();
}

TEST(gramProductsAreSymmetricWithoutWorkspace) {
  requireGpu();
  sgemm_set_workspace_limit(0);
  checkGramProducts();
}
