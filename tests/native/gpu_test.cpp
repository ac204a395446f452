// The promises of sgemm.h, on a GPU.
#include <algorithm>
#include <chrono>
#include <deque>
#include <functional>
#include <thread>

#include "common/driver.cuh"
#include "gpu_support.h"

using namespace testing;

namespace {

// Large enough that auto wants a rung with a workspace, where the GPU has one.
constexpr Shape kLarge = {2048, 1792, 1536};

std::string autoChoice(Shape s) {
  const char* name = "";
  succeeded(sgemm_auto_choice(s.m, s.n, s.k, nullptr, s.k, nullptr, s.n, nullptr, s.n, &name),
            "sgemm_auto_choice");
  return name;
}

// Captures in the strictest mode, then replays on new inputs.
void captureAndReplay(Product& product, const std::string& what,
                      const std::function<int(cudaStream_t)>& enqueue) {
  const Stream stream;
  cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  const bool enqueued = succeeded(enqueue(stream), what + " during capture");
  cudaGraph_t graph = nullptr;
  const cudaError_t ended = cudaStreamEndCapture(stream, &graph);
  cudaGetLastError();
  if (!expect(ended == cudaSuccess, what + " spoiled the capture") || !enqueued) return;
  cudaGraphExec_t executable = nullptr;
  cuda(cudaGraphInstantiate(&executable, graph, 0), what);
  for (unsigned replay = 1; replay <= 2; ++replay) {
    product.refill(100 + replay);
    cuda(cudaMemsetAsync(product.c.data, 0xff, product.c.bytes(), stream));
    cuda(cudaGraphLaunch(executable, stream), what);
    product.expectRight(what + " replayed", stream);
  }
  cuda(cudaGraphExecDestroy(executable));
  cuda(cudaGraphDestroy(graph));
}

}  // namespace

// For compute-sanitizer. The harness's guard zones would hide a stray read from it; these do not.
TEST(tightAllocations) {
  requireGpu();
  for (const Shape shape :
       {Shape{1, 1, 1}, {1, 4, 4}, {67, 131, 37}, {130, 260, 132}, {8, 12, 2052}}) {
    Product product(shape, 1);
    for (const std::string& kernel : availableKernels()) {
      if (!contains(kernel, "cublas")) product.runAndCheck(kernel, nullptr);
    }
  }
}

TEST(blasRules) {
  requireGpu();
  const std::vector<float> initial = {1, 2, 9, 3, 4, 9};
  for (const std::string& kernel : availableKernels()) {
    const auto result = [&](const std::vector<float>& before, int m, int k, float alpha,
                            float beta) {
      const DeviceArray c(before);
      succeeded(sgemm_run(kernel.c_str(), m, 2, k, alpha, nullptr, k, nullptr, 2, beta, c.data, 3,
                          nullptr),
                kernel);
      return c.read(kernel);
    };
    using Floats = std::vector<float>;
    expect(result(initial, 2, 5, 0, 2) == Floats{2, 4, 9, 6, 8, 9}, kernel + " with alpha = 0");
    expect(result(initial, 2, 0, NAN, -1) == Floats{-1, -2, 9, -3, -4, 9}, kernel + " with k = 0");
    expect(result({NAN, NAN, 9, INFINITY, NAN, 9}, 2, 0, 1, 0) == Floats{0, 0, 9, 0, 0, 9},
           kernel + " with k = 0 and beta = 0");
    EXPECT(std::string(sgemm_last_kernel()) == "scale");
    expect(result(initial, 0, 5, 1, 0) == initial, kernel + " with m = 0");
    EXPECT(std::string(sgemm_last_kernel()).empty());
  }
}

