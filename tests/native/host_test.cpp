// The library's logic that needs no GPU, on made-up rungs.
#include <cmath>

#include "core/auto.h"
#include "core/cost/dealt.h"
#include "core/dispatch.h"
#include "core/recent_choices.h"
#include "core/status.h"
#include "core/symmetric.h"
#include "engine/schedule/divisor.cuh"
#include "harness/json.h"
#include "harness/names.h"
#include "harness/nvml.h"
#include "harness/sgemm_harness.h"
#include "testing.h"

using namespace sgemm;
using namespace testing;

namespace {

cudaError_t neverRun(const Gemm&, const Call&) { std::abort(); }

template <int kSeconds>
double costs(const Gemm&, const Device&) {
  return kSeconds;
}

const char* refuseOddK(const Gemm& g, const Device&) { return g.k % 2 ? "k is odd" : nullptr; }

void registerLadder() {
  registerRung(Rung("v10_hopper", neverRun).on(Needs::Sm90a).costs(costs<2>).takes("", refuseOddK));
  registerRung(Rung("v2b_ampere", neverRun).on(Needs::Sm80).costs(costs<3>));
  registerRung(Rung("v2_plain", neverRun).costs(costs<4>));
  registerRung(Rung("v7_half", neverRun).computes(Arithmetic::Fp16, "").costs(costs<1>));
}

std::string why(const char* name, int computeCapability, const std::vector<int>& built) {
  return whyUnavailable(findKernel(name), computeCapability, built).value_or("runs");
}

void expectInvalid(int status, const char* message) {
  EXPECT(status == SGEMM_INVALID_ARGUMENT);
  expectContains(sgemm_last_error(), message);
}

float matrix[1];  // Never followed: every call here fails its checks or has nothing to do.

}  // namespace

TEST(ladderOrder) {
  registerLadder();
  registerRung(Rung(std::string("v2_plain").c_str(), neverRun).about("replaced"));
  std::string names;
  for (int i = 0; i < sgemm_kernel_count(); ++i) names += std::string(sgemm_kernel_name(i)) + " ";
  EXPECT(names == "v2_plain v2b_ampere strided v7_half v10_hopper auto cublas cublas_tf32 ");
  EXPECT(std::string(findKernel("v2_plain").idea) == "replaced");
  EXPECT(!sgemm_kernel_name(-1) && !sgemm_kernel_name(sgemm_kernel_count()));
}

TEST(reasonsForNotRunning) {
  registerLadder();
  expectContains(why("v2b_ampere", 75, {75}), "8.0 or later, and this GPU has 7.5");
  expectContains(why("v10_hopper", 120, {120}), "9.0 exactly");
  expectContains(why("v2_plain", 86, {90}), "rebuild with GPU_ARCH=sm_86");
  expectContains(why("v2b_ampere", 86, {75, 90}), "no code");
  expectContains(why("v10_hopper", 90, {120}), "no code");
  EXPECT(why("v2_plain", 86, {75, 90}) == "runs");
  EXPECT(why("v2b_ampere", 86, {75}) == "runs");
  EXPECT(why("v2b_ampere", 120, {90}) == "runs");
  EXPECT(why("v10_hopper", 90, {80}) == "runs");
  EXPECT(why("cublas", 75, {90}) == "runs");
}

TEST(autoFallsBackByGpuAndShape) {
  registerLadder();
  const auto ranking = [](int computeCapability, int k) {
    EXPECT(sgemm_auto_ranking(computeCapability, 100, 65536, 8, 8, k) == SGEMM_OK);
    return std::string(sgemm_reply());
  };
  EXPECT(ranking(90, 8) == R"(["strided","v10_hopper","v2b_ampere","v2_plain"])");
  EXPECT(ranking(90, 7) == R"(["strided","v2b_ampere","v2_plain"])");
  EXPECT(ranking(100, 8) == R"(["strided","v2b_ampere","v2_plain"])");
  EXPECT(ranking(75, 8) == R"(["strided","v2_plain"])");
}

