// The functions of cuBLAS that the drop-in exports.
//
// Each is exported four times. A program that was linked against cuBLAS 12 or 13 asks for that
// version of the symbol, so it reaches the copy that knows which library it meant, and one linked
// against any other version never reaches us. The third serves references with no version.
//
// dlsym sees only the fourth, the default version. That is an indirect function, so a program that
// asks whether cuBLAS is loaded gets the answer that it would get without us.
#include <cstdint>

#include "stand_in.h"
#include "symbol_lookup.h"

using namespace sgemm::dropin;

// clang-format off
#define LIST(...) __VA_ARGS__

#define DEFINE_ENTRY(symbol, name, version, caller, parameters, call, arguments)                   \
  cublasStatus_t symbol parameters {                                                               \
    return standIn({#name, version, caller}, LIST call, LIST arguments);                           \
  }

#define EXPORT_AS(symbol, name, binding, version, ...)                                             \
  extern "C" DEFINE_ENTRY(symbol, name, version, __builtin_return_address(0), __VA_ARGS__)         \
  __asm__(".symver " #symbol ", " #name "@" binding);

#define EXPORT_TO_DLSYM(name, ...)                                                                 \
  static DEFINE_ENTRY(global_##name, name, nullptr, nullptr, __VA_ARGS__)                          \
  extern "C" decltype(&global_##name) resolve_##name() {                                           \
    void* const entryPoint = reinterpret_cast<void*>(global_##name);                               \
    return reinterpret_cast<decltype(&global_##name)>(resolveForDlsym(#name, entryPoint));         \
  }                                                                                                \
  extern "C" [[gnu::ifunc("resolve_" #name)]] decltype(global_##name) dlsym_##name;                \
  __asm__(".symver dlsym_" #name ", " #name "@@SGEMM_DLSYM");

#define EXPORT(library, name, ...)                                                                 \
  EXPORT_AS(v12_##name, name, library ".so.12", library ".so.12", __VA_ARGS__)                     \
  EXPORT_AS(v13_##name, name, library ".so.13", library ".so.13", __VA_ARGS__)                     \
  EXPORT_AS(any_##name, name, "SGEMM_DROPIN", nullptr, __VA_ARGS__)                                \
  EXPORT_TO_DLSYM(name, __VA_ARGS__)

constexpr cudaDataType kFloat = CUDA_R_32F;
constexpr cublasComputeType_t kFp32 = CUBLAS_COMPUTE_32F;
constexpr cublasGemmAlgo_t kAnyAlgo = CUBLAS_GEMM_DEFAULT;

#define EXPORT_GEMMS(suffix, Int)                                                                  \
  EXPORT("libcublas", cublasSgemm_v2##suffix,                                                      \
         (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, Int m, Int n,       \
          Int k, const float* alpha, const float* a, Int lda, const float* b, Int ldb,             \
          const float* beta, float* c, Int ldc),                                                   \
         (GemmCall{handle, opA, opB, m, n, k, alpha, a, kFloat, lda, 0, b, kFloat, ldb, 0, beta,   \
                   c, kFloat, ldc, 0, 1, kFp32, kAnyAlgo}),                                        \
         (handle, opA, opB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc))                         \
  EXPORT("libcublas", cublasSgemmEx##suffix,                                                       \
         (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, Int m, Int n,       \
          Int k, const float* alpha, const void* a, cudaDataType typeA, Int lda, const void* b,    \
          cudaDataType typeB, Int ldb, const float* beta, void* c, cudaDataType typeC, Int ldc),   \
         (GemmCall{handle, opA, opB, m, n, k, alpha, a, typeA, lda, 0, b, typeB, ldb, 0, beta,     \
                   c, typeC, ldc, 0, 1, kFp32, kAnyAlgo}),                                         \
         (handle, opA, opB, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta, c, typeC, ldc))    \
  EXPORT("libcublas", cublasGemmEx##suffix,                                                        \
         (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, Int m, Int n,       \
          Int k, const void* alpha, const void* a, cudaDataType typeA, Int lda, const void* b,     \
          cudaDataType typeB, Int ldb, const void* beta, void* c, cudaDataType typeC, Int ldc,     \
          cublasComputeType_t compute, cublasGemmAlgo_t algo),                                     \
         (GemmCall{handle, opA, opB, m, n, k, alpha, a, typeA, lda, 0, b, typeB, ldb, 0, beta,     \
                   c, typeC, ldc, 0, 1, compute, algo}),                                           \
         (handle, opA, opB, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta, c, typeC, ldc,     \
          compute, algo))                                                                          \
  EXPORT("libcublas", cublasSgemmStridedBatched##suffix,                                           \
         (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, Int m, Int n,       \
          Int k, const float* alpha, const float* a, Int lda, long long strideA, const float* b,   \
          Int ldb, long long strideB, const float* beta, float* c, Int ldc, long long strideC,     \
          Int batch),                                                                              \
         (GemmCall{handle, opA, opB, m, n, k, alpha, a, kFloat, lda, strideA, b, kFloat, ldb,      \
                   strideB, beta, c, kFloat, ldc, strideC, batch, kFp32, kAnyAlgo}),               \
         (handle, opA, opB, m, n, k, alpha, a, lda, strideA, b, ldb, strideB, beta, c, ldc,        \
          strideC, batch))                                                                         \
  EXPORT("libcublas", cublasGemmStridedBatchedEx##suffix,                                          \
         (cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, Int m, Int n,       \
          Int k, const void* alpha, const void* a, cudaDataType typeA, Int lda,                    \
          long long strideA, const void* b, cudaDataType typeB, Int ldb, long long strideB,        \
          const void* beta, void* c, cudaDataType typeC, Int ldc, long long strideC, Int batch,    \
          cublasComputeType_t compute, cublasGemmAlgo_t algo),                                     \
         (GemmCall{handle, opA, opB, m, n, k, alpha, a, typeA, lda, strideA, b, typeB, ldb,        \
                   strideB, beta, c, typeC, ldc, strideC, batch, compute, algo}),                  \
         (handle, opA, opB, m, n, k, alpha, a, typeA, lda, strideA, b, typeB, ldb, strideB, beta,  \
          c, typeC, ldc, strideC, batch, compute, algo))

EXPORT_GEMMS(, int)
EXPORT_GEMMS(_64, std::int64_t)

EXPORT("libcublasLt", cublasLtMatmul,
       (cublasLtHandle_t handle, cublasLtMatmulDesc_t description, const void* alpha,
        const void* a, cublasLtMatrixLayout_t layoutA, const void* b,
        cublasLtMatrixLayout_t layoutB, const void* beta, const void* c,
        cublasLtMatrixLayout_t layoutC, void* d, cublasLtMatrixLayout_t layoutD,
        const cublasLtMatmulAlgo_t* algo, void* workspace, std::size_t bytes, cudaStream_t stream),
       (MatmulCall{handle, description, alpha, a, layoutA, b, layoutB, beta, c, layoutC, d,
                   layoutD, algo, workspace, bytes, stream}),
       (handle, description, alpha, a, layoutA, b, layoutB, beta, c, layoutC, d, layoutD, algo,
        workspace, bytes, stream))
// clang-format on
