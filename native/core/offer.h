// How libsgemm_dropin.so offers the library a call that a program made to cuBLAS. The two are built
// together, so this is no part of the public interface.
#pragma once

#include <cstdint>

#include "blas_kernels.h"

namespace sgemm {

// A request to run the call through cuBLAS as well, and to compare both results with FP64.
struct SpotCheck {
  bool (*runCublas)(void* context);
  void* context;
  bool done = false;
  double ourError = 0, cublasError = 0;  // relative Frobenius, over a sample of C
};

struct Offer {
  Product product;    // its arguments need not be valid
  LikeC addend = {};  // what beta multiplies, if that is not the product's own C
  cudaStream_t stream = nullptr;
  bool evenIfSlower = false;
  SpotCheck* check = nullptr;
};

enum class Answer {
  Taken,
  Declined,  // cuBLAS can run the call as if it had never been offered
  Spoiled,   // it failed, and may have overwritten the C that cuBLAS would have to read
};

}  // namespace sgemm

extern "C" {

// `detail` is the kernel that took the call, or else why none did. It lasts until this thread's
// next call.
int sgemm_offer(const sgemm::Offer* offer, const char** detail);

// What an H100 would do with this row-major call on packed matrices. It needs no GPU. `reply` gets
// auto's predicted seconds, the seconds that it has to beat, 1 if the call is taken or else 0, and
// the index of auto's choice among the kernels.
int sgemm_offer_forecast(int trans_a, int trans_b, int64_t m, int64_t n, int64_t k, int64_t batch,
                         float beta, double* reply);
}
