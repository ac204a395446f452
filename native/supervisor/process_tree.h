// The descendants of this process. It is a subreaper, so none can leave the tree by daemonizing.
#pragma once

#include <cstdint>

namespace supervisor {

std::uint64_t sumResidentBytes();

// Returns once every descendant has been killed and reaped.
void killDescendants();

}  // namespace supervisor
