#include "registry.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <mutex>

#include "baselines.h"
#include "status.h"
#include "strided.h"
#include "suggest.h"

namespace sgemm {
namespace {

// Rungs are in the order of their names, but a backstop follows the early, plain FP32 ones.
void putInOrder(std::vector<const Kernel*>& list) {
  std::sort(list.begin(), list.end(), [](const Kernel* x, const Kernel* y) {
    return x->kind != y->kind ? x->kind < y->kind : strverscmp(x->name, y->name) < 0;
  });
  const auto isPlainLesson = [](const Kernel* kernel) {
    return kernel->kind == Kind::Rung && kernel->arithmetic == Arithmetic::Fp32 &&
           !kernel->backstop;
  };
  const auto firstPlain = std::find_if(list.begin(), list.end(), isPlainLesson);
  if (firstPlain == list.end()) return;
  std::stable_partition(list.begin(), std::find_if_not(firstPlain, list.end(), isPlainLesson),
                        [](const Kernel* kernel) { return !kernel->backstop; });
}

class Registry {
 public:
  Registry() {
    Rung strided("strided", planStrided);
    strided.backstop = true;
    add(strided.about("plain FP32 in any layout, and on batches"), Kind::Rung, true);
    add(Rung("auto", Rung::Run{})
            .about("the fastest FP32-accurate rung for this GPU and shape")
            .computes(Arithmetic::Fp32Split, "FP32 accuracy and FP32's full range on every path"),
        Kind::Auto);
    add(Rung("cublas", planCublas).about("cuBLAS SGEMM in strict FP32"), Kind::Baseline);
    add(Rung("cublas_tf32", runCublasTf32)
            .about("cuBLAS SGEMM with TF32 tensor cores allowed")
            .computes(Arithmetic::Tf32, "operands rounded to TF32; FP32's exponent range")
            .on(Needs::Sm80),
        Kind::Baseline);
  }

  void add(const Rung& rung, Kind kind, bool autoCandidate = false) {
    const std::lock_guard lock(mutex_);
    Kernel& kernel = kernels_.emplace_back(Kernel{rung, kind, autoCandidate});
    for (const char** text :
         {&kernel.name, &kernel.parent, &kernel.idea, &kernel.numerics, &kernel.shapeRule}) {
      *text = texts_.emplace_back(*text ? *text : "").c_str();
    }
    std::vector<const Kernel*> list = {&kernel};
    if (!lists_.empty()) {
      for (const Kernel* other : lists_.back()) {
        if (std::strcmp(other->name, kernel.name) != 0) list.push_back(other);
      }
    }
    putInOrder(list);
    current_ = &lists_.emplace_back(std::move(list));
  }

  const std::vector<const Kernel*>& list() const { return *current_; }

 private:
  // Deques never move their elements, so readers need no lock.
  std::mutex mutex_;
  std::deque<std::string> texts_;
  std::deque<Kernel> kernels_;
  std::deque<std::vector<const Kernel*>> lists_;
  std::atomic<const std::vector<const Kernel*>*> current_{nullptr};
};

// Built on first use, because rungs register from static initialisers in any order, and never
// destroyed, because other threads may still be calling while the process exits.
Registry& registry() {
  static Registry* const instance = new Registry;
  return *instance;
}

int oldest(Needs needs) {
  switch (needs) {
    case Needs::Sm70:
      return 70;
    case Needs::Sm75:
      return 75;
    case Needs::Sm80:
      return 80;
    case Needs::Sm90a:
      return 90;
    default:
      return 0;
  }
}

std::string dotted(int computeCapability) {
  return std::to_string(computeCapability / 10) + "." + std::to_string(computeCapability % 10);
}

}  // namespace

void registerRung(const Rung& rung) {
  const bool predictable = rung.planner || rung.productPlanner || rung.estimate;
  registry().add(rung, Kind::Rung, predictable && rung.precision != Precision::Reduced);
}

void registerGuest(const Rung& rung) { registry().add(rung, Kind::Rung); }

const std::vector<const Kernel*>& kernels() { return registry().list(); }

const Kernel& findKernel(const char* name) {
  if (!name) invalid("the kernel name is null");
  for (const Kernel* kernel : kernels()) {
    if (std::strcmp(kernel->name, name) == 0) return *kernel;
  }
  std::vector<const char*> names;
  for (const Kernel* kernel : kernels()) names.push_back(kernel->name);
  invalid(unknownName("kernel", name, names));
}

const std::vector<int>& builtArchitectures() {
  static const auto* const built = new std::vector<int>{SGEMM_ARCHITECTURES};
  return *built;
}

bool meets(Needs needs, int computeCapability) {
  return needs == Needs::Sm90a ? computeCapability == 90 : computeCapability >= oldest(needs);
}

// This mirrors sgemm_gencode in cmake/Architectures.cmake. Every target but sm_90a comes with its
// PTX, which the driver can compile for any later GPU.
bool hasCode(const Kernel& kernel, int computeCapability, const std::vector<int>& built) {
  if (kernel.kind == Kind::Baseline) return true;
  if (computeCapability < built.front()) return false;  // not even the kernel that scales C
  if (kernel.needs == Needs::Sm90a) return true;
  const auto lowest = std::lower_bound(built.begin(), built.end(), oldest(kernel.needs));
  return lowest == built.end() || *lowest <= computeCapability;
}

std::optional<std::string> whyUnavailable(const Kernel& kernel, int computeCapability,
                                          const std::vector<int>& built) {
  if (!meets(kernel.needs, computeCapability)) {
    return "it needs compute capability " + dotted(oldest(kernel.needs)) +
           (kernel.needs == Needs::Sm90a ? " exactly (Hopper)" : " or later") +
           ", and this GPU has " + dotted(computeCapability);
  }
  if (!hasCode(kernel, computeCapability, built)) {
    return "this build has no code for compute capability " + dotted(computeCapability) +
           "; rebuild with GPU_ARCH=sm_" + std::to_string(computeCapability);
  }
  return std::nullopt;
}

}  // namespace sgemm

int sgemm_kernel_count() { return static_cast<int>(sgemm::kernels().size()); }

const char* sgemm_kernel_name(int index) {
  const auto& list = sgemm::kernels();
  return index >= 0 && index < static_cast<int>(list.size()) ? list[index]->name : nullptr;
}
