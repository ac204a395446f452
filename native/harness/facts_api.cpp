// The functions of sgemm_harness.h that describe the library and the machine.
#include <cstdio>

#include "core/arguments.h"
#include "core/baselines.h"
#include "core/dispatch.h"
#include "core/gpu.h"
#include "core/status.h"
#include "json.h"
#include "names.h"
#include "nvml.h"
#include "sgemm_harness.h"

using namespace sgemm;

namespace {

// As nvidia-smi prints it.
std::string uuidText(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    char digits[3];
    std::snprintf(digits, sizeof digits, "%02x", static_cast<unsigned char>(uuid.bytes[i]));
    text += digits;
  }
  return text;
}

Json describeGpu(int index) {
  cudaDeviceProp gpu = {};
  check(cudaGetDeviceProperties(&gpu, index), "querying the GPU");
  const ClockSample fastest = NvmlDevice(index).maxClocks();
  return Json::object({{"index", index},
                       {"name", std::string(gpu.name)},
                       {"uuid", uuidText(gpu.uuid)},
                       {"pciBusId", pciBusId(index)},
                       {"computeCapability", 10 * gpu.major + gpu.minor},
                       {"smCount", gpu.multiProcessorCount},
                       {"memoryBytes", gpu.totalGlobalMem},
                       {"l2Bytes", gpu.l2CacheSize},
                       {"sharedBytesPerBlock", gpu.sharedMemPerBlockOptin},
                       {"sharedBytesPerSm", gpu.sharedMemPerMultiprocessor},
                       {"maxSmClockMhz", fastest.smMhz},
                       {"maxMemoryClockMhz", fastest.memoryMhz}});
}

int currentIndex() {
  int index = 0;
  check(cudaGetDevice(&index), "finding the current GPU");
  return index;
}

// Without creating a context, which would take memory on a GPU that may never be used.
int currentComputeCapability() {
  int major = 0, minor = 0;
  const int index = currentIndex();
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, index),
        "querying the GPU");
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, index),
        "querying the GPU");
  return 10 * major + minor;
}

Json describeKernel(const Kernel& kernel) {
  constexpr const char* kKinds[] = {"rung", "auto", "baseline"};
  constexpr const char* kPrecisions[] = {"fp32", "reduced", "fp32-split"};
  constexpr const char* kNeeds[] = {"any", "sm_70", "sm_80", "sm_90a", "sm_75"};
  return Json::object(
      {{"name", kernel.name},
       {"kind", kKinds[static_cast<int>(kernel.kind)]},
       {"parent", *kernel.parent ? kernel.parent : nullptr},
       {"idea", kernel.idea},
       {"arithmetic", nameOf(kernel.arithmetic)},
       {"precision", kPrecisions[static_cast<int>(kernel.precision)]},
       {"gate", nameOf(gateOf(kernel))},
       {"numerics", kernel.numerics},
       {"shapeRule", kernel.shapeRule},
       {"needs", kNeeds[static_cast<int>(kernel.needs)]},
       {"baseline", peerOf(kernel).name},
       {"autoCandidate", kernel.autoCandidate},
       {"backstop", kernel.backstop},
       {"unavailable", whyNoGpu() ? "no GPU: " + *whyNoGpu()
                                  : whyUnavailable(kernel, currentComputeCapability())}});
}

}  // namespace

int sgemm_system_info() {
  return guarded([] {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    std::string architectures;
    for (const int arch : builtArchitectures()) {
      architectures += (architectures.empty() ? "" : ",") + std::to_string(arch);
    }
    std::vector<Json> devices;
    for (int index = 0; index < gpuCount(); ++index) devices.push_back(describeGpu(index));
    reply(Json::object({{"version", sgemm_version()},
                        {"cudaRuntime", cudaVersionText(CUDART_VERSION)},
                        {"cudaDriver", driver ? Json(cudaVersionText(driver)) : Json()},
                        {"driver", driverVersion()},
                        {"cublas", cublasVersion()},
                        {"architectures", architectures},
                        {"noGpu", whyNoGpu()},
                        {"current", whyNoGpu() ? Json() : Json(currentIndex())},
                        {"devices", devices}}));
  });
}

int sgemm_kernels() {
  return guarded([] {
    std::vector<Json> list;
    for (const Kernel* kernel : kernels()) list.push_back(describeKernel(*kernel));
    reply(list);
  });
}

int sgemm_families() {
  return guarded([] {
    std::vector<Json> list;
    for (const FamilyFacts& facts : kFamilies) {
      std::vector<const char*> gates = {nameOf(Gate::Fp32), nameOf(Gate::Fp16Scaled)};
      if (facts.fits <= Fits::Tf32) gates.push_back(nameOf(Gate::Tf32));
      if (facts.fits <= Fits::Fp16) gates.push_back(nameOf(Gate::Fp16));
      if (isOrdinary(facts.family)) {
        for (const Gate gate : {Gate::Bf16, Gate::Fp16Accumulate, Gate::Bf16Accumulate})
          gates.push_back(nameOf(gate));
      }
      list.push_back(Json::object({{"name", facts.name},
                                   {"about", facts.about},
                                   {"ordinary", isOrdinary(facts.family)},
                                   {"gates", gates}}));
    }
    reply(list);
  });
}

int sgemm_auto_ranking(int compute_capability, int sm_count, int shared_bytes_per_block, int64_t m,
                       int64_t n, int64_t k) {
  return guarded([&] {
    constexpr int kReservedSharedBytes = 1024;  // what the system takes for each block
    if (compute_capability < 1 || sm_count < 1 || shared_bytes_per_block < 1 ||
        shared_bytes_per_block > 1 << 30) {
      invalid("a GPU needs a positive compute capability, SM count and shared memory size");
    }
    const Gemm g = {m, n, k, 1.0f, nullptr, k, nullptr, n, 0.0f, nullptr, n};
    checkShape(g);
    const Device device = {compute_capability, sm_count, shared_bytes_per_block,
                           shared_bytes_per_block + kReservedSharedBytes};
    std::vector<const char*> names;
    if (hasProduct(g)) {
      for (const Choice& choice : autoRanking(g, device, {compute_capability})) {
        names.push_back(choice.rung->name);
      }
    }
    reply(names);
  });
}
