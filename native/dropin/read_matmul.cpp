// Reads a call to cublasLtMatmul, whose settings are in its descriptors.
#include <cstdint>

#include "core/arguments.h"
#include "request.h"

namespace sgemm::dropin {
namespace {

// Attributes that must be unset, by number, because no one version's header names them all.
// Pointers: the scales of A, B, C and D, D's maximum, 12's atomic counters, and D's output scale.
constexpr int kUnsetPointers[] = {17, 18, 19, 20, 21, 29, 30, 36};
constexpr int kUnsetScaleModes[] = {31, 32, 33, 34, 37};
constexpr int kBatchMode = 8;  // of a layout: 0 is strided, and 1 an array of pointers

// Reads the attributes of one descriptor. cuBLASLt insists on the exact size of each.
template <typename Descriptor, typename Name>
class Attributes {
 public:
  using Get = cublasStatus_t(Descriptor, Name, void*, std::size_t, std::size_t*);
  Attributes(Get* get, Descriptor descriptor) : get_(get), descriptor_(descriptor) {}

  template <typename Value>
  Value required(Name name) {
    Value value = {};
    std::size_t written = 0;
    if (get_(descriptor_, name, &value, sizeof value, &written)) failed = true;
    return value;
  }

  // A version that lacks the attribute cannot have it set.
  template <typename Value>
  bool isSet(int name) const {
    Value value = {};
    std::size_t written = 0;
    return !get_(descriptor_, Name(name), &value, sizeof value, &written) && value != Value{};
  }

  bool failed = false;

