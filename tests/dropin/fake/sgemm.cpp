// Stands in for libsgemm.so. FAKE_ANSWER is the number of the Answer that it gives.
#include <cstdlib>

#include "core/offer.h"
#include "print.h"

int sgemm_offer(const sgemm::Offer* offer, const char** detail) {
  const sgemm::Product& p = offer->product;
  const char* chosen = std::getenv("FAKE_ANSWER");
  const int answer = chosen ? std::atoi(chosen) : 0;
  print("offered", p.transA, p.transB, p.m, p.n, p.k, Scalar{&p.alpha}, p.a, p.lda, p.b, p.ldb,
        Scalar{&p.beta}, p.c, p.ldc, p.strideA, p.strideB, p.strideC, p.batch, p.bias,
        offer->stream);
  if (sgemm::SpotCheck* check = offer->check; check && answer == 0) {
    check->runCublas(check->context);
    check->done = true, check->ourError = 2e-7, check->cublasError = 9e-7;
  }
  *detail = answer == 0 ? "a_kernel" : "a reason";
  return answer;
}
