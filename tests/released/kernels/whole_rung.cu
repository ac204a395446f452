// A whole rung with each header and each declaration of docs/adding-a-rung.md.
#include "common/rung.cuh"
#include "common/workspace.cuh"

namespace sgemm {
namespace {

constexpr int BM = tunable("BM", 32);  // tune: 16 32
constexpr int BN = 32;
constexpr int kThreads = BM * BN;

// Each accumulator passes through the workspace on its way to C.
__global__ void __launch_bounds__(kThreads) product(Gemm g, volatile float* accumulators) {
  const Corner corner = blockCorner<BM, BN>(g);
  const Index row = corner.row + threadIdx.x / BN;
  const Index col = corner.col + threadIdx.x % BN;
  if (row >= g.m || col >= g.n) return;

  float sum = 0.0f;
  for (Index k = 0; k < g.k; ++k) sum += g.a[row * g.lda + k] * g.b[k * g.ldb + col];
  accumulators[row * g.n + col] = sum;
  storeC(g, row, col, accumulators[row * g.n + col]);
}

cudaError_t run(const Gemm& g, const Call& call) {
  const Workspace workspace(sizeof(float) * g.m * g.n, call.stream);
  if (workspace.failed()) return cudaErrorMemoryAllocation;
  return launch(product, {tileCount<BM, BN>(g), kThreads}, call.stream, g, workspace.at<float>());
}

const char* refuse(const Gemm& g, const Device&) {
  return g.k < (1 << 20) ? nullptr : "k must be less than 2^20";
}

double estimate(const Gemm& g, const Device&) { return 1e-12 * g.m * g.n * g.k; }

const Registration rung(Rung("mine", run)
                            .after("v1_coalesce")
                            .about("accumulators in a workspace")
                            .on(Needs::Sm70)
                            .computes(Arithmetic::Tf32, "held only to TF32's error bound")
                            .takes("k less than 2^20", refuse)
                            .costs(estimate, estimate));

}  // namespace
}  // namespace sgemm
