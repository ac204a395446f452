// From a call to the kernel that serves it: the BLAS rules, refusals and auto's fallback.
#pragma once

#include <vector>

#include "auto.h"
#include "registry.h"

namespace sgemm {

// Forgets what this thread's previous call ran and held.
void beginCall();

// Enqueues a problem whose arguments have been checked. Only auto, the baselines and kernels with a
// ProductPlanner take one that is more than a Gemm.
void dispatch(const Kernel& kernel, const Product& p, cudaStream_t stream);

// Throws unless the current device can run `kernel`.
void requireAvailable(const Kernel& kernel);

// Throws unless, in addition, `kernel` takes this problem.
void requireSupported(const Kernel& kernel, const Product& p);

// The rungs that auto tries, in order, in a library compiled for `built`.
std::vector<Choice> autoRanking(const Product& p, const Device& device,
                                const std::vector<int>& built = builtArchitectures());

// The first of them, remembered from this thread's recent calls. The next call may overwrite it.
const Choice& autoChoice(const Product& p, const Device& device);

// Auto's promise of workspace: at most twice A and B plus 64 MiB.
std::size_t autoBudget(const Product& p);

// A batch that shares one operand, and whose other matrices lie side by side, is one larger
// product.
Product folded(Product p);

// Sets this thread's Call::recomputed, and returns the previous one.
unsigned long long* exchangeRecomputedCounter(unsigned long long* counter);

}  // namespace sgemm
