// Makes one call twice, through the drop-in and straight to the real cuBLAS, and compares all of
// the two results. The inputs are small integers, so they must be equal.
#pragma once

#include <dlfcn.h>
#include <sys/mman.h>

#include "dropin/ledger.h"
#include "gpu_support.h"
#include "matmul.h"

namespace testing {

inline const sgemm::dropin::Slot* ledger = nullptr;

// The drop-in reads its settings at the first call, and each test has a process of its own.
inline void begin(bool takeEverything = true) {
  requireGpu();
  constexpr std::size_t kBytes = sgemm::dropin::kSlots * sizeof *ledger;
  const int file = fileno(std::tmpfile());
  EXPECT(ftruncate(file, kBytes) == 0);
  ledger = static_cast<decltype(ledger)>(mmap(nullptr, kBytes, PROT_READ, MAP_SHARED, file, 0));
  setenv("SGEMM_DROPIN_LEDGER", ("/proc/self/fd/" + std::to_string(file)).c_str(), 1);
  setenv("SGEMM_DROPIN_ALWAYS", takeEverything ? "1" : "0", 1);
}

template <typename Visit>
void forEachSlot(const std::string& kind, Visit visit) {
  for (const auto* slot = ledger; slot < ledger + sgemm::dropin::kSlots; ++slot) {
    if (slot->calls && std::strncmp(slot->text, kind.c_str(), kind.size()) == 0) visit(*slot);
  }
}

inline std::uint64_t counted(const std::string& kind, const std::string& part = "") {
  std::uint64_t calls = 0;
  forEachSlot(kind, [&](const auto& slot) { calls += contains(slot.text, part) * slot.calls; });
  return calls;
}

// With the reasons, for the message of a failure.
inline void expectTaken(std::uint64_t calls) {
  if (expect(counted("taken") == calls,
             std::to_string(counted("taken")) + " calls were taken, not " + std::to_string(calls)))
    return;
  for (const char* kind : {"failed", "passed"}) {
    forEachSlot(kind, [](const auto& slot) { expect(false, slot.text); });
  }
}

// A search of cuBLAS's own handle does not find what is preloaded.
inline void* realFunction(const char* name) {
  static void* const library =
      dlopen(("libcublas.so." + std::to_string(CUBLAS_VER_MAJOR)).c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return dlsym(library, name);
}

constexpr const char* kFunctions[] = {"cublasSgemm_v2",
                                      "cublasSgemm_v2_64",
                                      "cublasSgemmEx",
                                      "cublasSgemmEx_64",
                                      "cublasGemmEx",
                                      "cublasGemmEx_64",
                                      "cublasSgemmStridedBatched",
                                      "cublasSgemmStridedBatched_64",
                                      "cublasGemmStridedBatchedEx",
                                      "cublasGemmStridedBatchedEx_64",
                                      "cublasLtMatmul"};

// In cuBLAS's own terms: column-major.
struct Case {
  std::string function;
  Shape shape;
  bool turnA = false, turnB = false;
  float alpha = 2, beta = 0;
  int padding = 0;  // between columns and members, and before the first
  int batch = 1;
  bool shareA = false, shareB = false;
  bool bias = false, outOfPlace = false, byRows = false;  // only for cublasLtMatmul

  Stored a() const {
    return {turnA ? shape.k : shape.m, turnA ? shape.m : shape.k, byRows, padding, batch, shareA};
  }
  Stored b() const {
    return {turnB ? shape.n : shape.k, turnB ? shape.k : shape.n, byRows, padding, batch, shareB};
  }
  Stored d() const { return {shape.m, shape.n, byRows, padding, batch}; }
  Stored c() const {
    return outOfPlace ? Stored{shape.m, shape.n, byRows, padding + 4, batch} : d();
  }

  std::string text() const {
    char words[160];
    std::snprintf(
        words, sizeof words,
        " %c%c alpha %g beta %g padding %d batch %d share %d%d bias %d outOfPlace %d byRows %d",
        "NT"[turnA], "NT"[turnB], alpha, beta, padding, batch, shareA, shareB, bias, outOfPlace,
        byRows);
    return function + " " + shape.text() + words;
  }
};

// One thread's handles, stream and memory.
class Bench {
 public:
  // No matrix of any case may have more floats than this.
  explicit Bench(std::size_t floats = 5 << 20)
      : a(smallIntegers(floats, 1)),
        b(smallIntegers(floats, 2)),
        c(smallIntegers(floats, 3)),
        ours(floats),
        theirs(floats) {
    EXPECT(!cublasCreate(&handle) && !cublasSetStream(handle, stream) && !cublasLtCreate(&lt_));
  }
  ~Bench() { cublasDestroy(handle), cublasLtDestroy(lt_); }

  // With beta = 0 the result starts as NaN, which must not be read.
  void reset(const Case& x, DeviceArray& out) {
    const std::size_t bytes = sizeof(float) * extentOf(x);
    cuda(x.beta == 0 || x.outOfPlace
             ? cudaMemsetAsync(out.data, 0xff, bytes, stream)
             : cudaMemcpyAsync(out.data, c.data, bytes, cudaMemcpyDeviceToDevice, stream));
  }

  // Into `theirs` by the real function, or into `ours` by the one that a program would reach.
  cublasStatus_t call(const Case& x, bool real) {
    const int m = x.shape.m, n = x.shape.n, k = x.shape.k;
    const auto opA = x.turnA ? CUBLAS_OP_T : CUBLAS_OP_N, opB = x.turnB ? CUBLAS_OP_T : CUBLAS_OP_N;
    const float *A = a.data + x.padding, *B = b.data + x.padding;
    float* D = (real ? theirs : ours).data + x.padding;
    const float *alpha = scalars ? scalars : &x.alpha, *beta = scalars ? scalars + 1 : &x.beta;
    const int64_t lda = x.a().ld() - shortenLda, ldb = x.b().ld(), ldd = x.d().ld();
    const long long sa = x.a().stride(), sb = x.b().stride(), sd = x.d().stride();
    const auto pick = [&](auto* linked) {
      return real ? reinterpret_cast<decltype(linked)>(realFunction(x.function.c_str())) : linked;
    };
    constexpr auto F = CUDA_R_32F;
    constexpr auto kAlgo = CUBLAS_GEMM_DEFAULT_TENSOR_OP;
    const auto sgemm = [&](auto* f) {
      return pick(f)(handle, opA, opB, m, n, k, alpha, A, lda, B, ldb, beta, D, ldd);
    };
    const auto sgemmEx = [&](auto* f) {
      return pick(f)(handle, opA, opB, m, n, k, alpha, A, F, lda, B, F, ldb, beta, D, F, ldd);
    };
    const auto gemmEx = [&](auto* f) {
      return pick(f)(handle, opA, opB, m, n, k, alpha, A, F, lda, B, F, ldb, beta, D, F, ldd,
                     CUBLAS_COMPUTE_32F, kAlgo);
    };
    const auto batched = [&](auto* f) {
      return pick(f)(handle, opA, opB, m, n, k, alpha, A, lda, sa, B, ldb, sb, beta, D, ldd, sd,
                     x.batch);
    };
    const auto batchedEx = [&](auto* f) {
      return pick(f)(handle, opA, opB, m, n, k, alpha, A, F, lda, sa, B, F, ldb, sb, beta, D, F,
                     ldd, sd, x.batch, CUBLAS_COMPUTE_32F, kAlgo);
    };
    const std::string& name = x.function;
    if (name == "cublasSgemm_v2") return sgemm(cublasSgemm_v2);
    if (name == "cublasSgemm_v2_64") return sgemm(cublasSgemm_v2_64);
    if (name == "cublasSgemmEx") return sgemmEx(cublasSgemmEx);
    if (name == "cublasSgemmEx_64") return sgemmEx(cublasSgemmEx_64);
    if (name == "cublasGemmEx") return gemmEx(withComputeType(cublasGemmEx));
    if (name == "cublasGemmEx_64") return gemmEx(cublasGemmEx_64);
    if (name == "cublasSgemmStridedBatched") return batched(cublasSgemmStridedBatched);
    if (name == "cublasSgemmStridedBatched_64") return batched(cublasSgemmStridedBatched_64);
    if (name == "cublasGemmStridedBatchedEx")
      return batchedEx(withComputeType(cublasGemmStridedBatchedEx));
    if (name == "cublasGemmStridedBatchedEx_64") return batchedEx(cublasGemmStridedBatchedEx_64);
    return pick(cublasLtMatmul)(
        lt_, Description(x.turnA, x.turnB, x.bias ? c.data + x.padding : nullptr), alpha, A,
        Layout(x.a()), B, Layout(x.b()), beta, x.outOfPlace ? c.data + x.padding : D, Layout(x.c()),
        D, Layout(x.d()), nullptr, nullptr, 0, stream);
  }

  cublasStatus_t run(const Case& x, bool real) {
    return reset(x, real ? theirs : ours), call(x, real);
  }

  void expectSame(const Case& x, float tolerance = 0) {
    const auto read = [&](const DeviceArray& from) {
      std::vector<float> host(extentOf(x));
      cuda(cudaMemcpyAsync(host.data(), from.data, sizeof(float) * host.size(),
                           cudaMemcpyDeviceToHost, stream),
           x.text());
      cuda(cudaStreamSynchronize(stream), x.text());
      return host;
    };
    const std::vector<float> got = read(ours), wanted = read(theirs);
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (std::abs(got[i] - wanted[i]) <= tolerance ||
          (std::isnan(got[i]) && std::isnan(wanted[i])))
        continue;
      expect(false, x.text() + ": float " + std::to_string(i) + " is " + std::to_string(got[i]) +
                        ", not " + std::to_string(wanted[i]));
      return;
    }
  }

  void compare(const Case& x, float tolerance = 0) {
    const cublasStatus_t wanted = run(x, true), got = run(x, false);
    if (expect(!wanted && !got, x.text() + ": cuBLAS's status is " + std::to_string(wanted) +
                                    " and ours " + std::to_string(got)))
      expectSame(x, tolerance);
  }

  const Stream stream;
  cublasHandle_t handle = nullptr;
  DeviceArray a, b, c, ours, theirs;
  const float* scalars = nullptr;  // alpha and beta on the device
  int shortenLda = 0;

 private:
  // Some floats beyond the result are compared too.
  static std::size_t extentOf(const Case& x) { return x.d().size() + 256; }

  // C++ overloads these two names with inline functions that take a cudaDataType.
  using Op = cublasOperation_t;
  using Type = cudaDataType;
  using GemmEx = cublasStatus_t(cublasHandle_t, Op, Op, int, int, int, const void*, const void*,
                                Type, int, const void*, Type, int, const void*, void*, Type, int,
                                cublasComputeType_t, cublasGemmAlgo_t);
  using BatchedEx = cublasStatus_t(cublasHandle_t, Op, Op, int, int, int, const void*, const void*,
                                   Type, int, long long, const void*, Type, int, long long,
                                   const void*, void*, Type, int, long long, int,
                                   cublasComputeType_t, cublasGemmAlgo_t);
  static GemmEx* withComputeType(GemmEx* function) { return function; }
  static BatchedEx* withComputeType(BatchedEx* function) { return function; }

  cublasLtHandle_t lt_ = nullptr;
};

}  // namespace testing
