// What the drop-in makes of the real cuBLASLt's descriptors. None of it needs a GPU.
#include "matmul.h"

#include <functional>
#include <numeric>

#include "dropin/request.h"

using namespace sgemm;
using namespace sgemm::dropin;
using namespace testing;

namespace {

const float alpha = 2, beta = 3;
const auto handle = reinterpret_cast<cublasLtHandle_t>(1);

Request readReal(const MatmulCall& call) {
  Route route = {};
  route.getMatmulAttribute = cublasLtMatmulDescGetAttribute;
  route.getLayoutAttribute = cublasLtMatrixLayoutGetAttribute;
  return read(call, route);
}

std::vector<float> counting(std::size_t count, float first) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

void runOnCpu(const Offer& offer) {
  const Product& p = offer.product;
  const Oriented o = orient(p, false);
  const LikeC old = offer.addend.data ? offer.addend : cOf(p);
  for (Index member = 0; member < p.batch; ++member) {
    for (Index i = 0; i < p.m * p.n; ++i) {
      const Index row = i / p.n, col = i % p.n;
      float sum = 0;
      for (Index k = 0; k < p.k; ++k) sum += *o.x.at(member, row, k) * *o.y.at(member, col, k);
      p.c[member * p.strideC + row * p.ldc + col] =
          p.alpha * sum + p.beta * old.data[member * old.stride + row * old.ld + col] +
          (p.bias ? p.bias[col] : 0);
    }
  }
}

}  // namespace

TEST(everyOrderMeansWhatTheManualSays) {
  setenv("SGEMM_DROPIN_ALWAYS", "1", 1);
  constexpr int m = 3, n = 4, k = 5;
  for (int bits = 0; bits < 128; ++bits) {
    const auto bit = [bits](int i) { return (bits >> i & 1) != 0; };
    const bool turnA = bit(0), turnB = bit(1), inPlace = bit(5);
    const int batch = bit(6) ? 2 : 1;
    const Stored sa{turnA ? k : m, turnA ? m : k, bit(2), 1, batch};
    const Stored sb{turnB ? n : k, turnB ? k : n, bit(3), 2, batch, true};
    const Stored sd{m, n, bit(4), 3, batch}, sc{m, n, bit(4), inPlace ? 3 : 0, batch};
    const auto a = counting(sa.size(), -9), b = counting(sb.size(), -7), bias = counting(m, 50);
    const auto c = counting(sc.size(), 1);
    auto d = counting(sd.size(), 1), expected = d;
    for (int member = 0; member < batch; ++member) {
      for (int i = 0; i < m * n; ++i) {
        const int row = i / n, col = i % n;
        float sum = 0;
        for (int l = 0; l < k; ++l) {
          sum += a[turnA ? sa.at(member, l, row) : sa.at(member, row, l)] *
                 b[turnB ? sb.at(member, col, l) : sb.at(member, l, col)];
        }
        expected[sd.at(member, row, col)] =
            alpha * sum + beta * c[sc.at(member, row, col)] + (sd.byRows ? 0 : bias[row]);
      }
    }
    const Request request =
        readReal({handle, Description(turnA, turnB, sd.byRows ? nullptr : bias.data()), &alpha,
                  a.data(), Layout(sa), b.data(), Layout(sb), &beta, inPlace ? d.data() : c.data(),
                  Layout(sc), d.data(), Layout(sd), nullptr, nullptr, 0, nullptr});
    if (!expect(!request.refusal, request.refusal ? request.refusal : "")) continue;
    runOnCpu(request.offer);
    expect(d == expected, "wrong for " + std::to_string(bits));
  }
}

TEST(whatCannotBeHonouredIsRefused) {
  static float memory[4];
  struct Parts {
    const Stored square{1024, 1024, false, 0, 2};
    Description matmul{true, false, memory};
    Layout a{square}, b{square}, c{square}, d{square};
    MatmulCall call{handle,     matmul, &alpha,     memory, a,       memory + 1, b, &beta,
                    memory + 2, c,      memory + 2, d,      nullptr, nullptr,    0, nullptr};
  };
  const auto refuses = [](const char* why, const std::function<void(Parts&)>& change) {
    Parts parts;
    change(parts);
    const char* refusal = readReal(parts.call).refusal;
    expectContains(refusal ? refusal : "nothing", why);
  };
  const auto option = [&](const char* why, cublasLtMatmulDescAttributes_t name, auto value) {
    refuses(why, [&](Parts& x) { x.matmul.set(name, value); });
  };
  const auto layout = [&](const char* why, Layout Parts::* which,
                          cublasLtMatrixLayoutAttribute_t name, auto value) {
    refuses(why, [&](Parts& x) { (x.*which).set(name, value); });
  };
  refuses("nothing", [](Parts&) {});
  option("nothing", CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, CUDA_R_32F);
  option("TF32", CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, CUBLAS_COMPUTE_32F_FAST_TF32);
  option("pedantic", CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, CUBLAS_COMPUTE_32F_PEDANTIC);
  option("on the device", CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_POINTER_MODE_DEVICE_VECTOR);
  option("another epilogue", CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_RELU_BIAS);
  option("not FP32", CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, CUDA_R_16F);
  option("each member", CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, int64_t{1024});
  option("bad arguments", CUBLASLT_MATMUL_DESC_BIAS_POINTER, static_cast<void*>(nullptr));
  option("SM count", CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, 100);
  option("another option", CUBLASLT_MATMUL_DESC_SCALE_TYPE, CUDA_R_64F);
  option("another option", CUBLASLT_MATMUL_DESC_TRANSC, CUBLAS_OP_T);
  option("another option", CUBLASLT_MATMUL_DESC_FILL_MODE, CUBLAS_FILL_MODE_LOWER);
  option("another option", CUBLASLT_MATMUL_DESC_FAST_ACCUM, int8_t{1});
  for (const auto name :
       {CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER,
        CUBLASLT_MATMUL_DESC_C_SCALE_POINTER, CUBLASLT_MATMUL_DESC_D_SCALE_POINTER,
        CUBLASLT_MATMUL_DESC_AMAX_D_POINTER}) {
    option("another option", name, memory);
  }
  for (const auto which : {&Parts::a, &Parts::b, &Parts::c, &Parts::d}) {
    layout("not FP32", which, CUBLASLT_MATRIX_LAYOUT_TYPE, CUDA_R_16BF);
    layout("another matrix layout", which, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_COL32);
    layout("different sizes", which, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 3);
    layout("bad arguments", which, CUBLASLT_MATRIX_LAYOUT_ROWS, uint64_t{1000});
    layout("bad arguments", which, CUBLASLT_MATRIX_LAYOUT_COLS, uint64_t{1000});
#if CUBLAS_VER_MAJOR >= 13
    layout("of pointers", which, CUBLASLT_MATRIX_LAYOUT_BATCH_MODE,
           CUBLASLT_BATCH_MODE_POINTER_ARRAY);
#endif
  }
  layout("row-major", &Parts::d, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW);
  layout("bad arguments", &Parts::c, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW);
  layout("bad arguments", &Parts::c, CUBLASLT_MATRIX_LAYOUT_LD, int64_t{2048});
  refuses("bad arguments", [](Parts& x) { x.call.c = nullptr; });
  refuses("bad arguments", [](Parts& x) { x.call.layoutB = nullptr; });
  refuses("bad arguments", [](Parts& x) { x.call.workspaceBytes = 1024; });
}

int main(int argc, char** argv) { return testing::main(argc, argv); }
