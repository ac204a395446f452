// A stand-in for libsgemm.so that computes on the CPU, so that lib/ can be tested without a GPU.
// Its times are made up, and its device is named to say so. tests/support/fake_library.ts lists
// the environment variables that make it misbehave.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "../../../native/harness/sgemm_harness.h"

namespace fake {

struct Error {
  int status;
  std::string message;
};

struct Kernel {
  const char* name;
  const char* parent;
  std::string precision;
  std::string gate;
  double gflops;
};

struct Gemm {
  int64_t m, n, k;
  float alpha;
  const float* a;
  int64_t lda;
  const float* b;
  int64_t ldb;
  float beta;
  float* c;
  int64_t ldc;
};

extern std::string lastError;

const Kernel& findKernel(std::string_view name);
bool planted(const std::string& kernel, const char* defect);
int64_t memoryBytes();
void requireGpu();
void multiply(const Kernel& kernel, const Gemm& g);
std::string number(double value);

// In a reply, ' stands for ".
std::string format(const char* pattern, ...);
void reply(std::string json);

template <typename Action>
int guarded(Action action) {
  try {
    action();
    return SGEMM_OK;
  } catch (const Error& error) {
    lastError = error.message;
    return error.status;
  }
}

}  // namespace fake
