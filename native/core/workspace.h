// The library's side of kernels/common/workspace.cuh.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/workspace.cuh"

namespace sgemm {

enum class Pool { Unbounded, Bounded };  // see Gpu

// Starts the accounts of a new call on this thread, which may hold up to `budget` bytes at once.
void beginWorkspaceAccounts(std::size_t budget = SIZE_MAX, Pool pool = Pool::Unbounded);

// The size of this thread's last request that could not be met.
std::size_t refusedWorkspaceBytes();

// What the current device's pools hold, in use or not.
std::size_t reservedWorkspaceBytes();

void releaseWorkspace();

}  // namespace sgemm
