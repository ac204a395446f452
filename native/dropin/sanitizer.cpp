// AddressSanitizer aborts if any library is preloaded ahead of its runtime, in case that library
// replaces malloc. The drop-in does not, so it turns the check off.
#include <dlfcn.h>

#include <cstddef>

// The runtime calls this before it has started, when none of the functions that it intercepts can
// be used. The volatile pointer keeps the loop from becoming a call to one.
extern "C" const char* __asan_default_options() {
  static char options[4096] = "verify_asan_link_order=0:";
  std::size_t length = sizeof "verify_asan_link_order=0:" - 1;
  // This definition hides those of the program's libraries.
  const auto getHiddenOptions =
      reinterpret_cast<const char* (*)()>(dlsym(RTLD_NEXT, "__asan_default_options"));
  const volatile char* hidden = getHiddenOptions ? getHiddenOptions() : nullptr;
  while (hidden && *hidden && length < sizeof options - 1) options[length++] = *hidden++;
  return options;
}
