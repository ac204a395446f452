#include "library.h"

#include <dlfcn.h>
#include <pthread.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace sgemm::dropin {
namespace {

char path[PATH_MAX];
bool forked = false;

// LD_PRELOAD may name a link, or a relative path that the program's chdir would spoil.
[[gnu::constructor]] void locate() {
  constexpr char kName[] = "/libsgemm.so";
  Dl_info self;
  if (!dladdr(path, &self) || !realpath(self.dli_fname, path)) return void(*path = 0);
  char* slash = std::strrchr(path, '/');
  std::snprintf(slash, path + sizeof path - slash, "%s", kName);
}

decltype(sgemm_offer)* load() {
  // CUDA cannot be used in the child of a process that has used it, and the library's locks may
  // be held by threads that the child does not have.
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
  void* library = dlopen(*path ? path : "libsgemm.so", RTLD_NOW | RTLD_LOCAL);
  void* function = library ? dlsym(library, "sgemm_offer") : nullptr;
  if (!function) {
    std::fprintf(stderr, "libsgemm_dropin.so: every call goes to cuBLAS: %s\n", dlerror());
  }
  return reinterpret_cast<decltype(sgemm_offer)*>(function);
}

}  // namespace

Answer offerToLibrary(const Offer& offer, const char*& detail) {
  if (forked) return detail = "the process was forked after it used the GPU", Answer::Declined;
  static const auto function = load();
  if (!function) return detail = "libsgemm.so cannot be loaded", Answer::Declined;
  return static_cast<Answer>(function(&offer, &detail));
}

}  // namespace sgemm::dropin