constexpr Device kDevice{90, 132, 227 * 1024, 228 * 1024};

struct Seconds {
  double plain, split, splitAtWorst;
};

// Whether auto prefers a split rung to a plain one, when they are predicted to take so long.
bool splits(const Gemm& g, Seconds predicted) {
  static Seconds seconds;
  seconds = predicted;
  const Rung plain =
      Rung("P", neverRun).costs([](const Gemm&, const Device&) { return seconds.plain; });
  const auto planner = [](const Product&, const Device&) {
    return Rung::Plan{seconds.split, seconds.splitAtWorst, nullptr, {}};
  };
  const Rung split = Rung("A", +planner).computes(Arithmetic::Fp32Split, "");
  return rankForAuto({&plain, &split}, g, kDevice)[0].rung == &split;
}

TEST(autoHoldsTheWorstInputToCublasWherePlainFp32IsFaster) {
  // cuBLAS takes about 50 microseconds.
  const Gemm g{1024, 1024, 1024, 1, nullptr, 1024, nullptr, 1024, 0, nullptr, 1024};
  EXPECT(splits(g, {20e-6, 10e-6, 80e-6}));
  EXPECT(!splits(g, {20e-6, 10e-6, 120e-6}));
}

TEST(autoAllowsForCublasWaitingOnALargeC) {
  // With beta = 1, cuBLAS takes about 190 microseconds.
  Gemm g{6000, 6000, 32, 1, nullptr, 32, nullptr, 6000, 1, nullptr, 6000};
  EXPECT(splits(g, {140e-6, 120e-6, 290e-6}));
  EXPECT(!splits(g, {140e-6, 120e-6, 400e-6}));
  g.beta = 0;
  EXPECT(!splits(g, {140e-6, 120e-6, 290e-6}));
}

TEST(autoPassesOverARungThatHardInputsMakeSlow) {
  const auto ranking = [](std::initializer_list<Rung> rungs, Index m = 1024, Index k = 1024) {
    std::vector<const Rung*> usable;
    for (const Rung& rung : rungs) usable.push_back(&rung);
    Gemm g{};
    g.m = m, g.n = 1024, g.k = k;
    std::string names;
    for (const Choice& choice : rankForAuto(usable, g, kDevice)) names += choice.rung->name;
    return names;
  };
  const auto split = [](const char* name, Rung::Estimate usual, Rung::Estimate worst) {
    return Rung(name, neverRun).computes(Arithmetic::Fp32Split, "").costs(usual, worst);
  };
  const Rung plain = Rung("P", neverRun).costs(costs<100>);
  EXPECT(ranking({plain, split("A", costs<25>, costs<180>), split("B", costs<50>, costs<110>)}) ==
         "ABP");
  EXPECT(ranking({plain, split("A", costs<25>, costs<200>), split("B", costs<50>, costs<110>)}) ==
         "BPA");
  EXPECT(ranking({plain, split("A", costs<25>, costs<200>), split("B", costs<50>, costs<200>)}) ==
         "PAB");
  // Between two that are nearly level, the worst case decides.
  EXPECT(ranking({plain, split("A", costs<49>, costs<180>), split("B", costs<50>, costs<110>)}) ==
         "BAP");
  // A close race goes to the split rung, unless it is too shallow to be accurate.
  EXPECT(ranking({plain, split("A", costs<110>, costs<120>)}) == "AP");
  EXPECT(ranking({plain, split("A", costs<110>, costs<120>)}, 1024, 16) == "PA");
  // One long sum is too coarse for a small C, and everything but "strided" for a few rows.
  Rung strided(
      "S", +[](const Product&, const Device&) { return Rung::Plan{160, 160, nullptr, {}}; });
  strided.backstop = true;
  EXPECT(ranking({plain, split("A", costs<150>, costs<150>), strided}) == "PAS");
  EXPECT(ranking({plain, split("A", costs<150>, costs<150>), strided}, 64) == "ASP");
  EXPECT(ranking({plain, split("A", costs<150>, costs<150>), strided}, 4) == "SPA");
}

