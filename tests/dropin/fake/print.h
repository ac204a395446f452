// The fakes do no arithmetic: they print what they are given, one call to a line.
#pragma once

#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <type_traits>

// A scalar in host memory.
struct Scalar {
  const void* value;
};

template <typename... Values>
void print(const Values&... values) {
  char line[512];
  int length = 0;
  const auto add = [&](auto x) {
    using T = decltype(x);
    const auto put = [&](const char* format, auto y) {
      length += std::snprintf(line + length, sizeof line - length, format, y);
    };
    if constexpr (std::is_same_v<T, const char*>) {
      put(" %s", x);
    } else if constexpr (std::is_same_v<T, Scalar>) {
      put(" %g", x.value ? *static_cast<const float*>(x.value) : -1.0);
    } else {
      put(" %lld", (long long)x);
    }
  };
  (add(values), ...);
  std::printf("%s\n", line + 1);
  std::fflush(stdout);
}

// "12" or "13": the end of the name of the library that this is in.
static inline const char* ownVersion() {
  Dl_info self;
  dladdr(reinterpret_cast<void*>(ownVersion), &self);
  return std::strrchr(self.dli_fname, '.') + 1;
}
