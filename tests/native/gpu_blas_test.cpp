// sgemm_blas and sgemm_blas_strided_batched against cuBLAS, over orders, layouts and strides.
#include <algorithm>
#include <functional>

#include "gpu_support.h"

using namespace testing;

namespace {

// How a batch's members lie. Interleaved ones share their rows, as attention heads do.
enum class Members { Apart, Interleaved, Shared };

struct Operand {
  int ld;
  int64_t stride, floats;

  Operand(int runs, int length, int padding, int batch, Members members) {
    const bool interleaved = members == Members::Interleaved;
    ld = std::max(1, (interleaved ? batch * length : length) + padding);
    stride = members == Members::Shared ? 0 : interleaved ? length : int64_t{runs} * ld + padding;
    floats = std::max<int64_t>(1, (batch - 1) * stride + int64_t{runs - 1} * ld + length);
  }
};

struct Case {
  Shape shape;
  bool rowMajor = true, transA = false, transB = false;
  int padding = 0, batch = 1;
  Members a = Members::Apart, b = Members::Apart, c = Members::Apart;
  float alpha = 0.5f, beta = -2;
  bool integers = true;
};

// The padding of C is compared too: it must come back as it went in.
void compareWithCublas(const Case& x) {
  const auto [m, n, k] = x.shape;
  const auto stored = [&](int rows, int cols, bool transposed, Members members) {
    const bool byRows = x.rowMajor != transposed;
    return Operand(byRows ? rows : cols, byRows ? cols : rows, x.padding, x.batch, members);
  };
  const Operand inA = stored(m, k, x.transA, x.a), inB = stored(k, n, x.transB, x.b);
  const Operand inC = stored(m, n, false, x.c);
  const auto values = [&](int64_t count, unsigned seed) {
    std::vector<float> host = smallIntegers(count, seed);
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> uniform(-1, 1);
    if (!x.integers) std::generate(host.begin(), host.end(), [&] { return uniform(random); });
    return host;
  };
  const DeviceArray a(values(inA.floats, 1)), b(values(inB.floats, 2));
  const std::vector<float> initial = values(inC.floats, 3);
  const DeviceArray ours(initial), theirs(initial);

  const std::string what = x.shape.text() + (x.rowMajor ? " row-major " : " column-major ") +
                           "NT"[x.transA] + "NT"[x.transB] + ", padding " +
                           std::to_string(x.padding) + ", batch " + std::to_string(x.batch);
  const int order = x.rowMajor ? SGEMM_ROW_MAJOR : SGEMM_COL_MAJOR;
  const int transA = SGEMM_NO_TRANS + x.transA, transB = SGEMM_NO_TRANS + x.transB;
  succeeded(x.batch == 1
                ? sgemm_blas(order, transA, transB, m, n, k, x.alpha, a.data, inA.ld, b.data,
                             inB.ld, x.beta, ours.data, inC.ld, nullptr)
                : sgemm_blas_strided_batched(order, transA, transB, m, n, k, x.alpha, a.data,
                                             inA.ld, inA.stride, b.data, inB.ld, inB.stride, x.beta,
                                             ours.data, inC.ld, inC.stride, x.batch, nullptr),
            what);
  const cublasOperation_t opA = x.transA ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasOperation_t opB = x.transB ? CUBLAS_OP_T : CUBLAS_OP_N;
  EXPECT(CUBLAS_STATUS_SUCCESS ==
         (x.rowMajor
              ? cublasSgemmStridedBatched(cublas(), opB, opA, n, m, k, &x.alpha, b.data, inB.ld,
                                          inB.stride, a.data, inA.ld, inA.stride, &x.beta,
                                          theirs.data, inC.ld, inC.stride, x.batch)
              : cublasSgemmStridedBatched(cublas(), opA, opB, m, n, k, &x.alpha, a.data, inA.ld,
                                          inA.stride, b.data, inB.ld, inB.stride, &x.beta,
                                          theirs.data, inC.ld, inC.stride, x.batch)));

  const std::vector<float> got = ours.read(what), want = theirs.read(what);
  const auto agree = [&](float one, float other) {
    return x.integers ? one == other : std::fabs(one - other) <= 1e-4f + 1e-3f * std::fabs(other);
  };
  expect(std::equal(got.begin(), got.end(), want.begin(), agree),
         what + " differs from cuBLAS through " + sgemm_last_kernel());
}

void forEachLayout(Shape shape, const std::function<void(Case)>& body) {
  for (int bits = 0; bits < 8; ++bits)
    body({shape, (bits & 4) != 0, (bits & 2) != 0, (bits & 1) != 0});
}

}  // namespace

