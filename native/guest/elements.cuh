// Reads and writes an element of any supported type as a float, on the host or the device.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "binding.h"

namespace sgemm {

__host__ __device__ inline float loadElement(const void* data, Index index, Element element) {
  switch (element) {
    case Element::Half:
      return __half2float(static_cast<const __half*>(data)[index]);
    case Element::Bfloat16:
      return __bfloat162float(static_cast<const __nv_bfloat16*>(data)[index]);
    case Element::Double:
      return static_cast<const double*>(data)[index];
    default:
      return static_cast<const float*>(data)[index];
  }
}

__host__ __device__ inline void storeElement(void* data, Index index, Element element,
                                             float value) {
  if (element == Element::Half) static_cast<__half*>(data)[index] = __float2half(value);
  if (element == Element::Bfloat16)
    static_cast<__nv_bfloat16*>(data)[index] = __float2bfloat16(value);
  if (element == Element::Double) static_cast<double*>(data)[index] = value;
  if (element == Element::Float) static_cast<float*>(data)[index] = value;
}

}  // namespace sgemm