TEST(autoFallsBackWithoutWorkspace) {
  requireGpu();
  for (const Shape shape : {kLarge, Shape{64, 64, 32768}}) {
    Product product(shape, 1);
    sgemm_set_workspace_limit(-1);
    product.runAndCheck("auto", nullptr);
    const std::string preferred = sgemm_last_kernel();
    const bool wantsWorkspace = sgemm_last_workspace() > 0;
    EXPECT(preferred == autoChoice(shape));

    sgemm_set_workspace_limit(0);
    product.runAndCheck("auto", nullptr);
    const std::string fallback = sgemm_last_kernel();
    std::printf("  %s: %s, then %s\n", shape.text().c_str(), preferred.c_str(), fallback.c_str());
    EXPECT(sgemm_last_workspace() == 0);
    if (!wantsWorkspace || fallback == preferred) continue;

    // A named rung never runs another in its place, and leaves C alone.
    EXPECT(product.enqueue(preferred, nullptr) == SGEMM_OUT_OF_MEMORY);
    expectContains(sgemm_last_error(), "workspace");
    const std::vector<float> c = product.c.read();
    EXPECT(std::all_of(c.begin(), c.end(), [](float x) { return std::isnan(x); }));
  }
}

TEST(workspaceCaps) {
  requireGpu();
  constexpr int64_t kSlack = 64 << 20;
  for (const Shape s : {Shape{4096, 4096, 4096},
                        {4095, 4097, 1023},
                        {16, 8192, 8192},
                        {128, 128, 1 << 18},
                        {8192, 8192, 64},
                        {1 << 22, 4, 4},
                        {4, 1 << 22, 4},
                        {4, 4, 1 << 22},
                        {1, 1 << 22, 1}}) {
    const DeviceArray a(s.m * s.k), b(s.k * s.n), c(s.m * s.n);
    cuda(cudaMemset(a.data, 0, a.bytes()));
    cuda(cudaMemset(b.data, 0, b.bytes()));
    const auto expectWithin = [&](const std::string& what, int64_t copies) {
      expect(
          sgemm_last_workspace() <= copies * int64_t(a.bytes() + b.bytes()) + kSlack,
          what + " holds " + std::to_string(sgemm_last_workspace() >> 20) + " MiB at " + s.text());
      cuda(cudaDeviceSynchronize(), what + " at " + s.text());
    };
    for (const std::string& kernel : availableKernels()) {
      if (kernel[0] == 'v' && kernel < "v6c") continue;  // slow, and they take no workspace
      const int status = sgemm_run(kernel.c_str(), s.m, s.n, s.k, 1, a.data, s.k, b.data, s.n, 0,
                                   c.data, s.n, nullptr);
      if (status == SGEMM_UNSUPPORTED && mayRefuse(kernel)) continue;
      succeeded(status, kernel + " at " + s.text());
      expectWithin(kernel, kernel > "v7" && kernel < "v9" ? 1 : 2);
    }
    succeeded(sgemm_blas(SGEMM_ROW_MAJOR, SGEMM_TRANS, SGEMM_TRANS, s.m, s.n, s.k, 1, a.data, s.m,
                         b.data, s.k, 0, c.data, s.n, nullptr),
              "sgemm_blas at " + s.text());
    // Nothing is copied to be transposed, and the larger operand is never rewritten.
    EXPECT(sgemm_last_workspace() <= int64_t(std::min(a.bytes(), b.bytes())) + kSlack);
    expectWithin("sgemm_blas", 2);
  }
}

// Nothing waits between the calls, so a workspace shared by the two streams would be overwritten.
TEST(twoStreams) {
  requireGpu();
  const Stream streams[2];
  for (const Shape shape : {Shape{512, 384, 1024}, {64, 64, 16384}}) {
    Product products[2] = {{shape, 1}, {shape, 2}};
    for (const std::string& kernel : availableKernels()) {
      for (int call = 0; call < 16; ++call) {
        succeeded(products[call % 2].enqueue(kernel, streams[call % 2]), kernel);
      }
      for (int i = 0; i < 2; ++i) products[i].expectRight(kernel + " on two streams", streams[i]);
    }
  }
}

