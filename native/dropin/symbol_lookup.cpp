// The loader searches the global scope as it was when the reference was bound, and then the local
// scope: the library that dlopen was asked for, and all that it needs, breadth first.
#include "symbol_lookup.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <unwind.h>

#include <atomic>
#include <cstring>
#include <optional>

#include "loaded_object.h"

namespace sgemm::dropin {
namespace {

// A lazy reference keeps the definition of its first call while both objects stay loaded.
struct LazyBinding {
  const void* slot;
  void* definition;
  std::string referrerPath, definerPath;
  const LazyBinding* next;
};

std::atomic<const LazyBinding*> lazyBindings;

// A snapshot of the loaded objects. Pointers to them compare in the order of their loading.
class Lookup {
 public:
  Lookup(const char* name, const char* version) : name_(name), version_(version) {}
  ~Lookup() { dlerror(); }  // The program must not see the errors of our failed searches.

  const std::vector<LoadedObject> objects = listLoadedObjects();

  const LoadedObject* findObject(const void* address) const {
    for (const LoadedObject& object : objects) {
      if (object.contains(address)) return &object;
    }
    return nullptr;
  }

  bool isInDropin(const void* address) const {
    return findObject(reinterpret_cast<void*>(findDefinition))->contains(address);
  }

  void* searchGlobalScope() const { return searchScope(RTLD_NEXT); }

  // Searches an object and what it needs. It never loads one.
  void* searchFrom(const LoadedObject& object) const {
    const char* path = object.getPath().c_str();
    void* handle = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (!handle) return nullptr;
    void* definition = searchScope(handle);
    dlclose(handle);
    return definition;
  }

  // The object whose dlopen loaded `object`, or else the executable.
  const LoadedObject& findRoot(const LoadedObject& object) const {
    for (const LoadedObject* earlier = objects.data(); earlier < &object; ++earlier) {
      if (earlier->needs(object)) return findRoot(*earlier);
    }
    return object;
  }

  // The object's reference to the symbol, if that is bound to the drop-in.
  std::optional<Reference> findReference(const LoadedObject& object) const {
    for (const Reference& reference : object.listCublasReferences()) {
      if (!std::strcmp(reference.name, name_) && isInDropin(*reference.slot)) return reference;
    }
    return std::nullopt;
  }

  void* resolveReference(const LoadedObject& referrer, const Reference& reference) const {
    for (const LazyBinding* binding = lazyBindings; binding; binding = binding->next) {
      const LoadedObject* definer = findObject(binding->definition);
      if (binding->slot == reference.slot && binding->referrerPath == referrer.getPath() &&
          definer && binding->definerPath == definer->getPath()) {
        return binding->definition;
      }
    }
    void* const definition = searchScopesOf(referrer, reference.isLazy);
    if (definition && reference.isLazy) {
      auto* binding = new LazyBinding{reference.slot, definition, referrer.getPath(),
                                      findObject(definition)->getPath(), lazyBindings};
      while (!lazyBindings.compare_exchange_weak(binding->next, binding)) continue;
    }
    return definition;
  }

 private:
  void* searchScopesOf(const LoadedObject& referrer, bool isLazy) const {
    void* const global = searchGlobalScope();
    void* const local = searchFrom(findRoot(referrer));
    if (!global || (local && !isLazy && !wasGlobalAtLoad(global, local, referrer))) return local;
    // The loader would have kept this library loaded for the referrer's sake.
    if (global != local) dlopen(findObject(global)->getPath().c_str(), RTLD_LAZY | RTLD_NOLOAD);
    return global;
  }

  // Unlike dlvsym, the loader lets a definition with no version satisfy any reference.
  void* searchScope(void* scope) const {
    void* definition = dlsym(scope, name_);
    const LoadedObject* object = findObject(definition);
    if (version_ && object && object->isVersioned(definition)) {
      definition = dlvsym(scope, name_, version_);
    }
    return findObject(definition) && !isInDropin(definition) ? definition : nullptr;
  }

