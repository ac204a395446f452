#include "guest.h"

#include <dlfcn.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "../guest/binding.h"
#include "../guest/plugin.h"
#include "runtime/runtime.h"

namespace emulator {
namespace {

using sgemm::Gemm;

sgemm::Device device;
const sgemm::Rung* rung;
struct {
  const void* kernel;
  int bm, bn, threads;
} bare;

void describeGpu(std::istream& setup) {
  setup >> device.computeCapability >> device.smCount >> device.sharedBytesPerBlock >>
      device.sharedBytesPerSm >> gpu.maxThreadsPerMultiProcessor >> gpu.totalGlobalMem;
  std::strcpy(gpu.name, "CPU emulator");
  gpu.major = device.computeCapability / 10, gpu.minor = device.computeCapability % 10;
  gpu.multiProcessorCount = device.smCount;
  gpu.sharedMemPerBlock = 48 * 1024, gpu.sharedMemPerBlockOptin = device.sharedBytesPerBlock;
  gpu.sharedMemPerMultiprocessor = device.sharedBytesPerSm;
  gpu.reservedSharedMemPerBlock = device.sharedBytesPerSm - device.sharedBytesPerBlock;
  gpu.regsPerBlock = gpu.regsPerMultiprocessor = 64 * 1024;
  gpu.warpSize = kLanes, gpu.cooperativeLaunch = 1;
  gpu.maxThreadsPerBlock = gpu.maxThreadsDim[0] = gpu.maxThreadsDim[1] = 1024;
  gpu.maxThreadsDim[2] = 64;
  gpu.maxGridSize[0] = INT_MAX, gpu.maxGridSize[1] = gpu.maxGridSize[2] = 65535;
}

void loadPlugin(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_LAZY);
  if (!library) throw std::runtime_error(dlerror());
  const sgemm::PluginHost host = {
      [](std::size_t bytes, cudaStream_t) {
        void* memory;
        return cudaMalloc(&memory, bytes), cudaGetLastError(), memory;
      },
      [](void* memory, std::size_t, cudaStream_t stream) { cudaFreeAsync(memory, stream); },
      sgemm::planning::fastest, sgemm::planning::best};
  rung = reinterpret_cast<sgemm::PluginEntry>(dlsym(library, "sgemmPlugin"))(&host);
  if (!rung) throw std::runtime_error("it registers no rung");
}

// Nothing here is safe in a signal handler, but the process is lost anyway, and its parent has a
// time limit.
void onCrash(int signal, siginfo_t* info, void*) {
  const U64 address = reinterpret_cast<U64>(info->si_addr);
  const Region* region = signal == SIGSEGV ? regionAt(address) : nullptr;
  if (region) {
    report({Gravity::Fault, "host-touches-device",
            "The host code touches " + region->describe(address - region->address) +
                ", which is in the GPU's memory."});
  } else {
    report({Gravity::Undefined, "host-crash",
            std::string("The host code crashed: ") + strsignal(signal) + "."});
  }
  abandon();
}

void watchHostCode() {
  static char stack[1 << 16];  // in case it has overflowed its own
  const stack_t alternate = {stack, 0, sizeof stack};
  sigaltstack(&alternate, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = onCrash, action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
    sigaction(signal, &action, nullptr);
  const auto exited = [](int status, void*) {
    report({Gravity::Undefined, "host-crash",
            "The host code called exit(" + std::to_string(status) + ")."});
    abandon();
  };
  on_exit(exited, nullptr);
}

}  // namespace

void loadGuest(std::istream& setup) {
  std::map<std::string, Assembled> assembled;
  std::string word, text;
  while (setup >> word) {
    if (word == "gpu") describeGpu(setup);
    if (word == "seconds") setup >> session.seconds;
    if (int line; word == "width" && setup >> line) setup >> machineWidths[line];
    if (word == "kernel" && setup >> text) {
      auto& [registers, sharedBytes, stackBytes, spillBytes] = assembled[text];
      setup >> registers >> sharedBytes >> stackBytes >> spillBytes;
    }
    if (word == "ptx" && setup >> std::quoted(text)) {
      std::ostringstream ptx;
      ptx << std::ifstream(text).rdbuf();
      loadModule(ptx.str(), assembled);
    }
    if (word == "binding") {
      int fields[sizeof sgemmBinding / sizeof(int)];
      for (int& field : fields) setup >> field;
      std::memcpy(&sgemmBinding, fields, sizeof fields);
    }
    if (word == "plugin" && setup >> std::quoted(text)) loadPlugin(text);
    if (word == "bare" && setup >> text >> bare.bm >> bare.bn >> bare.threads) {
      bare.kernel = kernelNamed(text);
    }
  }
  watchHostCode();
}

const char* guestRefuses(const Gemm& g) {
  return rung && rung->refuse ? rung->refuse(g, device) : nullptr;
}

cudaError_t callGuest(const Gemm& g) {
  if (!rung) {
    void* arguments[] = {const_cast<Gemm*>(&g)};
    const dim3 blocks(sgemm::ceilDiv(g.m, bare.bm) * sgemm::ceilDiv(g.n, bare.bn));
    return cudaLaunchKernel(bare.kernel, blocks, dim3(bare.threads), arguments, 0, nullptr);
  }
  const sgemm::Call call = {nullptr, device, nullptr};
  if (rung->run) return rung->run(g, call);
  return (rung->planner ? rung->planner(g, device) : rung->productPlanner(g, device)).run(g, call);
}

}  // namespace emulator
