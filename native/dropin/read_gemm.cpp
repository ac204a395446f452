// Reads a call to the cuBLAS API, whose settings are state of the handle.
#include "core/arguments.h"
#include "request.h"

namespace sgemm::dropin {
namespace {

const char* refuseMathMode(int mode) {
  constexpr int kEmulatesFp64 = 8;  // cuBLAS 12's header has no name for it
  switch (mode & ~(CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION | kEmulatesFp64)) {
    case CUBLAS_DEFAULT_MATH:
      return nullptr;
    case CUBLAS_TF32_TENSOR_OP_MATH:
      return refuseTf32();
    case CUBLAS_PEDANTIC_MATH:
      return kPedantic;
    default:
      return "another math mode";
  }
}

const char* readHandle(cublasHandle_t handle, const Route& route, cudaStream_t& stream) {
  if (!route.getMathMode || !route.getPointerMode || !route.getStream) return kUnreadable;
  cublasMath_t math = {};
  cublasPointerMode_t pointers = {};
  int sms = 0;
  if (route.getMathMode(handle, &math) || route.getPointerMode(handle, &pointers) ||
      route.getStream(handle, &stream) ||
      (route.getSmCountTarget && route.getSmCountTarget(handle, &sms))) {
    return kBadArguments;
  }
  if (const char* why = refuseMathMode(math)) return why;
  if (pointers != CUBLAS_POINTER_MODE_HOST) return kScalarsOnDevice;
  return sms ? kFewerSms : nullptr;
}

const char* complete(Offer& offer, const GemmCall& call, const Route& route) {
  if (call.typeA != CUDA_R_32F || call.typeB != CUDA_R_32F || call.typeC != CUDA_R_32F) {
    return kNotFp32;
  }
  if (const char* why = refuseCompute(call.compute)) return why;
  if (const char* why = refuseSize(offer.product)) return why;
  // The compute type decides the precision. CuPy asks for the TENSOR_OP default and gets FP32.
  if (call.algo != CUBLAS_GEMM_DEFAULT && call.algo != CUBLAS_GEMM_DEFAULT_TENSOR_OP) {
    return "an algorithm is named";
  }
  if (!call.handle || !call.alpha || !call.beta || !isOperation(call.opA) ||
      !isOperation(call.opB)) {
    return kBadArguments;
  }
  if (const char* why = readHandle(call.handle, route, offer.stream)) return why;
  offer.product.alpha = *static_cast<const float*>(call.alpha);
  offer.product.beta = *static_cast<const float*>(call.beta);
  return nullptr;
}

}  // namespace

Request read(const GemmCall& call, const Route& route) {
  Product p(Gemm{call.m, call.n, call.k, 1, static_cast<const float*>(call.a), call.lda,
                 static_cast<const float*>(call.b), call.ldb, 0, static_cast<float*>(call.c),
                 call.ldc});
  p.transA = call.opA != CUBLAS_OP_N, p.transB = call.opB != CUBLAS_OP_N;
  p.batch = call.batch;
  if (p.batch > 1) p.strideA = call.strideA, p.strideB = call.strideB, p.strideC = call.strideC;
  Request request = {{fromColumnMajor(p)}, nullptr};
  request.refusal = complete(request.offer, call, route);
  return request;
}

}  // namespace sgemm::dropin
