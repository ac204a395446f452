// The fake's registry, device, memory and arithmetic.
#include <algorithm>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>
#include <vector>

#include "fake.h"

namespace fake {

std::string lastError;

namespace {

std::deque<Kernel> kKernels = {
    {"v0_naive", nullptr, "fp32", "fp32", 10},
    {"v1_coalesce", "v0_naive", "fp32", "fp32", 100},
    {"v6b_ptx", "v1_coalesce", "fp32", "fp32", 800},
    {"v6c_streamk", "v6b_ptx", "fp32", "fp32", 900},
    {"v7_wmma", "v6b_ptx", "reduced", "fp16", 2000},
    {"v8b_cluster", "v7_wmma", "reduced", "tf32", 4000},
    {"v8c_fp16", "v8b_cluster", "reduced", "fp16-scaled", 10000},
    {"v9_tf32x3", "v8b_cluster", "fp32-split", "fp32", 1500},
    {"v9b_fp16x3", "v9_tf32x3", "fp32-split", "fp32", 3000},
    {"auto", nullptr, "fp32-split", "fp32", 3000},
    {"cublas", nullptr, "fp32", "fp32", 1000},
    {"cublas_tf32", nullptr, "reduced", "tf32", 8000},
};

std::string replyText, lastKernel;
std::map<uint64_t, int64_t> allocations;
int64_t allocatedBytes = 0, workspaceLimit = -1;
int currentDevice = 0;
bool faulted = false;

// To 11 significant bits, as both TF32 and FP16 have.
float rounded(const Kernel& kernel, float x) {
  if (kernel.precision != "reduced" || !std::isfinite(x)) return x;
  if (kernel.gate == "fp16" && std::abs(x) >= 65520) return x * INFINITY;
  int exponent;
  const float mantissa = std::frexp(x, &exponent);
  return std::ldexp(std::nearbyint(mantissa * 2048) / 2048, exponent);
}

void checkRange(uint64_t address, int64_t bytes) {
  requireGpu();
  const auto found = allocations.find(address);
  if (bytes && (found == allocations.end() || bytes > found->second)) std::abort();
}

}  // namespace

std::string format(const char* pattern, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, pattern);
  std::vsnprintf(text, sizeof text, pattern, arguments);
  va_end(arguments);
  return text;
}

std::string number(double value) { return std::isfinite(value) ? format("%.9g", value) : "null"; }

void reply(std::string json) {
  std::replace(json.begin(), json.end(), '\'', '"');
  replyText = json;
}

bool planted(const std::string& kernel, const char* defect) {
  const char* plan = std::getenv("FAKE_SGEMM_DEFECTS");
  return plan && std::strstr(plan, (kernel + ":" + defect).c_str());
}

const Kernel& findKernel(std::string_view name) {
  for (const Kernel& kernel : kKernels) {
    if (name == kernel.name) return kernel;
  }
  throw Error{SGEMM_INVALID_ARGUMENT, "unknown kernel " + std::string(name)};
}

int64_t memoryBytes() { return int64_t{planted("gpu", "small") ? 1536 : 8192} << 20; }

void requireGpu() {
  if (planted("gpu", "absent")) throw Error{SGEMM_NO_GPU, "the fake has no GPU"};
  if (faulted) throw Error{SGEMM_CUDA_ERROR, "an illegal memory access was encountered"};
}