// The threads race to make the library's first calls, and each has its own error text.
TEST(threads) {
  requireGpu();
  std::deque<Product> products;
  for (int i = 0; i < 4; ++i) products.emplace_back(Shape{256 + 4 * i, 384, 512}, i);
  std::vector<std::thread> workers;
  for (Product& product : products) {
    workers.emplace_back([&product] {
      const Stream stream;
      for (const std::string& kernel : availableKernels())
        EXPECT(product.runAndCheck(kernel, stream));
      const std::string mine = "missing" + product.shape.text();
      EXPECT(product.enqueue(mine, stream) == SGEMM_INVALID_ARGUMENT);
      product.runAndCheck("auto", stream);
      expectContains(sgemm_last_error(), mine);
    });
  }
  for (std::thread& worker : workers) worker.join();

  // A thread whose first use of CUDA is the call itself has no context yet.
  Product& p = products[0];
  for (const std::string& kernel : availableKernels()) {
    cuda(cudaMemset(p.c.data, 0xff, p.c.bytes()));
    std::thread([&] {
      const auto [m, n, k] = p.shape;
      succeeded(
          sgemm_run(kernel.c_str(), m, n, k, 1, p.a.data, k, p.b.data, n, 0, p.c.data, n, nullptr),
          kernel + " on a new thread");
    }).join();
    p.expectRight(kernel + " on a new thread", nullptr);
  }
}

// Auto's is the first call that this process makes to the library; each other is that kernel's.
TEST(graphCapture) {
  requireGpu();
  Product large(kLarge, 1);
  captureAndReplay(large, "auto",
                   [&](cudaStream_t stream) { return large.enqueue("auto", stream); });

  Product product({256, 384, 2048}, 1);
  for (const std::string& kernel : availableKernels()) {
    captureAndReplay(product, kernel,
                     [&](cudaStream_t stream) { return product.enqueue(kernel, stream); });
  }

  // One column of B is its own transpose, so it can be passed as one.
  Product column({512, 1, 640}, 1);
  captureAndReplay(column, "sgemm_blas", [&](cudaStream_t stream) {
    return sgemm_blas(SGEMM_ROW_MAJOR, SGEMM_NO_TRANS, SGEMM_TRANS, 512, 1, 640, 1, column.a.data,
                      640, column.b.data, 640, 0, column.c.data, 1, stream);
  });

  sgemm_set_workspace_limit(0);
  captureAndReplay(large, "auto without workspace",
                   [&](cudaStream_t stream) { return large.enqueue("auto", stream); });
}

TEST(graphMemoryIsTrimmedOnlyOnRequest) {
  requireGpu();
  const auto getGraphBytes = [] {
    uint64_t bytes = 0;
    cuda(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &bytes));
    return bytes;
  };
  constexpr uint64_t kOtherGraphBytes = 256 << 20;
  const Stream stream;
  void* memory = nullptr;
  cudaGraph_t otherGraph = nullptr;
  cudaGraphExec_t otherExecutable = nullptr;
  cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  cuda(cudaMallocAsync(&memory, kOtherGraphBytes, stream));
  cuda(cudaFreeAsync(memory, stream));
  cuda(cudaStreamEndCapture(stream, &otherGraph));
  cuda(cudaGraphInstantiate(&otherExecutable, otherGraph, 0));
  cuda(cudaGraphLaunch(otherExecutable, stream));
  cuda(cudaDeviceSynchronize());

  Product product({64, 64, 32768}, 1);
  captureAndReplay(product, "auto",
                   [&](cudaStream_t captured) { return product.enqueue("auto", captured); });
  EXPECT(sgemm_last_workspace() > 0);
  std::this_thread::sleep_for(std::chrono::milliseconds(500));  // for any user object's destructor
  EXPECT(getGraphBytes() >= kOtherGraphBytes);
  succeeded(sgemm_release_workspace(), "sgemm_release_workspace");
  EXPECT(getGraphBytes() == 0);
}

// The test's own cuBLAS handle would not survive, so the inputs are ones and the result is k.
TEST(callsAfterADeviceReset) {
  requireGpu();
  const auto [m, n, k] = kLarge;
  for (int round = 0; round < 3; ++round) {
    {
      const DeviceArray ones(std::vector<float>(m * k, 1)), c(m * n);
      for (const std::string& kernel : availableKernels()) {
        cuda(cudaMemset(c.data, 0xff, c.bytes()));
        succeeded(sgemm_run(kernel.c_str(), m, n, k, 1, ones.data, k, ones.data, n, 0, c.data, n,
                            nullptr),
                  kernel);
        expect(c.read(kernel) == std::vector<float>(m * n, k), kernel + " after a reset");
      }
    }
    cuda(cudaDeviceReset());
    if (round == 1) succeeded(sgemm_release_workspace(), "the first CUDA call after a reset");
  }
}

