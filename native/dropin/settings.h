// What the environment asks of the drop-in. It is read at the first call to cuBLAS, as cuBLAS does.
#pragma once

#include <cstdlib>
#include <cstring>

namespace sgemm::dropin {

struct Settings {
  const char* veto;  // why no call may be taken, or null
  bool always;       // take calls even where no gain is expected
  bool check;
  bool tf32Disabled;  // cuBLAS runs strict FP32 even where a call allows TF32
};

inline const Settings& settings() {
  static const Settings read = [] {
    const auto isOn = [](const char* name) {
      const char* value = std::getenv(name);
      return value && *value && std::strcmp(value, "0") != 0;
    };
    // With either of these, cuBLAS runs what asks for FP32 on tensor cores.
    const char* veto = isOn("NVIDIA_TF32_OVERRIDE") ? "NVIDIA_TF32_OVERRIDE is set"
                       : isOn("CUBLAS_EMULATE_SINGLE_PRECISION")
                           ? "CUBLAS_EMULATE_SINGLE_PRECISION is set"
                           : nullptr;
    const char* tf32Override = std::getenv("NVIDIA_TF32_OVERRIDE");
    return Settings{veto, isOn("SGEMM_DROPIN_ALWAYS"), isOn("SGEMM_DROPIN_CHECK"),
                    tf32Override && std::strcmp(tf32Override, "0") == 0};
  }();
  return read;
}

}  // namespace sgemm::dropin