  // A library can be loaded first and made global later, so the order of loading decides only if
  // the referrer's other references to cuBLAS, which the loader bound itself, do not.
  bool wasGlobalAtLoad(const void* global, const void* local, const LoadedObject& referrer) const {
    const LoadedObject *globalObject = findObject(global), *localObject = findObject(local);
    for (const Reference& reference : referrer.listCublasReferences()) {
      if (reference.isLazy) continue;
      if (globalObject->contains(*reference.slot)) return true;
      if (localObject->contains(*reference.slot) && findInSameObject(global, reference.name)) {
        return false;
      }
    }
    return &findRoot(*globalObject) <= &findRoot(referrer);
  }

  const char *name_, *version_;
};

// The first frame on the stack that is in neither the drop-in nor the C library.
const LoadedObject* findDlsymCaller(const Lookup& lookup) {
  struct Search {
    const Lookup& lookup;
    const LoadedObject* caller;
  } search = {lookup, nullptr};
  const auto visitFrame = [](_Unwind_Context* frame, void* data) {
    Search& search = *static_cast<Search*>(data);
    const void* address = reinterpret_cast<void*>(_Unwind_GetIP(frame));
    const LoadedObject* object = search.lookup.findObject(address);
    if (!object || search.lookup.isInDropin(address)) return _URC_NO_REASON;
    for (const char* systemLibrary : {"/libc.so", "/libdl.so", "/ld-linux"}) {
      if (std::strstr(object->getPath().c_str(), systemLibrary)) return _URC_NO_REASON;
    }
    search.caller = object;
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visitFrame, &search);
  return search.caller;
}

}  // namespace

void* findDefinition(const char* name, const char* version, const void* caller) {
  const Lookup lookup(name, version);
  if (void* global = caller ? nullptr : lookup.searchGlobalScope()) return global;
  const auto resolveFor = [&](const LoadedObject& object) {
    const std::optional<Reference> reference = lookup.findReference(object);
    return reference ? lookup.resolveReference(object, *reference) : nullptr;
  };
  const LoadedObject* callerObject = lookup.findObject(caller);
  if (void* definition = callerObject ? resolveFor(*callerObject) : nullptr) return definition;

  // After a tail call, or a call through a pointer, the reference is in another object. One that
  // the caller needs is the likeliest, and then the one that was loaded last.
  for (const LoadedObject& object : lookup.objects) {
    if (!callerObject || !callerObject->needs(object)) continue;
    if (void* definition = resolveFor(object)) return definition;
  }
  for (auto object = lookup.objects.rbegin(); object != lookup.objects.rend(); ++object) {
    if (void* definition = resolveFor(*object)) return definition;
  }
  // A later dlopen can give an object one more local scope.
  if (void* definition = lookup.searchGlobalScope()) return definition;
  for (const LoadedObject& object : lookup.objects) {
    if (void* definition = lookup.searchFrom(object)) return definition;
  }
  return nullptr;
}

void* findInSameObject(const void* sibling, const char* name) {
  const Lookup lookup(name, nullptr);
  const LoadedObject* object = lookup.findObject(sibling);
  void* definition = object ? lookup.searchFrom(*object) : nullptr;
  return definition && object->contains(definition) ? definition : nullptr;
}

void* resolveForDlsym(const char* name, void* entryPoint) {
  {
    const Lookup lookup(name, nullptr);
    if (lookup.searchGlobalScope()) return entryPoint;
    const LoadedObject* caller = findDlsymCaller(lookup);
    if (void* local = caller ? lookup.searchFrom(lookup.findRoot(*caller)) : nullptr) return local;
  }
  // Callers expect a null result to come with a dlerror(). From glibc 2.34 on, dlsym keeps that of
  // this failing search. Before, it would lose it, and a function is safer than a silent null.
  if (strverscmp(gnu_get_libc_version(), "2.34") < 0) return entryPoint;
  return dlsym(RTLD_NEXT, name) ? entryPoint : nullptr;
}

}  // namespace sgemm::dropin
