#include "loaded_object.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

namespace sgemm::dropin {

LoadedObject::LoadedObject(const dl_phdr_info& info)
    : path_(info.dlpi_name), base_(info.dlpi_addr) {
  for (int index = 0; index < info.dlpi_phnum; ++index) {
    const ElfW(Phdr) & segment = info.dlpi_phdr[index];
    const std::uintptr_t address = base_ + segment.p_vaddr;
    if (segment.p_type == PT_DYNAMIC) dynamic_ = reinterpret_cast<const ElfW(Dyn)*>(address);
    if (segment.p_type != PT_LOAD) continue;
    begin_ = std::min(begin_, address), end_ = std::max(end_, address + segment.p_memsz);
  }
}

std::uintptr_t LoadedObject::findValue(int tag) const {
  for (auto* entry = dynamic_; entry && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// The loader adds the base to these entries, unless the dynamic section is read-only.
template <typename T>
const T* LoadedObject::findTable(int tag) const {
  const std::uintptr_t value = findValue(tag);
  return reinterpret_cast<const T*>(value && value < base_ ? value + base_ : value);
}

bool LoadedObject::contains(const void* address) const {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  return begin_ <= value && value < end_;
}

bool LoadedObject::needs(const LoadedObject& other) const {
  const char* fileName = other.path_.c_str() + (other.path_.rfind('/') + 1);
  const std::uintptr_t sonameOffset = other.findValue(DT_SONAME);
  const char* soname = sonameOffset ? other.findTable<char>(DT_STRTAB) + sonameOffset : fileName;
  for (auto* entry = dynamic_; entry && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    const char* name = findTable<char>(DT_STRTAB) + entry->d_un.d_val;
    if (name == other.path_ || !std::strcmp(name, fileName) || !std::strcmp(name, soname)) {
      return true;
    }
  }
  return false;
}

std::vector<Reference> LoadedObject::listCublasReferences() const {
  const auto* symbols = findTable<ElfW(Sym)>(DT_SYMTAB);
  const char* strings = findTable<char>(DT_STRTAB);
  std::vector<Reference> references;
  const auto scanTable = [&](int tag, int sizeTag, std::size_t firstIndex, bool isLazy) {
    const auto* relocations = findTable<ElfW(Rela)>(tag);
    for (std::size_t i = firstIndex; i < findValue(sizeTag) / sizeof *relocations; ++i) {
      const char* name = strings + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
      if (std::strncmp(name, "cublas", std::strlen("cublas")) != 0) continue;
      const auto* slot = reinterpret_cast<const void* const*>(base_ + relocations[i].r_offset);
      references.push_back({name, slot, isLazy});
    }
  };
  // Only for lazy binding does the loader put its resolver in the third entry of the GOT.
  const auto* got = findTable<const void*>(DT_PLTGOT);
  scanTable(DT_JMPREL, DT_PLTRELSZ, 0, findValue(DT_JMPREL) && got && got[2]);
  scanTable(DT_RELA, DT_RELASZ, findValue(DT_RELACOUNT), false);
  return references;
}

bool LoadedObject::isVersioned(const void* definition) const {
  const auto* versions = findTable<ElfW(Versym)>(DT_VERSYM);
  Dl_info info;
  ElfW(Sym)* symbol = nullptr;
  dladdr1(definition, &info, reinterpret_cast<void**>(&symbol), RTLD_DL_SYMENT);
  return versions && symbol && versions[symbol - findTable<ElfW(Sym)>(DT_SYMTAB)] > VER_NDX_GLOBAL;
}

std::vector<LoadedObject> listLoadedObjects() {
  std::vector<LoadedObject> objects;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* list) {
        return static_cast<decltype(objects)*>(list)->emplace_back(*info), 0;
      },
      &objects);
  return objects;
}

std::uint64_t getLoaderGeneration() {
  std::uint64_t generation = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* result) {
        return *static_cast<std::uint64_t*>(result) = info->dlpi_adds + info->dlpi_subs, 1;
      },
      &generation);
  return generation;
}

}  // namespace sgemm::dropin
