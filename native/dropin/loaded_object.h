// The executable and shared libraries of this process, as their dynamic sections describe them.
#pragma once

#include <link.h>

#include <cstdint>
#include <string>
#include <vector>

namespace sgemm::dropin {

// A symbol that an object refers to, and where the loader stores its address.
struct Reference {
  const char* name;
  const void* const* slot;
  bool isLazy;  // bound at its first call, and not when the object was loaded
};

class LoadedObject {
 public:
  explicit LoadedObject(const dl_phdr_info& info);

  const std::string& getPath() const { return path_; }  // empty for the executable
  bool contains(const void* address) const;
  bool needs(const LoadedObject& other) const;  // by a DT_NEEDED entry of its own
  std::vector<Reference> listCublasReferences() const;
  // Whether its definition at this address has a symbol version.
  bool isVersioned(const void* definition) const;

 private:
  std::uintptr_t findValue(int tag) const;  // 0 if there is no such entry
  template <typename T>
  const T* findTable(int tag) const;

  std::string path_;
  std::uintptr_t base_, begin_ = UINTPTR_MAX, end_ = 0;
  const ElfW(Dyn) * dynamic_ = nullptr;
};

// In the order of their loading.
std::vector<LoadedObject> listLoadedObjects();

// Changes whenever an object is loaded or unloaded.
std::uint64_t getLoaderGeneration();

}  // namespace sgemm::dropin
