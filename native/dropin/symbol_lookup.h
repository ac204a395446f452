// Repeats the dynamic loader's search for a symbol, as it would have gone without the drop-in.
#pragma once

namespace sgemm::dropin {

// The function that a call from the address `caller` was meant for, or null if the process has
// none. `version` is null if the reference has none. With a null `caller` the global scope comes
// first.
void* findDefinition(const char* name, const char* version, const void* caller);

// The definition of `name` in the object that holds the address `sibling`, or null.
void* findInSameObject(const void* sibling, const char* name);

// What dlsym returns for `name`: `entryPoint` if the global scope has a definition for it to stand
// in for, and otherwise what dlsym's caller would have found.
void* resolveForDlsym(const char* name, void* entryPoint);

}  // namespace sgemm::dropin