TEST(autoAsksForASaferPlanBeforePassingOverARung) {
  static double leastWorst;
  const auto planner = +[](const Product&, const Device& device) {
    for (const Rung::Plan& plan : {Rung::Plan{25, 300, nullptr, {}}, {30, leastWorst, nullptr, {}}})
      if (plan.worstSeconds <= device.mostSeconds) return plan;
    return Rung::Plan{HUGE_VAL, HUGE_VAL, nullptr, {}};
  };
  const Rung plain = Rung("P", neverRun).costs(costs<100>);
  const Rung split = Rung("A", planner).computes(Arithmetic::Fp32Split, "");
  const auto predicted = [&](double worst) {
    leastWorst = worst;
    const Gemm g{1024, 1024, 1024, 1, nullptr, 1024, nullptr, 1024, 0, nullptr, 1024};
    const std::vector<Choice> ranked = rankForAuto({&plain, &split}, g, kDevice);
    return std::pair(ranked[0].plan.seconds, ranked[1].plan.seconds);
  };
  EXPECT(predicted(180) == std::pair(30.0, 100.0));
  EXPECT(predicted(200) == std::pair(100.0, 25.0));
}

TEST(autoPlansEachRungOnceAndStartsThatPlan) {
  static int planned = 0;
  const Rung rung(
      "A", +[](const Gemm&, const Device&) {
        const auto start = [](const Gemm&, const Call&, const planning::Cut& cut) {
          return cut.sharers == planned ? cudaErrorNotReady : cudaSuccess;
        };
        return Rung::Plan{1, 1, start, {0, 0, 0, ++planned, 0, 0}};
      });
  EXPECT(rankForAuto({&rung}, Gemm{}, Device{}).front().start(Gemm{}, Call{}) == cudaErrorNotReady);
  EXPECT(planned == 1);
}

TEST(aRememberedChoiceIsOnlyForTheSameCall) {
  RecentChoices recent;
  int chosen = 0;
  const auto choosesAgain = [&](const Product& p, Device device = {90, 132, 0, 0}) {
    const int before = chosen;
    recent.find(p, device, nullptr, [&](const Product&) { return ++chosen, Choice{}; });
    return chosen > before;
  };
  alignas(128) static float floats[64];
  const Product first(Gemm{8, 8, 8, 1, floats, 8, floats, 8, 0, floats, 8});
  const auto changed = [&](auto change) {
    Product p = first;
    change(p);
    return choosesAgain(first), choosesAgain(p);
  };
  EXPECT(!changed([](Product& p) { p.alpha = 3, p.a += 4; }));
  EXPECT(changed([](Product& p) { p.a += 1; }));
  EXPECT(changed([](Product& p) { p.c += 2; }));
  EXPECT(changed([](Product& p) { p.c += 8; }));
  EXPECT(changed([](Product& p) { p.c += 16; }));
  EXPECT(!changed([](Product& p) { p.c += 32; }));
  EXPECT(changed([](Product& p) { p.beta = 1; }));
  EXPECT(changed([](Product& p) { p.transB = true; }));
  EXPECT(changed([](Product& p) { p.ldb = 9; }));
  EXPECT(changed([](Product& p) { p.batch = 2; }));
  EXPECT(changed([](Product& p) { p.strideB = 64; }));
  Product adding = first, scaling = first;
  adding.beta = 1, scaling.beta = 2;
  EXPECT((choosesAgain(adding), choosesAgain(scaling)));
  EXPECT(changed([](Product& p) { p.bias = floats; }));
  for (const Device& other : {Device{90, 16, 0, 0}, Device{90, 132, 0, 0, 8, true},
                              Device{90, 132, 0, 0, 8, false, false}}) {
    EXPECT((choosesAgain(first), choosesAgain(first, other)));
  }
}

