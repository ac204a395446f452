// What every entry point does: offer the call to the library, or else pass it on untouched.
#pragma once

#include "ledger.h"
#include "library.h"
#include "request.h"

namespace sgemm::dropin {

// Whether this thread is inside a call already. cuBLAS may serve one entry point by another.
inline thread_local bool inside = false;

template <typename PassOn>
cublasStatus_t serve(const char* function, Request request, PassOn passOn) {
  Offer& offer = request.offer;
  const char* detail = settings().veto ? settings().veto : request.refusal;
  Answer answer = Answer::Declined;
  if (!detail) {
    SpotCheck check = {
        [](void* call) { return (*static_cast<PassOn*>(call))() == CUBLAS_STATUS_SUCCESS; },
        &passOn};
    if (settings().check && isDueForCheck(function, offer.product)) offer.check = &check;
    offer.evenIfSlower = settings().always;
    answer = offerToLibrary(offer, detail);
    if (check.done) record(function, offer.product, check);
  }
  record(function, offer.product, answer, detail);
  return answer == Answer::Declined ? passOn()
         : answer == Answer::Taken  ? CUBLAS_STATUS_SUCCESS
                                    : CUBLAS_STATUS_EXECUTION_FAILED;
}

// `arguments` are the real function's, and `call` is the same in their most general form.
template <typename Call, typename... Arguments>
cublasStatus_t standIn(const Site& site, const Call& call, Arguments... arguments) {
  const Route* route = routeFrom(site);
  if (!route) return CUBLAS_STATUS_NOT_INITIALIZED;  // Without cuBLAS, no handle can be valid.
  const auto passOn = [&] {
    return reinterpret_cast<cublasStatus_t (*)(Arguments...)>(route->real)(arguments...);
  };
  if (inside || route->fromCublas) return passOn();
  inside = true;
  const cublasStatus_t status = serve(site.function, read(call, *route), passOn);
  inside = false;
  return status;
}

}  // namespace sgemm::dropin
