// Takes its arguments in turn. "local=FILE" and "global=FILE" load a plugin of calls.cpp, "loaded"
// names the libraries of interest in the process, and any other word is for makeCalls.
#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <string_view>

#include "print.h"

int main(int argc, char** argv) {
  void* scope = RTLD_DEFAULT;
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    if (const char* path = std::strchr(argv[i], '=')) {
      scope = dlopen(path + 1, RTLD_NOW | (word[0] == 'g' ? RTLD_GLOBAL : RTLD_LOCAL));
      if (!scope) return print(static_cast<const char*>(dlerror())), 1;
    } else if (word == "loaded") {
      dl_iterate_phdr(
          [](dl_phdr_info* object, std::size_t, void*) {
            const char* slash = std::strrchr(object->dlpi_name, '/');
            if (slash && (std::strstr(slash, "sgemm") || std::strstr(slash, "cublas")))
              print("loaded", slash + 1);
            return 0;
          },
          nullptr);
    } else {
      reinterpret_cast<void (*)(const char*)>(dlsym(scope, "makeCalls"))(argv[i]);
    }
  }
}