 private:
  Get* get_;
  Descriptor descriptor_;
};

using LayoutAttributes = Attributes<cublasLtMatrixLayout_t, cublasLtMatrixLayoutAttribute_t>;
using MatmulAttributes = Attributes<cublasLtMatmulDesc_t, cublasLtMatmulDescAttributes_t>;

struct Layout {
  Layout(const Route& route, cublasLtMatrixLayout_t descriptor)
      : attributes(route.getLayoutAttribute, descriptor),
        type(attributes.required<std::uint32_t>(CUBLASLT_MATRIX_LAYOUT_TYPE)),
        rows(attributes.required<Index>(CUBLASLT_MATRIX_LAYOUT_ROWS)),
        cols(attributes.required<Index>(CUBLASLT_MATRIX_LAYOUT_COLS)),
        batch(attributes.required<std::int32_t>(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT)) {
    if (batch > 1) stride = attributes.required<Index>(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
  }

  // Reads what a call that is too small has no need of.
  const char* readStorage() {
    const auto order = attributes.required<std::int32_t>(CUBLASLT_MATRIX_LAYOUT_ORDER);
    const auto plane = attributes.required<Index>(CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET);
    ld = attributes.required<Index>(CUBLASLT_MATRIX_LAYOUT_LD);
    byRows = order == CUBLASLT_ORDER_ROW;
    if (attributes.failed) return kBadArguments;
    if (type != CUDA_R_32F) return kNotFp32;
    if (plane || (!byRows && order != CUBLASLT_ORDER_COL)) return "another matrix layout";
    return attributes.isSet<std::uint32_t>(kBatchMode) ? "a batch of pointers" : nullptr;
  }

  LayoutAttributes attributes;
  std::uint32_t type;
  Index rows, cols, batch, stride = 0, ld = 0;
  bool byRows = false;
};

const char* refuseOptions(MatmulAttributes& matmul) {
  using std::int32_t;
  if (matmul.required<int32_t>(CUBLASLT_MATMUL_DESC_POINTER_MODE) != CUBLASLT_POINTER_MODE_HOST) {
    return kScalarsOnDevice;
  }
  if (matmul.required<int32_t>(CUBLASLT_MATMUL_DESC_SCALE_TYPE) != CUDA_R_32F ||
      matmul.required<int32_t>(CUBLASLT_MATMUL_DESC_TRANSC) != CUBLAS_OP_N ||
      matmul.required<int32_t>(CUBLASLT_MATMUL_DESC_FILL_MODE) != CUBLAS_FILL_MODE_FULL) {
    return "another option of cuBLASLt";
  }
  if (matmul.required<int32_t>(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET)) return kFewerSms;
  bool set = matmul.isSet<std::int8_t>(CUBLASLT_MATMUL_DESC_FAST_ACCUM);
  for (const int name : kUnsetPointers) set |= matmul.isSet<void*>(name);
  for (const int name : kUnsetScaleModes) set |= matmul.isSet<int32_t>(name);
  return set ? "another option of cuBLASLt" : nullptr;
}

// The bias has a value for each row of D. Those are the columns of our C only if D is column-major.
const char* readEpilogue(MatmulAttributes& matmul, const Layout& d, const float*& bias) {
  const auto epilogue = matmul.required<std::uint32_t>(CUBLASLT_MATMUL_DESC_EPILOGUE);
  if (epilogue == CUBLASLT_EPILOGUE_DEFAULT) return nullptr;
  if (epilogue != CUBLASLT_EPILOGUE_BIAS) return "another epilogue";
  constexpr std::int32_t kLikeD = -1;
  const auto type = matmul.required<std::int32_t>(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE);
  if (type != kLikeD && type != CUDA_R_32F) return kNotFp32;
  if (d.byRows) return "a bias on a row-major result";
  if (d.batch > 1 && matmul.required<Index>(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE)) {
    return "a bias for each member of a batch";
  }
  bias = matmul.required<const float*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER);
  return bias ? nullptr : kBadArguments;
}

const char* complete(Offer& offer, const MatmulCall& call, const Route& route) {
  if (!route.getMatmulAttribute || !route.getLayoutAttribute) return kUnreadable;
  if (!call.handle || !call.description || !call.layoutA || !call.layoutB || !call.layoutC ||
      !call.layoutD || !call.alpha || !call.beta) {
    return kBadArguments;
  }
  MatmulAttributes matmul(route.getMatmulAttribute, call.description);
  Layout a(route, call.layoutA), b(route, call.layoutB), d(route, call.layoutD);
  const auto opA = matmul.required<std::int32_t>(CUBLASLT_MATMUL_DESC_TRANSA);
  const auto opB = matmul.required<std::int32_t>(CUBLASLT_MATMUL_DESC_TRANSB);
  const bool turnA = opA != CUBLAS_OP_N, turnB = opB != CUBLAS_OP_N;

  Product p(Gemm{d.rows, d.cols, turnA ? a.rows : a.cols, 1, static_cast<const float*>(call.a), 0,
                 static_cast<const float*>(call.b), 0, 0, static_cast<float*>(call.d), 0});
  p.transA = turnA, p.transB = turnB;
  p.batch = d.batch, p.strideA = a.stride, p.strideB = b.stride, p.strideC = d.stride;
  offer.product = fromColumnMajor(p);
  if (a.type != CUDA_R_32F) return kNotFp32;
  const auto compute = matmul.required<std::int32_t>(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE);
  if (const char* why = refuseCompute(compute)) return why;
  if (const char* why = refuseSize(offer.product)) return why;

  Layout c(route, call.layoutC);
  for (Layout* layout : {&a, &b, &c, &d}) {
    if (const char* why = layout->readStorage()) return why;
    if (layout->batch != d.batch) return "batches of different sizes";
  }
  if (const char* why = refuseOptions(matmul)) return why;
  const float* bias = nullptr;
  if (const char* why = readEpilogue(matmul, d, bias)) return why;

  constexpr std::uintptr_t kWorkspaceAlignment = 256;
  const auto workspace = reinterpret_cast<std::uintptr_t>(call.workspace);
  const bool shapesAgree = (turnA ? a.cols : a.rows) == p.m && (turnB ? b.rows : b.cols) == p.n &&
                           (turnB ? b.cols : b.rows) == p.k && c.rows == p.m && c.cols == p.n;
  const bool inPlace = call.c == call.d;
  if (matmul.failed || !isOperation(opA) || !isOperation(opB) || !shapesAgree ||
      c.byRows != d.byRows || (inPlace && (c.ld != d.ld || c.stride != d.stride)) ||
      (call.workspaceBytes && (!workspace || workspace % kWorkspaceAlignment))) {
    return kBadArguments;
  }

  p.alpha = *static_cast<const float*>(call.alpha), p.beta = *static_cast<const float*>(call.beta);
  p.lda = a.ld, p.ldb = b.ld, p.ldc = d.ld;
  // A matrix that is stored in the other order than D is its own transpose in D's order.
  p.transA = turnA != (a.byRows != d.byRows), p.transB = turnB != (b.byRows != d.byRows);
  offer.product = d.byRows ? p : fromColumnMajor(p);
  offer.product.bias = bias;
  offer.stream = call.stream;
  if (p.beta == 0.0f || inPlace) return nullptr;
  offer.addend = {static_cast<float*>(const_cast<void*>(call.c)), c.ld, c.stride};
  return call.c ? nullptr : kBadArguments;
}

}  // namespace

Request read(const MatmulCall& call, const Route& route) {
  Request request = {};
  request.refusal = complete(request.offer, call, route);
  return request;
}

}  // namespace sgemm::dropin