// The planner stands for a cost model that tests a larger alignment than the cache key holds.
TEST(aCachedChoiceDoesNotDependOnEarlierCalls) {
  alignas(1024) static float floats[256];
  const auto findSeconds = [](RecentChoices& recent, int offset) {
    const Product p(Gemm{8, 8, 8, 1, floats + offset, 8, floats, 8, 0, floats + offset, 8});
    const auto plan = [](const Product& x) {
      const auto addresses = reinterpret_cast<std::uintptr_t>(x.a) % 1024 * 1024 +
                             reinterpret_cast<std::uintptr_t>(x.c) % 1024;
      return Choice{nullptr, {double(addresses), 0, nullptr, {}}};
    };
    return recent.find(p, {90, 132, 0, 0}, nullptr, plan).plan.seconds;
  };
  RecentChoices used;
  for (int offset = 0; offset < 256; ++offset) {
    RecentChoices empty;
    EXPECT(findSeconds(used, offset) == findSeconds(empty, offset));
  }
}

TEST(gramProductsAreRecognisedByTheirMemory) {
  const auto isGram = [](Index k, bool transA, Index lda, bool transB, Index ldb, auto change) {
    Product p(Gemm{8, 8, k, 1, matrix, lda, matrix, ldb, 0, nullptr, 8});
    p.transA = transA, p.transB = transB;
    return change(p), isGramProduct(p);
  };
  const auto unchanged = [](Product&) {};
  EXPECT(isGram(4, false, 9, true, 9, unchanged) && isGram(4, true, 9, false, 9, unchanged));
  EXPECT(isGram(1, false, 1, false, 8, unchanged));  // an outer product of one vector
  EXPECT(!isGram(8, false, 8, false, 8, unchanged) && !isGram(4, false, 9, true, 10, unchanged));
  EXPECT(!isGram(4, false, 9, true, 9, [](Product& p) { p.b += 1; }));
  EXPECT(!isGram(4, false, 9, true, 9, [](Product& p) { p.n = 7; }));
  EXPECT(!isGram(4, false, 9, true, 9, [](Product& p) { p.batch = 2, p.strideA = 72; }));
  EXPECT(isGram(4, false, 9, true, 9, [](Product& p) { p.batch = 2, p.strideA = p.strideB = 72; }));
}

TEST(aBiasKeepsABatchFromFoldingAlongN) {
  Product p(Gemm{8, 4, 8, 1, matrix, 8, matrix, 12, 0, matrix, 12});
  p.batch = 3, p.strideB = p.strideC = 4;
  EXPECT(folded(p).n == 12 && folded(p).batch == 1);
  p.bias = matrix;
  EXPECT(folded(p).n == 4 && folded(p).batch == 3);
  p.strideA = 64, p.strideB = 0, p.strideC = 96;
  EXPECT(folded(p).m == 24 && folded(p).batch == 1);
}

