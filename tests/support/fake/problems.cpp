// The fake's problems, verdicts and made-up times.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <random>
#include <string_view>
#include <thread>
#include <vector>

#include "fake.h"

using namespace fake;

namespace {

struct Problem {
  Gemm g;
  double flops;
  bool exact, bare;
  int offsets[3];
  std::vector<float> a, b, initial, c;
};

std::map<int, Problem> problems;
int lastHandle = 0;

Problem& find(int handle) {
  requireGpu();
  if (!problems.count(handle)) throw Error{SGEMM_INVALID_ARGUMENT, "no such problem"};
  return problems[handle];
}

void run(Problem& p, const Kernel& kernel) {
  const std::string name = kernel.name;
  if (!p.bare && name != "auto" && name != "cublas") {
    throw Error{SGEMM_UNSUPPORTED, name + " takes neither transposed operands nor batches"};
  }
  p.c = p.initial;
  p.g.a = p.a.data() + p.offsets[0];
  p.g.b = p.b.data() + p.offsets[1];
  p.g.c = p.c.data() + p.offsets[2];
  multiply(kernel, p.g);
}

struct Verdict {
  std::string fields;
  double frobenius;
};

Verdict judge(const Problem& p, const std::string& gate) {
  const Gemm& g = p.g;
  const double tolerance = 4 * std::sqrt(g.k + 1.0) * 0x1p-24 + (gate == "fp32" ? 0 : 0x1p-9);
  double worst = 0, errorSquares = 0, squares = 0;
  long wrong = 0;
  for (int64_t row = 0; row < g.m; ++row) {
    for (int64_t col = 0; col < g.n; ++col) {
      const int64_t at = row * g.ldc + col;
      double sum = g.beta == 0 ? 0 : double{g.beta} * p.initial[p.offsets[2] + at];
      double magnitude = std::abs(sum);
      for (int64_t i = 0; i < g.k && g.alpha != 0; ++i) {
        const double term = double{g.alpha} * g.a[row * g.lda + i] * g.b[i * g.ldb + col];
        sum += term, magnitude += std::abs(term);
      }
      const float got = g.c[at];
      if (!std::isfinite(float(sum))) {
        wrong += std::isnan(sum) ? !std::isnan(got) : got != float(sum);
        continue;
      }
      const double ratio = std::abs(got - sum) / (tolerance * magnitude + 0x1p-148);
      wrong += !(ratio <= 1) || (p.exact && got != sum);
      worst = std::max(worst, ratio);
      errorSquares += (got - sum) * (got - sum), squares += sum * sum;
    }
  }
  const double frobenius = errorSquares == 0 ? 0 : std::sqrt(errorSquares / squares);
  const std::string_view bytes(reinterpret_cast<const char*>(p.c.data()), 4 * p.c.size());
  return {format("'passed':%s,'failure':%s,'worstRatio':%s,'worst':null,'wrong':%ld,"
                 "'nonFiniteMismatches':0,'inexact':null,'maxAbsError':null,'frobenius':%s,"
                 "'frobeniusLimit':null,'guardsIntact':true,'inputsIntact':true,'hash':'0x%zx'",
                 wrong ? "false" : "true", wrong ? "'elements are wrong'" : "null",
                 number(worst).c_str(), wrong, number(frobenius).c_str(),
                 std::hash<std::string_view>()(bytes)),
          frobenius};
}

double madeUpMs(const Problem& p, const Kernel& kernel) {
  return std::max(planted(kernel.name, "instant") ? 0 : p.flops / kernel.gflops / 1e6, 1e-3);
}

// Copies between a packed matrix on the host and one of the problem's.
void exchange(Problem& p, const std::string& matrix, float* host, int64_t count, bool write) {
  const Gemm& g = p.g;
  const int which = matrix == "a" ? 0 : matrix == "b" ? 1 : 2;
  std::vector<float>& data = which == 0 ? p.a : which == 1 ? p.b : matrix == "c" ? p.c : p.initial;
  const int64_t rows = which == 1 ? g.k : g.m, cols = which == 0 ? g.k : g.n;
  const int64_t stride = which == 0 ? g.lda : which == 1 ? g.ldb : g.ldc;
  if (count != rows * cols || (which == 2 && matrix != "c" && matrix != "initial")) {
    throw Error{SGEMM_INVALID_ARGUMENT, "the fake does not hold that matrix"};
  }
  for (int64_t i = 0; i < count; ++i) {
    float& element = data[p.offsets[which] + i / cols * stride + i % cols];
    write ? element = host[i] : host[i] = element;
  }
}

}  // namespace

int sgemm_families() {
  const char* every = "'gates':['fp32','tf32','fp16','fp16-scaled']";
  reply(
      format("[{'name':'uniform','about':'','ordinary':true,%s},"
             "{'name':'normal','about':'','ordinary':true,%s},"
             "{'name':'integers','about':'','ordinary':false,%s},"
             "{'name':'huge','about':'','ordinary':false,'gates':['fp32']},"
             "{'name':'wide','about':'','ordinary':false,'gates':['fp32','tf32']}]",
             every, every, every));
  return SGEMM_OK;
}

