#include <cmath>
#include <cstdint>

#include "spot_check.h"
#include "status.h"
#include "workspace.h"

namespace sgemm {
namespace {

constexpr int kElements = 4096, kWarp = 32;

struct Place {
  Index member, row, col;
};

// The first and last elements, and others scattered by multiples of the golden ratio.
__device__ Place placeOf(const Product& p, int sample) {
  const std::uint64_t count = p.batch * p.m * p.n;
  const Index i = sample == 1 ? count - 1 : __umul64hi(sample * 0x9e3779b97f4a7c15ull, count);
  return {i / p.n / p.m, i / p.n % p.m, i % p.n};
}

__device__ float at(LikeC matrix, Place place) {
  return matrix.data[place.member * matrix.stride + place.row * matrix.ld + place.col];
}

// One warp for each element.
__global__ void computeExactly(Product p, LikeC addend, double* out) {
  const Place place = placeOf(p, blockIdx.x);
  const float* a = p.a + place.member * p.strideA;
  const float* b = p.b + place.member * p.strideB;
  double sum = 0;
  for (Index k = threadIdx.x; k < p.k; k += kWarp) {
    sum += double(p.transA ? a[k * p.lda + place.row] : a[place.row * p.lda + k]) *
           double(p.transB ? b[place.col * p.ldb + k] : b[k * p.ldb + place.col]);
  }
  for (int apart = kWarp / 2; apart > 0; apart /= 2) sum += __shfl_xor_sync(~0u, sum, apart);
  sum *= p.alpha;
  if (p.beta != 0.0f) sum += double(p.beta) * at(addend, place);
  if (p.bias) sum += p.bias[place.col];
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ void readResult(Product p, LikeC result, double* out) {
  if (threadIdx.x == 0) out[blockIdx.x] = at(result, placeOf(p, blockIdx.x));
}

// Empty if there is no memory.
std::vector<double> collect(void (*kernel)(Product, LikeC, double*), const Offer& offer,
                            LikeC matrix) {
  const Workspace out(kElements * sizeof(double), offer.stream);
  if (out.failed()) return {};
  std::vector<double> values(kElements);
  check(launch(kernel, {kElements, kWarp}, offer.stream, offer.product, matrix, out.at<double>()),
        "sampling C");
  check(cudaMemcpyAsync(values.data(), out.at<double>(), kElements * sizeof(double),
                        cudaMemcpyDeviceToHost, offer.stream),
        "sampling C");
  check(cudaStreamSynchronize(offer.stream), "sampling C");
  return values;
}

// Elements that FP32 cannot hold are left out.
double errorOf(const std::vector<double>& values, const std::vector<double>& exact) {
  double difference = 0, size = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    if (!std::isfinite(float(exact[i]))) continue;
    difference += (values[i] - exact[i]) * (values[i] - exact[i]);
    size += exact[i] * exact[i];
  }
  return difference == 0 ? 0 : std::sqrt(difference / size);
}

}  // namespace

std::optional<Sample> Sample::before(const Offer& offer) {
  const Product& p = offer.product;
  const bool inPlace = p.beta != 0.0f && !offer.addend.data;
  beginWorkspaceAccounts(SIZE_MAX, Pool::Bounded);
  const Workspace spare(inPlace ? sizeof(float) * p.batch * p.m * p.n : 0, offer.stream);
  if (spare.failed()) return std::nullopt;
  const LikeC saved = {spare.at<float>(), p.n, p.m * p.n};

  Sample sample;
  sample.exact_ = collect(computeExactly, offer, offer.addend.data ? offer.addend : cOf(p));
  if (sample.exact_.empty()) return std::nullopt;
  if (inPlace) check(copyLikeC(p, cOf(p), saved, offer.stream), "saving C");
  if (offer.check->runCublas(offer.check->context)) {
    guarded([&] { sample.cublas_ = collect(readResult, offer, cOf(p)); });
  }
  if (inPlace) check(copyLikeC(p, saved, cOf(p), offer.stream), "restoring C");
  if (sample.cublas_.empty()) return std::nullopt;
  return sample;
}

void Sample::compare(const Offer& offer) const noexcept {
  guarded([&] {
    beginWorkspaceAccounts(SIZE_MAX, Pool::Bounded);
    const std::vector<double> ours = collect(readResult, offer, cOf(offer.product));
    if (ours.empty()) return;
    offer.check->ourError = errorOf(ours, exact_);
    offer.check->cublasError = errorOf(cublas_, exact_);
    offer.check->done = true;
  });
}

}  // namespace sgemm