TEST(sumsAreGatheredAndPostedOnlyWhereThatIsRight) {
  planning::Tiling tile{planning::Model::BlockscaleFused, 128, 128};
  tile.bk = 32, tile.blocksPerSm = 1, tile.canGather = tile.canPost = true;
  const auto survey = [&](Index side, Index k, float beta, const Device& device) {
    int mostGatherers = 1, posted = 0;
    const Gemm g{side, side, k, 1, nullptr, k, nullptr, side, beta, nullptr, side};
    cost::forEachCut(g, device, tile, [&](const Oriented&, const planning::Cut& cut) {
      posted += cut.posted, mostGatherers = std::max(mostGatherers, cut.gatherers());
      EXPECT(!cut.posted || (!cut.swapped && !cut.gathered));
      if (!cut.gathered) return;
      // One block for each share, all running at once, and none of the shares empty.
      EXPECT(cut.wholeTiles == 0 && cut.sharers == cut.sharedTiles * cut.gatherers());
      EXPECT(cut.sharers <= device.smCount);
      EXPECT((cut.gatherers() - 1) * cut.stepsPerSharer * tile.bk < k);
    });
    return std::pair(mostGatherers, posted > 0);
  };
  Device device{90, 132, 1 << 17, 1 << 17};
  EXPECT(survey(128, 4096, 0, device) == std::pair(8, true));
  EXPECT(survey(128, 100, 1, device) == std::pair(4, true));
  EXPECT(survey(640, 4096, 0.5, device) == std::pair(4, false));
  EXPECT(survey(1024, 4096, 0, device).first == 2 && survey(1025, 4096, 0, device).first == 1);
  device.mostClusterBlocks = 2;
  EXPECT(survey(128, 4096, 0, device).first == 2);
  device.spareMemory = false;
  EXPECT(survey(128, 4096, 0, device).first == 1);
}

TEST(shallowTilesCoverTheProductAndFitTheirKernel) {
  planning::Tiling tile{planning::Model::BlockscaleShallow, shallow::kTallest, shallow::kWidest};
  tile.bk = 32, tile.blocksPerSm = 1;
  for (const int sms : {1, 8, 132}) {
    for (const Index m : {1, 64, 65, 6145, 3000000}) {
      for (const Index n : {1, 257, 40000}) {
        Product p(Gemm{m, n, 100, 1, nullptr, 100, nullptr, n, 1, nullptr, n});
        p.batch = m < 100 ? 500 : 1;
        int cuts[2] = {};
        const Device device{90, sms, 1 << 17, 1 << 17};
        cost::forEachCut(p, device, tile, [&](const Oriented& o, const planning::Cut& cut) {
          ++cuts[cut.swapped];
          EXPECT(cut.height % shallow::kPart == 0 && cut.height <= shallow::kTallest);
          EXPECT(cut.width % shallow::kPart == 0 && cut.width <= shallow::kWidest);
          EXPECT(cut.tileCols == ceilDiv(o.y.count, cut.width));
          EXPECT(cut.wholeTiles == p.batch * cut.tileCols * ceilDiv(o.x.count, cut.height));
          EXPECT(cut.sharers == 0 && !(cut.posted && cut.swapped));
        });
        EXPECT(cuts[false] > 0 && cuts[true] > 0);
      }
    }
  }
}

TEST(divisionByMultiplication) {
  for (const unsigned divisor : {1u, 2u, 3u, 7u, 641u, 65535u, 65537u, (1u << 30) + 1, ~0u / 2}) {
    const unsigned top = ~0u / 2 / divisor * divisor;
    for (const unsigned x : {0u, 1u, divisor - 1, divisor, top - 1, top, ~0u / 2}) {
      EXPECT(x / Divisor(divisor) == x / divisor);
    }
  }
}

TEST(badBatches) {
  const auto call = [](int64_t ldc, int64_t strideA, int64_t strideC, int64_t batch) {
    return sgemm_blas_strided_batched(SGEMM_ROW_MAJOR, SGEMM_NO_TRANS, SGEMM_TRANS, 2, 3, 4, 1,
                                      matrix, 4, strideA, matrix, 4, 0, 0, matrix, ldc, strideC,
                                      batch, nullptr);
  };
  expectInvalid(call(3, 8, 6, -1), "batch = -1 is negative");
  expectInvalid(call(3, -8, 6, 2), "stride_a = -8 is negative");
  expectInvalid(call(3, 8, 0, 2), "members 0 and 1 of C overlap");
  expectInvalid(call(3, 8, 5, 2), "members 0 and 1 of C overlap");
  expectInvalid(call(6, 8, 3, 3), "members 0 and 2 of C overlap");
  expectInvalid(call(3, int64_t{1} << 62, 6, 4), "too large to address");
  EXPECT(call(3, 8, 6, 0) == SGEMM_OK);
}