TEST(blasAgainstCublas) {
  requireGpu();
  for (const Shape shape : {Shape{1, 1, 1},
                            {3, 200, 5},
                            {129, 65, 257},
                            {1000, 1100, 900},
                            {1, 1500, 1300},
                            {1500, 6, 1300},
                            {40, 2000, 1200}}) {
    forEachLayout(shape, [](Case x) {
      for (const int padding : {0, 3}) x.padding = padding, compareWithCublas(x);
    });
  }
  forEachLayout({700, 900, 500}, [](Case x) { x.integers = false, compareWithCublas(x); });
}

// The sizes and scalars that the reference BLAS's own test program goes through.
TEST(blasOnTheSmallestSizes) {
  requireGpu();
  constexpr int kSizes[] = {0, 1, 2, 3, 5, 9};
  constexpr float kScalars[] = {0, 1, 0.75f};
  for (int i = 0; i < 6 * 6 * 6; ++i) {
    for (int bits = 0; bits < 4; ++bits) {
      Case x{{kSizes[i / 36], kSizes[i / 6 % 6], kSizes[i % 6]},
             false,
             bits / 2 == 1,
             bits % 2 == 1,
             1};
      x.alpha = kScalars[(i + bits) % 3], x.beta = kScalars[(i / 3 + bits) % 3];
      compareWithCublas(x);
    }
  }
}

TEST(batchesAgainstCublas) {
  requireGpu();
  constexpr Members kApart = Members::Apart, kMixed = Members::Interleaved,
                    kShared = Members::Shared;
  constexpr Members kWays[][3] = {{kApart, kApart, kApart},
                                  {kMixed, kMixed, kMixed},
                                  {kApart, kShared, kApart},
                                  {kShared, kApart, kApart},
                                  {kShared, kMixed, kMixed}};
  const std::pair<Shape, int> batches[] = {
      {{256, 192, 128}, 9}, {{197, 64, 197}, 12}, {{1, 70, 300}, 5}, {{9, 5, 7}, 300}};
  for (const auto& batch : batches) {
    forEachLayout(batch.first, [&](Case x) {
      x.batch = batch.second;
      for (const auto& ways : kWays) {
        x.a = ways[0], x.b = ways[1], x.c = ways[2];
        x.padding = x.transA == x.rowMajor, x.beta = x.transB ? 0 : -2;
        compareWithCublas(x);
      }
    });
  }
}

// More members than a grid's y or z can count, and than a persistent block keeps marks for.
TEST(aVeryLongBatch) {
  requireGpu();
  compareWithCublas({{4, 4, 32}, true, false, true, 0, 200'000});
}

TEST(aBatchIsOneLaunch) {
  requireGpu();
  constexpr int kSize = 256, kBatch = 264, kFloats = kSize * kSize;
  const DeviceArray a(kBatch * kFloats), b(kBatch * kFloats), c(kBatch * kFloats);
  const Stream stream;
  cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  succeeded(sgemm_blas_strided_batched(SGEMM_ROW_MAJOR, SGEMM_NO_TRANS, SGEMM_TRANS, kSize, kSize,
                                       kSize, 1, a.data, kSize, kFloats, b.data, kSize, kFloats, 0,
                                       c.data, kSize, kFloats, kBatch, stream),
            "the batch");
  cudaGraph_t graph = nullptr;
  cuda(cudaStreamEndCapture(stream, &graph));
  std::size_t nodes = 0;
  cuda(cudaGraphGetNodes(graph, nullptr, &nodes));
  EXPECT(nodes == 1);
  cuda(cudaGraphDestroy(graph));
}

TEST(blasWithoutWorkspace) {
  requireGpu();
  sgemm_set_workspace_limit(0);
  for (const Shape shape : {Shape{1, 1, 1}, {129, 65, 2570}, {1500, 1400, 512}, {2, 600, 9000}}) {
    forEachLayout(shape, [](Case x) {
      x.batch = x.rowMajor ? 1 : 2;
      compareWithCublas(x);
      EXPECT(sgemm_last_workspace() == 0);
    });
  }
}
