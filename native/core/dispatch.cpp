#include "dispatch.h"

#include <memory>
#include <utility>

#include "arguments.h"
#include "blas_kernels.h"
#include "gpu.h"
#include "preload.h"
#include "recent_choices.h"
#include "status.h"
#include "symmetric.h"
#include "workspace.h"

namespace sgemm {
namespace {

thread_local const char* lastKernel = "";
thread_local unsigned long long* recomputedCounter = nullptr;

void requireSupported(const Kernel& kernel, const Product& g, const Device& device) {
  if (const auto reason = whyUnavailable(kernel, device.computeCapability)) {
    throw Error(SGEMM_UNSUPPORTED, std::string(kernel.name) + " cannot run here: " + *reason);
  }
  if (!g.isGemm() && !kernel.productPlanner && kernel.kind != Kind::Auto) {
    throw Error(SGEMM_UNSUPPORTED,
                std::string(kernel.name) + " takes neither transposed operands nor batches");
  }
  if (!kernel.refuse || !hasProduct(g)) return;
  if (const char* reason = kernel.refuse(g, device)) {
    throw Error(SGEMM_UNSUPPORTED, std::string(kernel.name) + " cannot take " +
                                       std::to_string(g.m) + "x" + std::to_string(g.n) + "x" +
                                       std::to_string(g.k) + ": " + reason);
  }
}

// False when the rung could not have its workspace, and so has left C alone.
bool isStarted(const Choice& choice, cudaError_t error) {
  if (error == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return false;
  }
  check(error, choice.rung->name);
  return true;
}

[[noreturn]] void outOfMemory(const char* name) {
  const std::size_t bytes = refusedWorkspaceBytes();
  throw Error(SGEMM_OUT_OF_MEMORY,
              name + (bytes ? " cannot have its " + formatBytes(bytes) + " of workspace"
                            : std::string(" ran out of GPU memory")));
}

// Each of the functions below returns the name of what it enqueued.

const char* runAuto(const Product& p, Call call) {
  preloadKernels();
  const Choice& best = autoChoice(p, call.device);
  if (isStarted(best, startSymmetric(best, p, call))) return best.rung->name;
  call.device.spareMemory = false;
  for (const Choice& choice : autoRanking(p, call.device)) {
    if (isStarted(choice, startSymmetric(choice, p, call))) return choice.rung->name;
  }
  outOfMemory("auto");
}

const char* run(const Kernel& kernel, const Product& g, const Call& call) {
  if (!hasProduct(g)) {
    if (g.beta == 1.0f) return "";
    check(scaleC(g, call.stream), "scaling C");
    return "scale";
  }
  if (kernel.kind == Kind::Auto) {
    beginWorkspaceAccounts(autoBudget(g));
    return runAuto(folded(g), call);
  }
  const Choice choice = planFor(kernel, g, call.device);
  if (!isStarted(choice, choice.start(g, call))) outOfMemory(kernel.name);
  return kernel.name;
}

}  // namespace

std::size_t autoBudget(const Product& p) {
  const Index lines = p.m * (p.strideA ? p.batch : 1) + p.n * (p.strideB ? p.batch : 1);
  return 2 * sizeof(float) * lines * p.k + (std::size_t{64} << 20);
}

Product folded(Product p) {
  // Whether each member's `count` lines follow on from the previous member's.
  const auto follow = [&](Index count, Index ld, Index stride, bool areRuns) {
    return areRuns ? stride == count * ld : stride == count && ld >= count * p.batch;
  };
  if (p.strideB == 0 && follow(p.m, p.lda, p.strideA, !p.transA) &&
      follow(p.m, p.ldc, p.strideC, true)) {
    p.m *= std::exchange(p.batch, 1);
  } else if (p.strideA == 0 && !p.bias && follow(p.n, p.ldb, p.strideB, p.transB) &&
             follow(p.n, p.ldc, p.strideC, false)) {
    p.n *= std::exchange(p.batch, 1);
  }
  return p;
}

const Choice& autoChoice(const Product& p, const Device& device) {
  thread_local const auto recent = std::make_unique<RecentChoices>();
  return recent->find(p, device, &kernels(), [&](const Product& normalized) {
    return autoRanking(normalized, device).front();
  });
}

void beginCall() {
  lastKernel = "";
  beginWorkspaceAccounts();
}

void dispatch(const Kernel& kernel, const Product& g, cudaStream_t stream) {
  beginCall();
  if (isEmpty(g) || g.batch == 0) return;
  const Device device = deviceFor(stream);
  requireSupported(kernel, g, device);
  const RelaxedCapture relaxed;  // A kernel's first call may load code or create a cuBLAS handle.
  lastKernel = run(kernel, g, {stream, device, recomputedCounter});
}

void requireAvailable(const Kernel& kernel) { requireSupported(kernel, Gemm{}); }

void requireSupported(const Kernel& kernel, const Product& g) {
  requireSupported(kernel, g, currentGpu().device);
}

std::vector<Choice> autoRanking(const Product& g, const Device& device,
                                const std::vector<int>& built) {
  const std::vector<const Kernel*>& all = kernels();
  std::vector<const Rung*> usable;
  usable.reserve(all.size());
  for (const Kernel* kernel : all) {
    if (kernel->autoCandidate && meets(kernel->needs, device.computeCapability) &&
        hasCode(*kernel, device.computeCapability, built)) {
      usable.push_back(kernel);
    }
  }
  std::vector<Choice> ranked = rankForAuto(usable, g, device);
  if (ranked.empty()) throw Error(SGEMM_UNSUPPORTED, "auto has no rung for this GPU");
  return ranked;
}

unsigned long long* exchangeRecomputedCounter(unsigned long long* counter) {
  return std::exchange(recomputedCounter, counter);
}

}  // namespace sgemm

const char* sgemm_last_kernel() { return sgemm::lastKernel; }