TEST(aRungsWordsDoNotChooseItsGate) {
  const auto rung = [](auto kind, const char* words) {
    return Rung("A", neverRun).computes(kind, words);
  };
  EXPECT(gateOf(rung(Arithmetic::Tf32, "not scaled FP16")) == Gate::Tf32);
  EXPECT(gateOf(rung(Arithmetic::Fp16, "never scaled")) == Gate::Fp16);
  EXPECT(gateOf(rung(Arithmetic::Fp16Scaled, "")) == Gate::Fp16Scaled);
  EXPECT(gateOf(rung(Arithmetic::Fp32Split, "two FP16 terms")) == Gate::Fp32);
  EXPECT(&peerOf(rung(Arithmetic::Fp16, "")) == &findKernel("cublas_tf32"));
  EXPECT(&peerOf(rung(Arithmetic::Fp32Split, "")) == &findKernel("cublas"));
}

TEST(unknownNames) {
  registerLadder();
  expectInvalid(sgemm_kernel_available("v2_plian"), R"(did you mean "v2_plain"?)");
  expectInvalid(sgemm_kernel_available("v2b"), R"(did you mean "v2b_ampere"?)");
  expectInvalid(sgemm_kernel_available("hopper"), R"(did you mean "v10_hopper"?)");
  expectInvalid(sgemm_kernel_available("cuBLAS"), R"(did you mean "cublas"?)");
  expectInvalid(sgemm_kernel_available("strassen"), "choose from v2_plain, v2b_ampere");
  expectInvalid(sgemm_kernel_available("two\nlines"), "\"two?lines\"");
  expectInvalid(sgemm_kernel_available(std::string(1 << 20, 'x').c_str()), "x...\"; choose from");
  expectInvalid(sgemm_kernel_available(nullptr), "null");
}

TEST(badArguments) {
  const auto run = [](int64_t m, int64_t n, int64_t k, int64_t lda, int64_t ldb, int64_t ldc,
                      const float* a = matrix, float* c = matrix) {
    return sgemm_run("auto", m, n, k, 1, a, lda, matrix, ldb, 0, c, ldc, nullptr);
  };
  expectInvalid(run(-1, 3, 4, 4, 3, 3), "m = -1 is negative");
  expectInvalid(run(0, 3, -4, 4, 3, 3), "k = -4 is negative");
  expectInvalid(run(2, 3, 4, 3, 3, 3), "lda = 3 is less than k = 4");
  expectInvalid(run(2, 3, 4, 4, 2, 3), "ldb = 2 is less than n = 3");
  expectInvalid(run(2, 3, 4, 4, 3, -3), "ldc = -3 is less than n = 3");
  expectInvalid(run(INT64_MAX, 3, 4, 4, 3, 3), "A is too large");
  expectInvalid(run(2, 3, 4, 4, 3, INT64_MAX), "C is too large");
  expectInvalid(run(2, 3, 4, 4, 3, 3, nullptr), "pointer to A is null");
  expectInvalid(run(2, 3, 0, 0, 3, 3, nullptr, nullptr), "pointer to C is null");
  expectInvalid(run(2, 3, 4, 4, 3, 3, reinterpret_cast<float*>(0x1002)), "aligned to 4 bytes");
  EXPECT(run(0, 3, 4, 4, 3, 3, nullptr, nullptr) == SGEMM_OK);
  EXPECT(run(2, 0, 4, 4, 0, 0, nullptr, nullptr) == SGEMM_OK);

  int handle = 0;
  expectInvalid(
      sgemm_problem_create(0, 0, 1, 2, 3, 4, 1, 0, 4, 3, 3, 0, 0, 0, "unifrom", 1, &handle),
      R"(did you mean "uniform"?)");
  expectInvalid(
      sgemm_problem_create(0, 0, 1, 2, 3, 4, 1, 0, 4, 3, 3, 0, -1, 0, "uniform", 1, &handle),
      "offset -1");
  expectInvalid(sgemm_verify(42, "auto", 0), "no problem 42");
}

