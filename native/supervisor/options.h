// The supervisor's command line, which lib/emulate/supervisor.ts writes.
#pragma once

#include <sys/types.h>

#include <cerrno>
#include <cstdint>
#include <string>
#include <system_error>
#include <vector>

namespace supervisor {

struct Options {
  pid_t parent = 0;             // the command is killed when this process is no longer the parent
  double timeoutSeconds = 0;    // 0 for no limit
  std::uint64_t mebibytes = 0;  // for resident memory in total and for each file; 0 for no limit
  std::string sandbox;          // empty for none, "landlock", or the path of bwrap
  std::vector<std::string> readablePaths, writablePaths, devicePaths;
  std::vector<std::string> command;
};

// Returns the result of a system call, or throws with errno if it is negative.
inline long checkResult(long result, const std::string& action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot " + action);
  return result;
}

}  // namespace supervisor
