// libsgemm.so, which is opened beside the drop-in when the first call is offered.
#pragma once

#include "core/offer.h"

namespace sgemm::dropin {

// As sgemm_offer. It declines if the library cannot be used in this process.
Answer offerToLibrary(const Offer& offer, const char*& detail);

}  // namespace sgemm::dropin