TEST(blasArgumentsAreCheckedInTheCallersTerms) {
  const auto blas = [](int order, int transA, int transB, int lda, int ldb, int ldc) {
    return sgemm_blas(order, transA, transB, 2, 3, 4, 1, matrix, lda, matrix, ldb, 0, matrix, ldc,
                      nullptr);
  };
  constexpr int N = SGEMM_NO_TRANS, T = SGEMM_TRANS;
  expectInvalid(blas(0, N, N, 9, 9, 9), "order = 0");
  expectInvalid(blas(SGEMM_ROW_MAJOR, N, 1, 9, 9, 9), "trans_b = 1");
  expectInvalid(blas(SGEMM_ROW_MAJOR, T, N, 1, 9, 9), "lda = 1 is less than m = 2");
  expectInvalid(blas(SGEMM_ROW_MAJOR, N, T, 9, 3, 9), "ldb = 3 is less than k = 4");
  expectInvalid(blas(SGEMM_COL_MAJOR, N, N, 2, 3, 9), "ldb = 3 is less than k = 4");
  expectInvalid(blas(SGEMM_COL_MAJOR, T, N, 3, 9, 9), "lda = 3 is less than k = 4");
  expectInvalid(blas(SGEMM_COL_MAJOR, N, T, 2, 3, 1), "ldc = 1 is less than m = 2");
}

TEST(noGpu) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  EXPECT(sgemm_run("auto", 1, 1, 1, 1, matrix, 1, matrix, 1, 0, matrix, 1, nullptr) ==
         SGEMM_NO_GPU);
  expectContains(sgemm_last_error(), "no GPU: ");
  EXPECT(sgemm_set_device(0) == SGEMM_NO_GPU && sgemm_ceilings() == SGEMM_NO_GPU);
  EXPECT(sgemm_system_info() == SGEMM_OK);
  expectContains(sgemm_reply(), R"("current":null,"devices":[])");
  EXPECT(sgemm_kernels() == SGEMM_OK);
  expectContains(sgemm_reply(), R"("unavailable":"no GPU: )");
}

TEST(exceptionsBecomeStatuses) {
  EXPECT(guarded([] { throw std::bad_alloc(); }) == SGEMM_OUT_OF_MEMORY);
  EXPECT(guarded([] { throw 7; }) == SGEMM_CUDA_ERROR);
  EXPECT(guarded([] { check(cudaErrorNoKernelImageForDevice, "v0"); }) == SGEMM_UNSUPPORTED);
  EXPECT(guarded([] { check(cudaErrorIllegalAddress, "v0"); }) == SGEMM_CUDA_ERROR);
  expectContains(sgemm_last_error(), "until this process restarts");
}

TEST(json) {
  const Json json = Json::object({{"text", "a\"\\\n"},
                                  {"numbers", std::vector<double>{0.1, NAN, -INFINITY}},
                                  {"none", std::optional<int>()},
                                  {"big", 1LL << 40}});
  EXPECT(json.text() == R"({"text":"a\u0022\u005c\u000a","numbers":[0.1,null,null],)"
                        R"("none":null,"big":1099511627776})");
}

TEST(throttleReasons) {
  EXPECT(Json(throttleReasonNames(0x1)).text() == "[]");
  EXPECT(Json(throttleReasonNames(0x44)).text() == R"(["sw_power_cap","hw_thermal_slowdown"])");
  EXPECT(Json(throttleReasonNames(0x300)).text() == R"(["display_clock_setting","other"])");
}

int main(int argc, char** argv) { return testing::main(argc, argv); }
