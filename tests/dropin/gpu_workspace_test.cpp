// The drop-in's workspace: bounded for the process, no cause of waits, and no part in the bits.
#include <atomic>
#include <chrono>
#include <thread>

#include "bench.h"

using namespace testing;

namespace {

constexpr int kMaxSize = 8192;

// Holds a stream, as a collective does, until it is released or a timeout passes.
class StreamBlocker {
 public:
  explicit StreamBlocker(cudaStream_t stream) : stream_(stream) {
    cuda(cudaLaunchHostFunc(stream, waitForRelease, this));
  }
  ~StreamBlocker() {
    isReleased_ = true;
    cuda(cudaStreamSynchronize(stream_));
    expect(!hasTimedOut_, "something waited for the blocked stream");
  }

 private:
  static void waitForRelease(void* data) {
    auto& blocker = *static_cast<StreamBlocker*>(data);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    while (!blocker.isReleased_ && !blocker.hasTimedOut_) {
      blocker.hasTimedOut_ = std::chrono::steady_clock::now() > deadline;
      std::this_thread::yield();
    }
  }

  cudaStream_t stream_;
  std::atomic<bool> isReleased_{false}, hasTimedOut_{false};
};

struct Operands {
  Operands() : values(makeNormalValues(kMaxSize * kMaxSize + 64, 1)), c(kMaxSize * kMaxSize) {}

  // `offset` is in floats, from the start of C's allocation.
  void multiply(Shape s, cudaStream_t stream, int offset = 0) const {
    const float one = 1, zero = 0;
    EXPECT(!cublasSetStream(cublas(), stream));
    EXPECT(!cublasSgemm(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, s.m, s.n, s.k, &one, values.data, s.m,
                        values.data + 64, s.k, &zero, c.data + offset, s.m));
  }

  std::vector<float> computeResult(Shape s, int offset = 0) const {
    multiply(s, nullptr, offset);
    std::vector<float> result(s.m * s.n);
    cuda(cudaMemcpy(result.data(), c.data + offset, sizeof(float) * result.size(),
                    cudaMemcpyDeviceToHost));
    return result;
  }

  const DeviceArray values, c;
};

}  // namespace

TEST(aFullGpuMakesNoStreamWaitForAnother) {
  begin();
  const Operands operands;
  const Stream blocked, running;
  constexpr Shape kShape = {4096, 4096, 4096};
  for (const cudaStream_t stream : {cudaStream_t(blocked), cudaStream_t(running)}) {
    operands.multiply(kShape, stream);
    cuda(cudaDeviceSynchronize());
  }
  // One large allocation leaves the pool's memory alone, which a failed one would trim.
  std::size_t freeBytes = 0, totalBytes = 0;
  void* filler = nullptr;
  cuda(cudaMemGetInfo(&freeBytes, &totalBytes));
  cuda(cudaMalloc(&filler, freeBytes - (48 << 20)));

  const StreamBlocker blocker(blocked);
  operands.multiply(kShape, blocked);
  operands.multiply(kShape, running);
  cuda(cudaStreamSynchronize(running));
  expectTaken(4);
}

TEST(manyStreamsHoldOneSixtyFourthOfTheMemory) {
  begin();
  const Operands operands;
  const Stream streams[12];
  cublas();
  std::size_t freeBefore = 0, freeAfter = 0, totalBytes = 0;
  cuda(cudaMemGetInfo(&freeBefore, &totalBytes));
  for (const int size : {kMaxSize, 4096, 2048}) {
    operands.multiply({size, size, size}, streams[0]);
    cudaEvent_t released = nullptr;
    cuda(cudaEventCreate(&released));
    const StreamBlocker blocker(streams[0]);
    cuda(cudaEventRecord(released, streams[0]));
    for (const Stream& stream : streams) {
      cuda(cudaStreamWaitEvent(stream, released));
      operands.multiply({size, size, size}, stream);
    }
  }
  cuda(cudaDeviceSynchronize());
  cuda(cudaMemGetInfo(&freeAfter, &totalBytes));
  expect(freeBefore - freeAfter <= totalBytes / 64,
         std::to_string((freeBefore - freeAfter) >> 20) + " MiB are held");
  expectTaken(3 * (1 + std::size(streams)));
}

TEST(aRefusedAllocationChangesNoLaterResult) {
  begin();
  const Operands operands;
  constexpr Shape kShape = {4096, 4096, 4096};
  const std::vector<float> expected = operands.computeResult(kShape);
  const std::vector<void*> allocations = fillDeviceMemory(16 << 20);
  operands.computeResult(kShape);
  for (void* memory : allocations) cuda(cudaFree(memory));
  EXPECT(operands.computeResult(kShape) == expected);
  expectTaken(3);
}

// A new thread has an empty plan cache.
TEST(earlierAlignmentsChangeNoResult) {
  begin();
  const Operands operands;
  std::minstd_rand random(1);
  for (int round = 0; round < 24; ++round) {
    const auto drawSize = [&](int max) { return 32 * int(1 + random() % (max / 32)); };
    const Shape shape = {drawSize(4096), drawSize(4096), drawSize(512)};
    for (const int offset : {0, 8}) {
      std::vector<float> expected;
      std::thread([&] { expected = operands.computeResult(shape, offset); }).join();
      expect(operands.computeResult(shape, offset) == expected, shape.text());
    }
  }
}

// The ledger counts calls by shape and kernel, so a call that was refused its workspace and took
// another kernel would start a second entry.
TEST(queuedCallsOfOneStreamChangeNoChoice) {
  begin();
  const Operands operands;
  const Stream stream;
  std::vector<Shape> shapes;
  std::minstd_rand random(1);
  const auto drawSize = [&] { return 64 * int(16 + random() % (kMaxSize / 64 - 15)); };
  for (int size = 1024; size <= kMaxSize; size += 1024) shapes.push_back({size, size, size});
  while (shapes.size() < 100) shapes.push_back({drawSize(), drawSize(), drawSize()});
  operands.computeResult({64, 64, 64});
  {
    const StreamBlocker blocker(stream);
    for (const Shape shape : shapes) operands.multiply(shape, stream);
  }
  for (const Shape shape : shapes) {
    operands.multiply(shape, stream);
    cuda(cudaStreamSynchronize(stream));
  }
  int unpairedCount = 0;
  forEachSlot("taken", [&](const auto& slot) { unpairedCount += slot.calls % 2; });
  EXPECT(unpairedCount == 1);  // the first, small call
  expectTaken(1 + 2 * shapes.size());
}