// Layouts only move values about, so every problem is played as one untransposed product.
int sgemm_problem_create(int transA, int transB, int64_t batch, int64_t m, int64_t n, int64_t k,
                         float alpha, float beta, int64_t lda, int64_t ldb, int64_t ldc,
                         int offsetA, int offsetB, int offsetC, const char* family, uint32_t seed,
                         int* problem) {
  return guarded([&] {
    requireGpu();
    if (4.0 * batch * (m * k + k * n + m * n) >
        (planted("gpu", "crowded") ? 1 << 20 : memoryBytes())) {
      throw Error{SGEMM_OUT_OF_MEMORY, "out of memory"};
    }
    const std::string name = family;
    Problem& p = problems[*problem = ++lastHandle];
    p.flops = 2.0 * m * n * k * batch;
    p.bare = !transA && !transB && batch == 1;
    if (transA) lda += k - m;
    if (transB) ldb += n - k;
    p.exact = name == "integers";
    // A large problem is played by a small one that is aligned in the same way.
    if (p.flops > 0x1p24) {
      for (int64_t* size : {&m, &n, &k, &lda, &ldb, &ldc}) *size = 16 + *size % 4;
      lda += 4, ldb += 4, ldc += 4;
    }
    p.g = {m, n, k, alpha, nullptr, lda, nullptr, ldb, beta, nullptr, ldc};
    p.offsets[0] = offsetA, p.offsets[1] = offsetB, p.offsets[2] = offsetC;
    std::mt19937 random(seed);
    const auto filled = [&](int64_t count) {
      std::vector<float> values(count);
      for (float& x : values) {
        x = std::uniform_real_distribution<float>(-1, 1)(random);
        x = p.exact ? std::round(4 * x) : name == "wide" ? std::ldexp(x, random() % 40) : x;
      }
      return values;
    };
    p.a = filled(offsetA + m * lda);
    p.b = filled(offsetB + k * ldb);
    p.initial = filled(offsetC + m * ldc);
    if (beta == 0) std::fill(p.initial.begin(), p.initial.end(), NAN);
  });
}

int sgemm_problem_destroy(int problem) {
  return guarded([&] { find(problem), problems.erase(problem); });
}

int sgemm_problem_read(int problem, const char* matrix, const char*, float* host, int64_t count) {
  return guarded([&] { exchange(find(problem), matrix, host, count, false); });
}

int sgemm_problem_write(int problem, const char* matrix, const float* host, int64_t count) {
  return guarded([&] {
    exchange(find(problem), matrix, const_cast<float*>(host), count, true);
    find(problem).exact = false;
  });
}

int sgemm_problem_blank(int problem, float value) {
  return guarded([&] {
    Problem& p = find(problem);
    if (p.g.beta == 0) std::fill(p.initial.begin(), p.initial.end(), value);
  });
}

int sgemm_problem_check(int problem, const char* gate) {
  return guarded([&] { reply("{" + judge(find(problem), gate).fields + "}"); });
}

int sgemm_verify(int problem, const char* name, int compare) {
  return guarded([&] {
    Problem& p = find(problem);
    const Kernel& kernel = findKernel(name);
    std::string baseline = "null";
    if (compare) {
      const Kernel& cublas = findKernel(kernel.precision == "reduced" ? "cublas_tf32" : "cublas");
      run(p, cublas);
      const bool distant = planted(name, "distant");
      baseline = format(
          "{'name':'%s','frobenius':%s,'maxAbsDiff':%g,'outsideTolerance':0,'rtol':1e-3,"
          "'atol':1e-4}",
          cublas.name, number(judge(p, cublas.gate).frobenius).c_str(), distant ? 0.5 : 0);
    }
    run(p, kernel);
    const bool repairs = kernel.precision == "fp32-split" &&
                         std::any_of(p.a.begin(), p.a.end(), [](float x) { return x > 1e9; });
    reply("{" + judge(p, kernel.gate).fields +
          format(",'ran':'%s','recomputed':%g,'workspaceBytes':0,'baseline':%s}",
                 sgemm_last_kernel(), repairs ? 0.25 : 0, baseline.c_str()));
  });
}

int sgemm_time(int problem, const char* name, int warmups, int runs, int, double) {
  return guarded([&] {
    Problem& p = find(problem);
    const Kernel& kernel = findKernel(name);
    run(p, kernel);
    if (planted(name, "late")) p.g.c[0] += 100;
    if (planted(name, "unrepeatable")) p.g.c[0] = std::nextafter(p.g.c[0], INFINITY);
    if (planted(name, "slow")) std::this_thread::sleep_for(std::chrono::milliseconds(200));
    // Like the real one, it can return before it has done all that was asked.
    std::string samples;
    for (int i = 0; i < std::min(runs, planted(name, "slow") ? 1 : 60); ++i) {
      samples += (i ? "," : "") + number(madeUpMs(p, kernel) * (i % 10 == 9 ? 1.05 : 1));
    }
    reply(
        format("{'warmups':%d,'queuedAhead':true,'hostUs':7,'smClockMhz':1000,'minSmClockMhz':900,"
               "'memoryClockMhz':1,'throttleReasons':[],'samplesMs':[",
               warmups) +
        samples + "]}");
  });
}

int sgemm_time_alone(int problem, const char* name) {
  return guarded([&] {
    Problem& p = find(problem);
    run(p, findKernel(name));
    reply("{'ms':" + number(madeUpMs(p, findKernel(name)) * (planted(name, "hidden") ? 100 : 1)) +
          "}");
  });
}

int sgemm_profile(int problem, const char* name) {
  return guarded([&] { run(find(problem), findKernel(name)); });
}
