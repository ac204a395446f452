// What a rung declares about itself, and what the library gives it for one call.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstddef>

#include "gemm.cuh"
#include "launch.cuh"
#include "tunable.cuh"

namespace sgemm {

// What the operands are when they are multiplied. It sets the error bound that a rung is held to.
// Fp32Split is several narrow products that together have FP32's accuracy. The last two also
// round their accumulators to that format.
enum class Arithmetic {
  Fp32,
  Fp32Split,
  Tf32,
  Fp16,
  Fp16Scaled,
  Bf16,
  Fp16Accumulate,
  Bf16Accumulate
};

// The classes that tables and plots keep apart.
enum class Precision { Fp32, Reduced, Fp32Split };

// The cuBLAS kernel that a rung is checked and timed against.
enum class Peer { Cublas, CublasTf32 };

// The oldest GPU a rung runs on. Sm90a means compute capability 9.0 exactly.
enum class Needs { Any, Sm70, Sm80, Sm90a, Sm75 };

struct Device {
  int computeCapability;  // 90 for an H100
  int smCount;
  int sharedBytesPerBlock;  // the most that a kernel can opt in to
  int sharedBytesPerSm;
  int mostClusterBlocks = 8;      // fewer under a green context, which owns only some of the SMs
  bool slowTensorCores = false;   // a Turing whose FP32 sums run at half rate, or that has none
  bool spareMemory = true;        // false once a workspace has been refused
  double mostSeconds = HUGE_VAL;  // that a plan for a Product may take, on the worst input
};

struct Call {
  cudaStream_t stream;
  Device device;
  // Device memory, or null. A rung that redoes hard inputs in plain FP32 adds the number of
  // multiply-adds it redid, out of m * n * k.
  unsigned long long* recomputed;
};

struct Product;

// Built as Rung("v1_coalesce", run).after("v0_naive").about("...") and handed to Registration.
// CMake and TypeScript read the same typed facts from that statement, so write them literally.
struct Rung {
  // Enqueues the product on call.stream and never waits for the GPU. It returns
  // cudaErrorMemoryAllocation, with C untouched, when it cannot have its workspace.
  using Run = cudaError_t (*)(const Gemm&, const Call&);
  // Why this problem cannot be taken, as a string literal, or null when it can.
  using Refuse = const char* (*)(const Gemm&, const Device&);
  // Predicted seconds.
  using Estimate = double (*)(const Gemm&, const Device&);
  // In place of both, for a rung with a choice of tiles: see engine/schedule/plan.h. Rungs that
  // have an Estimate or a Planner are the candidates of `auto`.
  struct Plan;
  using Planner = Plan (*)(const Gemm&, const Device&);
  // The same, for a rung that also takes transposed operands and batches: see engine/product.h.
  using ProductPlanner = Plan (*)(const Product&, const Device&);

  const char* name;
  Run run = nullptr;
  Planner planner = nullptr;
  ProductPlanner productPlanner = nullptr;
  const char* parent = "";
  const char* idea = "";
  Arithmetic arithmetic = Arithmetic::Fp32;
  Precision precision = Precision::Fp32;
  Peer peer = Peer::Cublas;
  const char* numerics = "FP32 multiply-adds; FP32's full range";
  Needs needs = Needs::Any;
  const char* shapeRule = "any shape, stride and alignment";
  Refuse refuse = nullptr;
  Estimate estimate = nullptr;
  Estimate worstCase = nullptr;  // for a rung whose time depends on the values: on the dearest
  // Not a lesson, but what `auto` has for the calls that no lesson takes well: plain FP32 that
  // sums a deep k in slices.
  bool backstop = false;

  Rung(const char* rungName, Run runFunction) : name(rungName), run(runFunction) {}
  Rung(const char* rungName, Planner planFunction) : name(rungName), planner(planFunction) {}
  Rung(const char* rungName, ProductPlanner plan) : name(rungName), productPlanner(plan) {}
  Rung& after(const char* parentName) { return parent = parentName, *this; }
  Rung& about(const char* oneIdea) { return idea = oneIdea, *this; }
  Rung& on(Needs gpu) { return needs = gpu, *this; }
  Rung& costs(Estimate model, Estimate worst = nullptr) {
    return estimate = model, worstCase = worst, *this;
  }
  // The class and the peer follow from the arithmetic. The words are only shown.
  Rung& computes(Arithmetic kind, const char* roundingAndRange) {
    precision = kind == Arithmetic::Fp32        ? Precision::Fp32
                : kind == Arithmetic::Fp32Split ? Precision::Fp32Split
                                                : Precision::Reduced;
    peer = precision == Precision::Reduced ? Peer::CublasTf32 : Peer::Cublas;
    return arithmetic = kind, numerics = roundingAndRange, *this;
  }
  Rung& takes(const char* rule, Refuse check) { return shapeRule = rule, refuse = check, *this; }
};

// Defined by whatever hosts the rung: the library's registry, or the CPU emulator.
void registerRung(const Rung& rung);

struct Registration {
  explicit Registration(const Rung& rung) { registerRung(rung); }
};

}  // namespace sgemm
