#include "offer.h"

#include <algorithm>
#include <optional>

#include "arguments.h"
#include "cost/cublas.h"
#include "dispatch.h"
#include "gpu.h"
#include "preload.h"
#include "spot_check.h"
#include "status.h"
#include "symmetric.h"
#include "workspace.h"

namespace sgemm {
namespace {

struct Reply {
  Answer answer;
  const char* detail;
};

Reply declined(const char* why) { return {Answer::Declined, why}; }

bool isValid(const Offer& offer) {
  return SGEMM_OK == guarded([&] {
           const Product& p = offer.product;
           const Storage storage = {!p.transA, !p.transB, true};
           checkShape(p, storage);
           checkBatch(p);
           checkPointers(p);
           if (p.c == p.a || p.c == p.b) invalid("C is also an operand");
           if (reinterpret_cast<std::uintptr_t>(p.bias) % sizeof(float))
             invalid("the bias is misaligned");
           if (!offer.addend.data) return;
           Product other = p;
           other.c = offer.addend.data, other.ldc = offer.addend.ld,
           other.strideC = offer.addend.stride;
           checkShape(other, storage);
           checkPointers(other);
           if (other.strideC < 0) invalid("the stride of C is negative");
         });
}

// These would have stopped a rung's first launch, and so come before it writes anything.
bool stopsEveryLaunch(cudaError_t error) {
  return error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion ||
         error == cudaErrorInvalidResourceHandle;
}

// Empty if the rung could not have its workspace.
std::optional<Reply> start(const Choice& choice, const Product& p, const Call& call,
                           bool needsOldC) {
  const cudaError_t error = startSymmetric(choice, p, call);
  if (error == cudaSuccess) return Reply{Answer::Taken, choice.rung->name};
  cudaGetLastError();
  if (error == cudaErrorMemoryAllocation) return std::nullopt;
  return Reply{needsOldC && !stopsEveryLaunch(error) ? Answer::Spoiled : Answer::Declined,
               cudaGetErrorName(error)};
}

// Whatever this throws, it throws before the C that cuBLAS would read is written.
Reply consider(const Offer& offer) {
  const Product& asked = offer.product;
  if (!isValid(offer)) return declined("bad arguments");
  if (!hasProduct(asked) || asked.batch == 0) return declined("nothing to multiply");

  const Gpu& gpu = currentGpu();
  const RelaxedCapture relaxed;
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(offer.stream, &capture), "querying the stream");
  if (capture == cudaStreamCaptureStatusInvalidated) return declined("a failed capture");
  const bool capturing = capture == cudaStreamCaptureStatusActive;

  preloadKernels();

  // A graph that allocates cannot be cloned, nested or instantiated twice, and the program may.
  Call call = {offer.stream, deviceFor(offer.stream), nullptr};
  call.device.spareMemory = !capturing;

  const Product p = folded(asked);
  const double overheadSeconds = (offer.addend.data ? cost::copySeconds(p) : 0) +
                                 (isGramProduct(p) ? cost::mirrorSeconds(p) : 0);
  const double limit =
      offer.evenIfSlower ? HUGE_VAL : cost::secondsToBeat(p, call.device) - overheadSeconds;
  const auto gains = [&](const Choice& choice) { return choice.plan.seconds < limit; };
  const Choice best = autoChoice(p, call.device);
  if (!gains(best)) return declined(capturing ? "no gain expected in a graph" : "no gain expected");

  std::optional<Sample> sample;
  if (offer.check && !capturing) sample = Sample::before(offer);
  if (offer.addend.data) {
    check(copyLikeC(asked, offer.addend, cOf(asked), offer.stream), "copying C");
  }

  // Frees that are still queued fragment the pool. With half of it, a call finds room behind any
  // earlier calls of its stream.
  const std::size_t budget = std::min(autoBudget(p), gpu.boundedPoolBytes / 2);
  const auto attempt = [&](const Choice& choice) {
    beginWorkspaceAccounts(call.device.spareMemory ? budget : 0, Pool::Bounded);
    return start(choice, p, call, p.beta != 0.0f && !offer.addend.data);
  };
  std::optional<Reply> reply = attempt(best);
  if (!reply) {
    if (refusedWorkspaceBytes() <= budget) call.device.spareMemory = false;
    // A slower rung may need less, and then those that need none.
    for (bool more = true; more && !reply; more = std::exchange(call.device.spareMemory, false)) {
      for (const Choice& choice : autoRanking(p, call.device)) {
        if (!gains(choice) || (reply = attempt(choice))) break;
      }
    }
  }
  if (!reply) return declined("no gain expected with the memory that is left");
  if (sample && reply->answer == Answer::Taken) sample->compare(offer);
  return *reply;
}

}  // namespace
}  // namespace sgemm

using namespace sgemm;

int sgemm_offer(const Offer* offer, const char** detail) {
  Reply reply = declined(sgemm_last_error());
  guarded([&] { reply = consider(*offer); });
  *detail = reply.detail;
  return static_cast<int>(reply.answer);
}

int sgemm_offer_forecast(int trans_a, int trans_b, int64_t m, int64_t n, int64_t k, int64_t batch,
                         float beta, double* reply) {
  return guarded([&] {
    constexpr Device kH100 = {90, cost::kH100Sms, 227 << 10, 228 << 10};
    Product p(
        Gemm{m, n, k, 1, nullptr, trans_a ? m : k, nullptr, trans_b ? k : n, beta, nullptr, n});
    p.transA = trans_a, p.transB = trans_b, p.batch = batch;
    checkShape(p, {!p.transA, !p.transB, true});
    if (batch > 1) p.strideA = m * k, p.strideB = k * n, p.strideC = m * n;
    checkBatch(p);
    if (!hasProduct(p) || batch == 0) invalid("there is nothing to multiply");
    const Choice best = autoRanking(p, kH100, {kH100.computeCapability}).front();
    reply[0] = best.plan.seconds;
    reply[1] = cost::secondsToBeat(p, kH100);
    reply[2] = !cost::isTooSmallToGain(p) && reply[0] < reply[1];
    reply[3] = std::find(kernels().begin(), kernels().end(), best.rung) - kernels().begin();
  });
}