void multiply(const Kernel& kernel, const Gemm& g) {
  const std::string name = kernel.name;
  if (std::min({g.m, g.n, g.k}) < 0 || g.lda < g.k || g.ldb < g.n || g.ldc < g.n) {
    throw Error{SGEMM_INVALID_ARGUMENT, "a size is negative or a stride is too short"};
  }
  faulted |= planted(name, "fault") && g.m % 2;
  requireGpu();
  const int64_t depth = g.alpha == 0 || !g.m || !g.n ? 0 : g.k;
  const auto bits = uintptr_t(g.a) | uintptr_t(g.b) | uintptr_t(g.c);
  const bool ragged = bits % 16 || (g.n | g.k | g.lda | g.ldb | g.ldc) % 4;
  if (depth && ragged && (name == "v7_wmma" || name == "v8b_cluster")) {
    throw Error{SGEMM_UNSUPPORTED, "rows must be 16-byte aligned"};
  }
  if (depth && name == "v9b_fp16x3" && workspaceLimit == 0) {
    throw Error{SGEMM_OUT_OF_MEMORY, "no workspace"};
  }
  if (depth && planted(name, "hungry")) throw Error{SGEMM_OUT_OF_MEMORY, "no workspace"};
  lastKernel = name != "auto" ? name : workspaceLimit == 0 ? "v6b_ptx" : "v9b_fp16x3";
  for (int64_t row = 0; row < g.m; ++row) {
    for (int64_t col = 0; col < g.n; ++col) {
      double sum = 0;
      for (int64_t i = 0; i < depth; ++i) {
        sum +=
            double{rounded(kernel, g.a[row * g.lda + i])} * rounded(kernel, g.b[i * g.ldb + col]);
      }
      float& out = g.c[row * g.ldc + col];
      out = g.alpha * sum + (g.beta == 0 ? 0 : double{g.beta} * out);
    }
  }
  if (depth && planted(name, "wrong")) g.c[0] += 100;
  if (depth && planted(name, "inexact")) g.c[0] = std::nextafter(g.c[0], INFINITY);
  if (depth && g.beta != 0 && planted(name, "beta")) g.c[0] += 100;
}

}  // namespace fake

using namespace fake;

const char* sgemm_last_error() { return lastError.c_str(); }
const char* sgemm_last_kernel() { return lastKernel.c_str(); }
const char* sgemm_reply() { return replyText.c_str(); }
void sgemm_set_workspace_limit(int64_t bytes) { workspaceLimit = bytes; }
int sgemm_synchronize() { return guarded(requireGpu); }
int sgemm_release_workspace() { return guarded(requireGpu); }
int sgemm_set_device(int index) { return currentDevice = index, SGEMM_OK; }

int sgemm_run(const char* kernel, int64_t m, int64_t n, int64_t k, float alpha, const float* a,
              int64_t lda, const float* b, int64_t ldb, float beta, float* c, int64_t ldc, void*) {
  return guarded(
      [&] { multiply(findKernel(kernel), {m, n, k, alpha, a, lda, b, ldb, beta, c, ldc}); });
}

int sgemm_blas_strided_batched(int, int transA, int transB, int64_t m, int64_t n, int64_t k,
                               float alpha, const float* a, int64_t lda, int64_t strideA,
                               const float* b, int64_t ldb, int64_t strideB, float beta, float* c,
                               int64_t ldc, int64_t strideC, int64_t batch, void*) {
  const auto packed = [](const float* from, int64_t rows, int64_t cols, int64_t ld, int trans) {
    std::vector<float> to(rows * cols);
    for (int64_t i = 0; i < rows * cols; ++i) {
      to[i] = from[trans == SGEMM_TRANS ? i % cols * ld + i / cols : i / cols * ld + i % cols];
    }
    return to;
  };
  return guarded([&] {
    for (int64_t i = 0; i < batch; ++i) {
      const auto ownA = packed(a + i * strideA, m, k, lda, transA);
      const auto ownB = packed(b + i * strideB, k, n, ldb, transB);
      multiply(findKernel("auto"),
               {m, n, k, alpha, ownA.data(), k, ownB.data(), n, beta, c + i * strideC, ldc});
    }
  });
}

int sgemm_system_info() {
  const bool absent = planted("gpu", "absent");
  std::string devices;
  for (int index = 0; index < 2 && !absent; ++index) {
    devices += format(
        "%s{'index':%d,'name':'FAKE CPU test double %d','uuid':'GPU-fake-%d','pciBusId':'0',"
        "'computeCapability':90,'smCount':%d,'memoryBytes':%ld,'l2Bytes':0,"
        "'sharedBytesPerBlock':232448,'sharedBytesPerSm':233472,'maxSmClockMhz':1000,'"
        "maxMemoryClockMhz':1}",
        index ? "," : "", index, index, index, planted("gpu", "small") ? 14 : 132, memoryBytes());
  }
  reply(
      format("{'version':'0','cudaRuntime':'0.0','cudaDriver':null,'driver':null,'cublas':'0.0.0',"
             "'architectures':'','noGpu':%s,'current':%d,'devices':[",
             absent ? "'the fake has no GPU'" : "null", currentDevice) +
      devices + "]}");
  return SGEMM_OK;
}

