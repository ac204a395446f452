#include "baselines.h"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <mutex>

#include "gpu.h"
#include "status.h"
#include "workspace.h"

namespace sgemm {
namespace {

constexpr std::size_t kWorkspaceBytes = 32 << 20;  // what cuBLAS's manual asks for on Hopper

// cuBLAS is opened only when a baseline first needs it, so that a program which brings another
// version never meets ours. The search follows this library's run path.
void* findInCublas(const char* name) {
  static void* const library = [] {
    const std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
    void* opened = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!opened) throw Error(SGEMM_UNSUPPORTED, std::string("cannot load cuBLAS: ") + dlerror());
    return opened;
  }();
  void* function = dlsym(library, name);
  if (!function) throw Error(SGEMM_UNSUPPORTED, std::string("this cuBLAS has no ") + name);
  return function;
}

#define CUBLAS_AS(Function, name)                                               \
  [] {                                                                          \
    static const auto found = reinterpret_cast<Function*>(findInCublas(#name)); \
    return found;                                                               \
  }()
#define CUBLAS(name) CUBLAS_AS(decltype(name), name)

void checkCublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const int ours = status == CUBLAS_STATUS_ALLOC_FAILED    ? SGEMM_OUT_OF_MEMORY
                   : status == CUBLAS_STATUS_NOT_SUPPORTED ? SGEMM_UNSUPPORTED
                   : status == CUBLAS_STATUS_ARCH_MISMATCH ? SGEMM_UNSUPPORTED
                                                           : SGEMM_CUDA_ERROR;
  throw Error(ours, std::string("cuBLAS: ") + CUBLAS(cublasGetStatusString)(status) + " (" +
                        CUBLAS(cublasGetStatusName)(status) + ")");
}

struct Cublas {
  std::mutex mutex;  // The stream, workspace and math mode are state of the handle.
  cublasHandle_t handle = nullptr;
  void* defaultStreamWorkspace = nullptr;
};

// Calls `enqueue(handle)` with the handle set up for `stream`. The default stream, where timing
// happens, has a workspace for good, so that not even a stream-ordered allocation counts against
// the baseline. Other streams may overlap, so each call on one takes its own.
template <typename Enqueue>
cudaError_t withCublas(cudaStream_t stream, cublasMath_t math, Enqueue enqueue) {
  currentGpu();
  Cublas& cublas = getContextState<Cublas>();

  const Workspace workspace(stream ? kWorkspaceBytes : 0, stream);
  if (workspace.failed()) return cudaErrorMemoryAllocation;

  const std::lock_guard lock(cublas.mutex);
  if (!cublas.handle) {
    cublasHandle_t created = nullptr;
    checkCublas(CUBLAS(cublasCreate_v2)(&created));
    cublas.handle = created;
  }
  if (!stream && !cublas.defaultStreamWorkspace) {
    check(cudaMalloc(&cublas.defaultStreamWorkspace, kWorkspaceBytes), "cuBLAS's workspace");
  }
  // This resets the workspace: keep it first.
  checkCublas(CUBLAS(cublasSetStream_v2)(cublas.handle, stream));
  checkCublas(CUBLAS(cublasSetWorkspace_v2)(
      cublas.handle, stream ? workspace.at<void>() : cublas.defaultStreamWorkspace,
      kWorkspaceBytes));
  checkCublas(CUBLAS(cublasSetMathMode)(cublas.handle, math));
  checkCublas(enqueue(cublas.handle));
  return cudaSuccess;
}

// cuBLAS is column-major, and a row-major C = A * B is a column-major C' = B' * A'.
cudaError_t multiply(const Product& p, cudaStream_t stream, cublasMath_t math) {
  return withCublas(stream, math, [&p](cublasHandle_t handle) {
    const cublasOperation_t opA = p.transA ? CUBLAS_OP_T : CUBLAS_OP_N;
    const cublasOperation_t opB = p.transB ? CUBLAS_OP_T : CUBLAS_OP_N;
    const auto single = [&](auto function) {
      return function(handle, opB, opA, p.n, p.m, p.k, &p.alpha, p.b, p.ldb, p.a, p.lda, &p.beta,
                      p.c, p.ldc);
    };
    const auto batched = [&](auto function) {
      return function(handle, opB, opA, p.n, p.m, p.k, &p.alpha, p.b, p.ldb, p.strideB, p.a, p.lda,
                      p.strideA, &p.beta, p.c, p.ldc, p.strideC, p.batch);
    };
    if (std::max({p.m, p.k, p.lda, p.ldb, p.ldc, p.batch}) > INT_MAX) {
      return p.batch > 1 ? batched(CUBLAS(cublasSgemmStridedBatched_64))
                         : single(CUBLAS(cublasSgemm_v2_64));
    }
    return p.batch > 1 ? batched(CUBLAS(cublasSgemmStridedBatched))
                       : single(CUBLAS(cublasSgemm_v2));
  });
}

}  // namespace

// The default math mode is FP32 throughout. The pedantic one could only slow the baseline down.
planning::Plan planCublas(const Product&, const Device&) {
  return {HUGE_VAL, HUGE_VAL, nullptr, {}, [](const Product& p, const Call& call, const auto&) {
            return multiply(p, call.stream, CUBLAS_DEFAULT_MATH);
          }};
}

cudaError_t runCublasTf32(const Gemm& g, const Call& call) {
  return multiply(g, call.stream, CUBLAS_TF32_TENSOR_OP_MATH);
}

void runCublasFp16(int size, const void* a, const void* b, float* c) {
  // C++ overloads the name, so decltype cannot give its type.
  using GemmEx =
      cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                     const void*, const void*, cudaDataType, int, const void*, cudaDataType, int,
                     const void*, void*, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
  const float one = 1.0f, zero = 0.0f;
  const auto enqueue = [&](cublasHandle_t handle) {
    return CUBLAS_AS(GemmEx, cublasGemmEx)(
        handle, CUBLAS_OP_N, CUBLAS_OP_N, size, size, size, &one, b, CUDA_R_16F, size, a,
        CUDA_R_16F, size, &zero, c, CUDA_R_32F, size, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  };
  check(withCublas(nullptr, CUBLAS_DEFAULT_MATH, enqueue), "cuBLAS in FP16");
}

std::string cublasVersion() {
  std::string version;
  for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int number = 0;
    checkCublas(CUBLAS(cublasGetProperty)(part, &number));
    version += (version.empty() ? "" : ".") + std::to_string(number);
  }
  return version;
}

}  // namespace sgemm
