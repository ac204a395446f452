#include "route.h"

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <tuple>

#include "loaded_object.h"
#include "symbol_lookup.h"

namespace sgemm::dropin {
namespace {

struct CacheEntry {
  Site site;
  Route route;
  std::atomic<std::uint64_t> generation;  // of the loader, when the route was last confirmed
  CacheEntry* next;
};

auto tieSite(const Site& x) { return std::tie(x.caller, x.function, x.version); }

auto tieRoute(const Route& x) {
  return std::tie(x.real, x.fromCublas, x.getStream, x.getMathMode, x.getPointerMode,
                  x.getSmCountTarget, x.getMatmulAttribute, x.getLayoutAttribute);
}

// Entries are only ever added, at the front of a list, so no lock is needed.
std::atomic<CacheEntry*> cache[251];

// Python wheels may rename it, as libcublas-1a2b3c4d.so.12.
bool isInCublas(const void* address) {
  Dl_info info;
  if (!dladdr(address, &info) || !info.dli_fname) return false;
  const char* slash = std::strrchr(info.dli_fname, '/');
  const char* name = slash ? slash + 1 : info.dli_fname;
  const auto startsWith = [name](const char* x) { return !std::strncmp(name, x, std::strlen(x)); };
  return startsWith("libcublas.") || startsWith("libcublas-") || startsWith("libcublasLt");
}

// A handle means something only to the copy of cuBLAS that made it, so no other is asked about it.
Route makeRoute(void* real, bool fromCublas) {
  Route route = {};
  route.real = real, route.fromCublas = fromCublas;
  const auto bind = [&](auto*& function, const char* name) {
    function = reinterpret_cast<decltype(+function)>(findInSameObject(real, name));
  };
  bind(route.getStream, "cublasGetStream_v2");
  bind(route.getMathMode, "cublasGetMathMode");
  bind(route.getPointerMode, "cublasGetPointerMode_v2");
  bind(route.getSmCountTarget, "cublasGetSmCountTarget");
  bind(route.getMatmulAttribute, "cublasLtMatmulDescGetAttribute");
  bind(route.getLayoutAttribute, "cublasLtMatrixLayoutGetAttribute");
  return route;
}

}  // namespace

const Route* routeFrom(const Site& site) {
  auto& list = cache[reinterpret_cast<std::uintptr_t>(site.caller) % std::size(cache)];
  const std::uint64_t generation = getLoaderGeneration();
  CacheEntry* entry = list.load();
  while (entry && tieSite(entry->site) != tieSite(site)) entry = entry->next;
  if (entry && entry->generation == generation) return &entry->route;

  // After a dlclose, another library may lie at the same address.
  void* const real = findDefinition(site.function, site.version, site.caller);
  if (!real) return nullptr;
  const Route route = makeRoute(real, isInCublas(site.caller));
  if (entry && tieRoute(entry->route) == tieRoute(route)) {
    entry->generation = generation;
    return &entry->route;
  }
  entry = new CacheEntry{site, route, generation, list.load()};
  while (!list.compare_exchange_weak(entry->next, entry)) continue;
  return &entry->route;
}

}  // namespace sgemm::dropin
