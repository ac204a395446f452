// `accelerate --check`: some elements of an offered call's result, from FP64, cuBLAS and us.
#pragma once

#include <optional>
#include <vector>

#include "offer.h"

namespace sgemm {

// Both steps wait for the stream.
class Sample {
 public:
  // Takes FP64's values and cuBLAS's, then puts back the C that the call reads. Empty if there is
  // no memory for that, or if cuBLAS refuses the call.
  static std::optional<Sample> before(const Offer& offer);

  // Once our own result is enqueued, fills in offer.check.
  void compare(const Offer& offer) const noexcept;

 private:
  std::vector<double> exact_, cublas_;
};

}  // namespace sgemm