#if CUDA_VERSION >= 12050
// Whether the stream or the current context is green, and whether or not its SMs are neighbours.
TEST(greenContexts) {
  requireGpu();
#define DRIVER(name, ...) \
  EXPECT(sgemm::driverFunction<decltype(name)>(#name, CUDA_VERSION)(__VA_ARGS__) == CUDA_SUCCESS)
  Product deep({384, 512, 4096}, 1), large(kLarge, 2);
  CUcontext primary = nullptr;
  DRIVER(cuCtxGetCurrent, &primary);
  for (const unsigned flags : {0u, unsigned{CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING}}) {
    CUdevResource all, part;
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUcontext context;
    CUstream stream;
    unsigned groups = 1;
    DRIVER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER(cuDevSmResourceSplitByCount, &part, &groups, &all, nullptr, flags, 10);
    DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
    DRIVER(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    DRIVER(cuCtxFromGreenCtx, &context, green);
    DRIVER(cuGreenCtxStreamCreate, &stream, green, CU_STREAM_NON_BLOCKING, 0);
    for (const bool current : {false, true}) {
      DRIVER(cuCtxSetCurrent, current ? context : primary);
      for (const std::string& kernel : availableKernels()) {
        if (!contains(kernel, "cublas"))
          EXPECT(deep.runAndCheck(kernel, current ? nullptr : stream));
      }
      EXPECT(large.runAndCheck("auto", current ? nullptr : stream));
    }
    DRIVER(cuCtxSetCurrent, primary);
  }
#undef DRIVER
}
#endif

TEST(callWhileAnotherThreadCaptures) {
  requireGpu();
  Product captured(kLarge, 1), direct(kLarge, 2);
  const Stream other;
  captureAndReplay(captured, "auto beside another thread", [&](cudaStream_t stream) {
    std::thread([&] { succeeded(direct.enqueue("auto", other), "the other thread"); }).join();
    return captured.enqueue("auto", stream);
  });
  direct.expectRight("the other thread", other);
}

TEST(outOfMemoryThenRecovery) {
  requireGpu();
  Product product({2048, 2048, 4096}, 1);
  sgemm_set_workspace_limit(0);  // Loads the fallback's code while there is room for it.
  product.runAndCheck("auto", nullptr);
  sgemm_set_workspace_limit(-1);
  product.runAndCheck("auto", nullptr);
  const std::string preferred = sgemm_last_kernel();
  const int64_t wanted = sgemm_last_workspace();
  succeeded(sgemm_release_workspace(), "sgemm_release_workspace");

  constexpr std::size_t kSmallestHog = 16 << 20;
  std::vector<void*> hogs;
  for (std::size_t bytes = std::size_t{1} << 40; bytes >= kSmallestHog;) {
    void* memory = nullptr;
    if (cudaMalloc(&memory, bytes) == cudaSuccess) {
      hogs.push_back(memory);
    } else {
      bytes /= 2;
    }
  }
  cudaGetLastError();

  uint64_t address = 0;
  EXPECT(sgemm_malloc(int64_t{1} << 30, &address) == SGEMM_OUT_OF_MEMORY);
  if (wanted > int64_t{2 * kSmallestHog}) {
    EXPECT(product.enqueue(preferred, nullptr) == SGEMM_OUT_OF_MEMORY);
  }
  EXPECT(product.runAndCheck("auto", nullptr));
  EXPECT(cudaGetLastError() == cudaSuccess);

  for (void* memory : hogs) cuda(cudaFree(memory));
  EXPECT(product.runAndCheck("auto", nullptr));
  EXPECT(sgemm_last_kernel() == preferred);
}

TEST(callersErrorIsLeftAlone) {
  requireGpu();
  Product product({64, 64, 64}, 1);
  void* memory = nullptr;
  EXPECT(cudaMalloc(&memory, std::size_t{1} << 50) == cudaErrorMemoryAllocation);
  EXPECT(product.runAndCheck("auto", nullptr));
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation);
}

int main(int argc, char** argv) { return testing::main(argc, argv); }
