// CUDA loads a kernel at its first launch, and that launch waits for the work of every stream.
// Which kernel `auto` takes depends on the free memory, so a program's warm-up cannot load them
// all.
#pragma once

namespace sgemm {

// Loads every kernel of the library into the current context, once.
void preloadKernels();

}  // namespace sgemm
