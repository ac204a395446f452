#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "sandbox.h"

namespace supervisor {

std::vector<std::string> makeBubblewrapCommand(const Options& options) {
  const std::vector<sock_filter> filter = makeSyscallFilter();
  const int descriptor = checkResult(memfd_create("seccomp", 0), "create the filter's file");
  checkResult(pwrite(descriptor, filter.data(), filter.size() * sizeof filter[0], 0),
              "write the seccomp filter");
  std::vector<std::string> command = {options.sandbox, "--unshare-all", "--die-with-parent",
                                      "--cap-drop",    "ALL",           "--proc",
                                      "/proc",         "--seccomp",     std::to_string(descriptor)};
  const auto bindPaths = [&](const char* flag, const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      const auto isAncestor = [&](const std::string& other) {
        return path.rfind(other + "/", 0) == 0;
      };
      if (isAncestor("/proc") || std::any_of(paths.begin(), paths.end(), isAncestor)) continue;
      command.insert(command.end(), {flag, path, path});
    }
  };
  bindPaths("--ro-bind-try", options.readablePaths);
  bindPaths("--bind-try", options.writablePaths);
  bindPaths("--dev-bind-try", options.devicePaths);
  command.insert(command.end(), {"--remount-ro", "/", "--"});
  command.insert(command.end(), options.command.begin(), options.command.end());
  return command;
}

}  // namespace supervisor
