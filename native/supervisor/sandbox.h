// Restricts a command to the paths of its options, with no network. The file system is restricted
// by Landlock or by bubblewrap, and the rest by one seccomp filter.
#pragma once

#include <linux/filter.h>

#include "options.h"

namespace supervisor {

// Restricts this process and its descendants for good.
void enterLandlock(const Options& options);

// The bwrap command that runs options.command under the same restrictions.
std::vector<std::string> makeBubblewrapCommand(const Options& options);

std::vector<sock_filter> makeSyscallFilter();

}  // namespace supervisor
