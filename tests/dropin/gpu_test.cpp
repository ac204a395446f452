// The drop-in against the real cuBLAS. The program starts itself again with the drop-in preloaded.
#include <climits>
#include <thread>

#include "bench.h"

using namespace testing;

namespace {

constexpr Shape kShapes[] = {{37, 29, 19}, {3, 700, 900}, {200, 136, 2056}, {640, 520, 384}};
constexpr Shape kLarge = {2048, 1536, 1024};

bool isBatched(const std::string& function) { return contains(function, "Batched"); }

// Every layout, with and without beta and padding.
template <typename Visit>
void forEachVariant(Case x, Visit visit) {
  for (int bits = 0; bits < 16; ++bits) {
    x.turnA = bits & 1, x.turnB = bits & 2, x.beta = bits & 4 ? -3 : 0,
    x.padding = bits & 8 ? 3 : 0;
    visit(x);
  }
}

Case large(const char* function, float beta = 1) {
  Case x{function, kLarge};
  x.beta = beta, x.bias = contains(function, "Lt");
  return x;
}

bool isHopper() {
  int major = 0;
  cuda(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  return major == 9;
}

}  // namespace

TEST(everyEntryPoint) {
  begin();
  Bench bench;
  int calls = 0;
  for (const char* function : kFunctions) {
    for (const Shape shape : kShapes) {
      forEachVariant({function, shape}, [&](Case x) {
        if (isBatched(function)) x.batch = 3, x.shareA = calls % 3 == 1, x.shareB = calls % 3 == 2;
        bench.compare(x), ++calls;
      });
    }
  }
  expectTaken(calls);
}

TEST(matmulWithBias) {
  begin();
  Bench bench;
  int calls = 0;
  for (const Shape shape : {kShapes[0], kShapes[1], kShapes[2], kShapes[3], kLarge}) {
    forEachVariant({"cublasLtMatmul", shape}, [&](Case x) {
      x.bias = true;
      bench.compare(x), ++calls;
      if (shape.m == kLarge.m) return;
      x.batch = 3, x.shareA = calls % 3 == 1, x.shareB = calls % 3 == 2, x.outOfPlace = x.turnA;
      bench.compare(x), ++calls;
    });
  }
  expectTaken(calls);
}

TEST(matmulOutOfPlaceAndRowMajor) {
  begin();
  Bench bench;
  int calls = 0;
  for (const Shape shape : {kShapes[0], kShapes[3], Shape{1100, 1300, 64}}) {
    forEachVariant({"cublasLtMatmul", shape}, [&](Case x) {
      for (const int bits : {1, 2, 3}) {
        x.outOfPlace = bits & 1, x.byRows = bits & 2, x.batch = 1 + calls % 2;
        bench.compare(x), ++calls;
      }
    });
  }
  expectTaken(calls);
}

TEST(whatIsPassedOnBehavesAsCublas) {
  begin();
  Bench bench;
  Case x = large("cublasSgemm_v2");
  for (const cublasMath_t mode : {CUBLAS_TF32_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH}) {
    EXPECT(!cublasSetMathMode(bench.handle, mode));
    bench.compare(x);
  }
  EXPECT(!cublasSetMathMode(bench.handle, CUBLAS_DEFAULT_MATH));

  const DeviceArray scalars(std::vector<float>{5, 7});
  bench.scalars = scalars.data;
  EXPECT(!cublasSetPointerMode(bench.handle, CUBLAS_POINTER_MODE_DEVICE));
  bench.compare(x);
  EXPECT(!cublasSetPointerMode(bench.handle, CUBLAS_POINTER_MODE_HOST));
  bench.scalars = nullptr;

  bench.shortenLda = 1;
  EXPECT(bench.run(x, true) == CUBLAS_STATUS_INVALID_VALUE);
  EXPECT(bench.run(x, false) == CUBLAS_STATUS_INVALID_VALUE);
  bench.expectSame(x);
  bench.shortenLda = 0;

  for (const char* function : {"cublasSgemm_v2", "cublasLtMatmul"}) {
    x = large(function, 2), x.alpha = 0;
    bench.compare(x);
  }
  expectTaken(0);
  EXPECT(counted("passed") == 6);
}

TEST(onlyGainsAreTaken) {
  begin(false);
  if (!isHopper()) skip("the models are measured on compute capability 9.0");
  Bench bench(17 << 20);
  bench.compare({"cublasSgemm_v2", {64, 64, 64}});
  bench.compare({"cublasSgemm_v2", {4096, 1, 4096}, true});
  expectTaken(0);
  EXPECT(counted("passed", "too small") == 1 && counted("passed", "no gain") == 1);
  bench.compare(large("cublasGemmEx"));
  bench.compare(large("cublasLtMatmul", 0));
  expectTaken(2);
}

TEST(callsWaitTheirTurnOnTheStream) {
  begin();
  Bench bench;
  for (const char* function : {"cublasSgemm_v2", "cublasLtMatmul"}) {
    const Case x = large(function);
    bench.compare(x);
    // On any other stream the product would come before the reset, which would then undo it.
    cuda(cudaLaunchHostFunc(bench.stream, [](void*) { usleep(100'000); }, nullptr));
    EXPECT(!bench.run(x, false));
    bench.expectSame(x);
  }
  expectTaken(4);
}

TEST(capturedGraphsHaveOnlyKernels) {
  begin();
  Bench bench;
  Case deep{"cublasSgemmStridedBatched", kShapes[2]}, apart = large("cublasLtMatmul");
  deep.batch = 2, apart.outOfPlace = true;
  for (const Case& x : {large("cublasSgemm_v2"), large("cublasLtMatmul", 0), deep, apart}) {
    // The first of these is the drop-in's first call, and loads the library.
    EXPECT(!bench.run(x, true));
    cudaGraph_t graph = nullptr, clone = nullptr;
    cuda(cudaStreamBeginCapture(bench.stream, cudaStreamCaptureModeGlobal));
    EXPECT(!bench.call(x, false));
    cuda(cudaStreamEndCapture(bench.stream, &graph), "capturing " + x.text());
    cuda(cudaGraphClone(&clone, graph),
         "cloning " + x.text());  // Allocation nodes would forbid it.
    for (const cudaGraph_t one : {graph, graph, clone}) {
      cudaGraphExec_t executable = nullptr;
      cuda(cudaGraphInstantiate(&executable, one, 0));
      bench.reset(x, bench.ours);
      cuda(cudaGraphLaunch(executable, bench.stream));
      bench.expectSame(x);
    }
  }
  expectTaken(4);
}

TEST(manyThreads) {
  begin();
  constexpr int kThreads = 6, kCalls = 24;
  std::vector<std::thread> threads;
  for (int t = 0; t < kThreads; ++t) {
    threads.emplace_back([t] {
      Bench bench(1 << 20);
      for (int i = 0; i < kCalls; ++i) {
        bench.compare({kFunctions[(t + i) % std::size(kFunctions)], kShapes[i % 4], t % 2 == 1});
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  expectTaken(kThreads * kCalls);
}

TEST(afterForkAndAfterAReset) {
  begin();
  const Case x = large("cublasSgemm_v2");
  {
    Bench bench;
    bench.compare(x);
    if (fork() == 0)
      bench.call({"cublasSgemm_v2", {0, 1, 1}, false, false, 1, 0, 1}, false), _exit(0);
    wait(nullptr);
    EXPECT(counted("passed", "forked") == 1);
    bench.compare(x);
  }
  cuda(cudaDeviceReset());
  Bench().compare(x);
  expectTaken(3);
}

TEST(withTheMemoryFull) {
  begin();
  Bench bench(17 << 20);
  Case x{"cublasSgemm_v2", {4096, 4096, 4096}};
  x.beta = 1;
  bench.compare({"cublasSgemm_v2", kShapes[0]});
  EXPECT(!bench.run(x, true));
  fillDeviceMemory(48 << 20);  // less than one operand
  for (int i = 0; i < 2; ++i) {
    EXPECT(!bench.run(x, false));
    bench.expectSame(x);
  }
  expectTaken(3);
}

TEST(checkingChangesNoResult) {
  begin();
  setenv("SGEMM_DROPIN_CHECK", "1", 1);
  Bench bench;
  Case batched{"cublasGemmStridedBatchedEx", kShapes[3], true, true, 2, -3, 3, 3},
      apart = large("cublasLtMatmul");
  apart.outOfPlace = apart.turnA = true;
  for (const Case& x : {large("cublasSgemm_v2"), large("cublasLtMatmul"), batched, apart})
    bench.compare(x);
  forEachSlot("checked", [](const auto& slot) {
    expect(slot.ourError == 0 && slot.cublasError == 0, slot.text);
  });

  // Sums are under 2^11 here, so this is a few units in their last place.
  bench.compare({"cublasGemmEx", kLarge, false, false, 0.3f}, 1e-3f);
  forEachSlot("checked\tcublasGemmEx", [](const auto& slot) {
    EXPECT(slot.ourError > 0 && slot.ourError < 1e-6);
    EXPECT(slot.cublasError > 0 && slot.cublasError < 1e-6);
  });
  EXPECT(counted("checked") == 5);
  expectTaken(5);
}

int main(int argc, char** argv) {
  if (!std::getenv("SGEMM_TEST_PRELOADED")) {
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self)) return 1;
    // LD_PRELOAD cannot hold a path with spaces.
    if (chdir(std::string(self, std::strrchr(self, '/')).c_str()) != 0) return 1;
    setenv("LD_PRELOAD", "./libsgemm_dropin.so", 1);
    setenv("SGEMM_TEST_PRELOADED", "1", 1);
    execv(self, argv);
    return 1;
  }
  return testing::main(argc, argv);
}
