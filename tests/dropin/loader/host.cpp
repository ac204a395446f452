// Takes its arguments in turn. "now=FILE", "lazy=FILE" and "global=FILE" open a library, and
// "use=FILE" or "close=FILE" name one that is open. The other words call into the library last
// named.
#include <dlfcn.h>

#include <cstring>
#include <map>
#include <string>

#include "mock.h"

int main(int argc, char** argv) {
  std::map<std::string, void*> libraries;
  void* library = nullptr;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i], verb = word.substr(0, word.find('='));
    const std::string path = "./" + word.substr(word.find('=') + 1);
    if (verb == "now" || verb == "lazy" || verb == "global") {
      const int flags =
          (verb == "lazy" ? RTLD_LAZY : RTLD_NOW) | (verb == "global" ? RTLD_GLOBAL : 0);
      if (!(library = libraries[path] = dlopen(path.c_str(), flags)))
        return std::puts(dlerror()), 1;
    } else if (verb == "use") {
      library = libraries[path];
    } else if (verb == "close") {
      dlclose(libraries[path]);
    } else if (verb == "present") {
      std::puts(dlsym(RTLD_DEFAULT, "cublasSgemm_v2") ? "present" : "absent");
      std::puts(dlerror() ? "an error" : "no error");
    } else if (verb == "tailCall") {
      Handle handle = nullptr;
      float x = 1;
      reinterpret_cast<decltype(cublasCreate_v2)*>(dlsym(library, "cublasCreate_v2"))(&handle);
      reinterpret_cast<decltype(cublasSgemm_v2)*>(dlsym(library, "tailCall"))(
          handle, 0, 0, 1, 1, 1, &x, &x, 1, &x, 1, &x, &x, 1);
    } else {
      reinterpret_cast<void (*)()>(dlsym(library, argv[i]))();
    }
  }
}
