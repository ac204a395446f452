// A program's calls to cuBLAS. Pointers are small numbers, which nothing follows.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <vector>

#include "handle.h"
#include "print.h"

namespace {

template <typename T = float>
T* at(long address) {
  return reinterpret_cast<T*>(address);
}

constexpr auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
constexpr auto F = CUDA_R_32F;
constexpr auto kFp32 = CUBLAS_COMPUTE_32F;
constexpr auto kAlgo = CUBLAS_GEMM_DEFAULT_TENSOR_OP;
const float alpha = 2, beta = 3;
float *const a = at(100), *const b = at(200), *const c = at(300);

cublasContext fresh() { return {fakeVersion(), at<CUstream_st>(77), 0, 0, 0}; }

void show(cublasStatus_t status) { print("status", status); }

cublasStatus_t sgemm(cublasContext handle = fresh(), int m = 1000, cublasOperation_t op = T) {
  return cublasSgemm_v2(&handle, op, N, m, 2000, 3000, &alpha, a, 3001, b, 3002, &beta, c, 1003);
}

cublasStatus_t gemmEx(cudaDataType type, cublasComputeType_t compute, cublasGemmAlgo_t algo) {
  cublasContext h = fresh();
  return cublasGemmEx(&h, T, N, 1000, 2000, 3000, &alpha, a, F, 3001, b, type, 3002, &beta, c, F,
                      1003, compute, algo);
}

cublasStatus_t matmul() {
  Attributes matmul = {kFp32, F, 0, T, N, N, CUBLAS_FILL_MODE_FULL, CUBLASLT_EPILOGUE_BIAS, 400};
  Attributes layouts[] = {
      {F, 0, 3000, 1000, 3001, 1}, {F, 0, 3000, 2000, 3002, 1}, {F, 0, 1000, 2000, 1003, 1}};
  const auto layout = [&](int i) { return reinterpret_cast<cublasLtMatrixLayout_t>(layouts[i]); };
  return cublasLtMatmul(at<cublasLtContext>(1), reinterpret_cast<cublasLtMatmulDesc_t>(matmul),
                        &alpha, a, layout(0), b, layout(1), &beta, c, layout(2), c, layout(2),
                        at<cublasLtMatmulAlgo_t>(8), at(512), 64, at<CUstream_st>(77));
}

#define GEMMS(suffix)                                                                              \
  show(cublasSgemm_v2##suffix(&h, T, N, 1000, 2000, 3000, &alpha, a, 3001, b, 3002, &beta, c,      \
                              1003));                                                              \
  show(cublasSgemmEx##suffix(&h, T, N, 1000, 2000, 3000, &alpha, a, F, 3001, b, F, 3002, &beta, c, \
                             F, 1003));                                                            \
  show(cublasGemmEx##suffix(&h, T, N, 1000, 2000, 3000, &alpha, a, F, 3001, b, F, 3002, &beta, c,  \
                            F, 1003, kFp32, kAlgo));                                               \
  show(cublasSgemmStridedBatched##suffix(&h, T, N, 1000, 2000, 3000, &alpha, a, 3001, 11, b, 3002, \
                                         22, &beta, c, 1003, 5000000000, 4));                      \
  show(cublasGemmStridedBatchedEx##suffix(&h, T, N, 1000, 2000, 3000, &alpha, a, F, 3001, 11, b,   \
                                          F, 3002, 22, &beta, c, F, 1003, 5000000000, 4, kFp32,    \
                                          kAlgo));

void every() {
  cublasContext h = fresh();
  GEMMS()
  GEMMS(_64)
  show(matmul());
}

void refused() {
  const auto with = [](int cublasContext::* setting, int value) {
    cublasContext handle = fresh();
    handle.*setting = value;
    show(sgemm(handle));
  };
  for (const int mode : {1, 2, 3, 3 + 16, 4}) with(&cublasContext::math, mode);
  with(&cublasContext::pointers, CUBLAS_POINTER_MODE_DEVICE);
  with(&cublasContext::smCountTarget, 100);
  show(sgemm(fresh(), -1));
  show(sgemm(fresh(), 1));
  show(sgemm(fresh(), 1000, cublasOperation_t(3)));
  show(cublasSgemm_v2(nullptr, T, N, 1000, 2000, 3000, &alpha, a, 3001, b, 3002, &beta, c, 1003));
  show(gemmEx(CUDA_R_16BF, kFp32, kAlgo));
  show(gemmEx(F, CUBLAS_COMPUTE_32F_FAST_TF32, kAlgo));
  show(gemmEx(F, CUBLAS_COMPUTE_32F_PEDANTIC, kAlgo));
  show(gemmEx(F, CUBLAS_COMPUTE_32F_FAST_16F, kAlgo));
  show(gemmEx(F, kFp32, CUBLAS_GEMM_ALGO3));
}

void inChild() {
  if (fork() == 0) show(sgemm()), _exit(0);
  wait(nullptr);
}

}  // namespace

extern "C" void makeCalls(const char* text) {
  const std::string_view name = text;
  if (name == "sgemm") show(sgemm());
  if (name == "matmul") show(matmul());
  if (name == "every") every();
  if (name == "refused") refused();
  if (name == "fork") inChild();
  if (name == "die") raise(SIGKILL);
  if (name == "chdir" && chdir("/") != 0) std::abort();
  if (name == "nested") {
    show(cublasSgemmBatched(nullptr, N, N, 1, 1, 1, &alpha, nullptr, 1, nullptr, 1, &beta, nullptr,
                            1, 1));
  }
  if (name == "shapes") {
    for (int m = 1000; m < 21000; ++m) sgemm(fresh(), m);
  }
  if (name == "threads") {
    std::vector<std::thread> threads;
    for (int i = 0; i < 8; ++i) {
      threads.emplace_back([] {
        for (int call = 0; call < 100; ++call) sgemm();
      });
    }
    for (std::thread& thread : threads) thread.join();
  }
}