int sgemm_kernels() {
  std::string list;
  for (const Kernel& kernel : kKernels) {
    const std::string name = kernel.name;
    const bool unavailable = planted("gpu", "absent") || planted(name, "unavailable");
    const bool candidate = name == "v6b_ptx" || name == "v9b_fp16x3";
    list += format(
        "%s{'name':'%s','kind':'%s','parent':%s,'idea':'a "
        "fake','arithmetic':'%s','precision':'%s','gate':'%s',"
        "'numerics':'a fake','shapeRule':'a fake','needs':'any','baseline':'%s',"
        "'autoCandidate':%s,'backstop':false,'unavailable':%s}",
        list.empty() ? "" : ",", kernel.name,
        name == "auto"            ? "auto"
        : name.rfind("cublas", 0) ? "rung"
                                  : "baseline",
        kernel.parent ? format("'%s'", kernel.parent).c_str() : "null",
        (kernel.precision == "reduced" ? kernel.gate : kernel.precision).c_str(),
        kernel.precision.c_str(), kernel.gate.c_str(),
        kernel.precision == "reduced" ? "cublas_tf32" : "cublas", candidate ? "true" : "false",
        unavailable ? "'needs another GPU'" : "null");
  }
  return reply("[" + list + "]"), SGEMM_OK;
}

int sgemm_auto_ranking(int, int, int, int64_t, int64_t, int64_t) {
  return reply("['v9b_fp16x3','v6b_ptx']"), SGEMM_OK;
}

int sgemm_ceilings() {
  if (planted("gpu", "crowded")) return lastError = "out of memory", SGEMM_OUT_OF_MEMORY;
  return reply("{'copyGBs':100,'ffmaGflops':1250,'tf32Gflops':8000,'fp16Gflops':16000}"), SGEMM_OK;
}

int sgemm_check_baselines() {
  reply(format("{'cublas':null,'cublas_tf32':%s}",
               planted("cublas_tf32", "misnamed") ? "'computes in FP32, not TF32'" : "null"));
  return SGEMM_OK;
}

int sgemm_memory_info() {
  reply(format("{'freeBytes':%ld,'totalBytes':%ld,'workspaceBytes':0}",
               memoryBytes() - allocatedBytes, memoryBytes()));
  return SGEMM_OK;
}

int sgemm_malloc(int64_t bytes, uint64_t* address) {
  return guarded([&] {
    requireGpu();
    if (bytes > memoryBytes() - allocatedBytes) throw Error{SGEMM_OUT_OF_MEMORY, "out of memory"};
    *address = bytes ? uint64_t(std::memset(std::malloc(bytes), 0xff, bytes)) : 0;
    allocatedBytes += allocations[*address] = bytes;
  });
}

int sgemm_free(uint64_t address) {
  return guarded([&] {
    checkRange(address, address != 0);
    allocatedBytes -= allocations[address];
    allocations.erase(address);
    std::free(reinterpret_cast<void*>(address));
  });
}

int sgemm_upload(uint64_t address, const void* host, int64_t bytes) {
  return guarded([&] {
    checkRange(address, bytes);
    std::memcpy(reinterpret_cast<void*>(address), host, bytes);
  });
}

int sgemm_download(void* host, uint64_t address, int64_t bytes) {
  return guarded([&] {
    checkRange(address, bytes);
    std::memcpy(host, reinterpret_cast<void*>(address), bytes);
  });
}

// Whatever the file holds, the added kernel is the fake's own multiply. Its made-up speed rises
// with the last character of its name, so that the last of a few candidates wins a sweep.
extern "C" int sgemm_add_plugin(const char* name, const char* path, const char*, const char*) {
  return guarded([&] {
    if (!std::ifstream(path)) throw Error{SGEMM_INVALID_ARGUMENT, "no such file"};
    for (const Kernel& kernel : kKernels) {
      if (std::strcmp(kernel.name, name) == 0) return;
    }
    kKernels.push_back({strdup(name), nullptr, "fp32", "fp32", 10.0 * std::string(name).back()});
  });
}

extern "C" int sgemm_add_cubin(const char* name, const char* path, const char*, int, int, int,
                               const char*) {
  return sgemm_add_plugin(name, path, "", "");
}

extern "C" int sgemm_run_unaided(const char* name, int64_t m, int64_t n, int64_t k, float alpha,
                                 const float* a, int64_t lda, const float* b, int64_t ldb,
                                 float beta, float* c, int64_t ldc) {
  return sgemm_run(name, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, nullptr);
}
