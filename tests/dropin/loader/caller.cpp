// The ways in which a library reaches cublasSgemm_v2.
#include <dlfcn.h>

#include "mock.h"

namespace {

// The product is large enough for the drop-in to read the handle's settings.
[[gnu::noinline]] void multiplyWith(decltype(cublasSgemm_v2)* sgemm, Handle handle) {
  float x = 1;
  std::printf("status %d\n",
              sgemm(handle, 0, 0, 4096, 4096, 4096, &x, &x, 4096, &x, 4096, &x, &x, 4096));
}

}  // namespace

extern "C" {

void call() {
  Handle handle = nullptr;
  cublasCreate_v2(&handle);
  multiplyWith([](SGEMM_PARAMETERS) { return 10 * cublasSgemm_v2(SGEMM_ARGUMENTS); }, handle);
}

// The caller's own return address is what the drop-in sees.
int tailCall(SGEMM_PARAMETERS) { return cublasSgemm_v2(SGEMM_ARGUMENTS); }

void probe() {
  const auto create =
      reinterpret_cast<decltype(cublasCreate_v2)*>(dlsym(RTLD_DEFAULT, "cublasCreate_v2"));
  const auto sgemm =
      reinterpret_cast<decltype(cublasSgemm_v2)*>(dlsym(RTLD_DEFAULT, "cublasSgemm_v2"));
  Handle handle = nullptr;
  if (sgemm) create(&handle), multiplyWith(sgemm, handle);
}
}
