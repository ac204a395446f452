#include <fcntl.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <stdexcept>

#include "sandbox.h"

namespace supervisor {
namespace {

// The interface of <linux/landlock.h>, which the toolchain's kernel headers predate.
constexpr long kCreateRuleset = 444, kAddRule = 445, kRestrictSelf = 446;
constexpr int kQueryVersion = 1, kPathBeneathRule = 1;

struct RulesetAttributes {
  std::uint64_t handledFileAccess, handledNetworkAccess, scoped;
};

struct [[gnu::packed]] PathBeneathAttributes {
  std::uint64_t allowedAccess;
  std::int32_t parentDescriptor;
};

constexpr std::uint64_t kExecute = 1 << 0, kWriteFile = 1 << 1, kReadFile = 1 << 2,
                        kReadDirectory = 1 << 3, kRemoveDirectory = 1 << 4, kRemoveFile = 1 << 5,
                        kMakeDirectory = 1 << 7, kMakeFile = 1 << 8, kRefer = 1 << 13,
                        kTruncate = 1 << 14, kAllAccess = (1 << 15) - 1;
constexpr std::uint64_t kScopeSignals = 1 << 1;

// Version 3 (Linux 6.2) is the first that restricts truncation, and 6 (6.12) adds signals.
constexpr int kMinVersion = 3, kScopeVersion = 6;

constexpr std::uint64_t kReadAccess = kExecute | kReadFile | kReadDirectory;
constexpr std::uint64_t kModifyAccess = kReadAccess | kWriteFile | kTruncate;
// Not links or pipes: the judge opens files in these directories with the user's own rights.
constexpr std::uint64_t kWriteAccess =
    kModifyAccess | kRemoveDirectory | kRemoveFile | kMakeDirectory | kMakeFile | kRefer;

// A path that does not exist is skipped.
void allowPath(int ruleset, const std::string& path, std::uint64_t access) {
  const int descriptor = open(path.c_str(), O_PATH | O_CLOEXEC);
  if (descriptor < 0) return;
  struct stat status;
  checkResult(fstat(descriptor, &status), "inspect " + path);
  if (!S_ISDIR(status.st_mode)) access &= kModifyAccess & ~kReadDirectory;
  const PathBeneathAttributes rule = {access, descriptor};
  checkResult(syscall(kAddRule, ruleset, kPathBeneathRule, &rule, 0), "allow " + path);
  close(descriptor);
}

// Root keeps only the right to read submissions that another user owns.
void dropCapabilities() {
  __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct sets[2] = {};
  checkResult(syscall(SYS_capget, &header, sets), "read the capabilities");
  const std::uint32_t retained = sets[0].permitted & 1 << CAP_DAC_OVERRIDE;
  sets[0] = {retained, retained, 0}, sets[1] = {};
  checkResult(syscall(SYS_capset, &header, sets), "drop the capabilities");
}

}  // namespace

void enterLandlock(const Options& options) {
  const long version =
      checkResult(syscall(kCreateRuleset, nullptr, 0, kQueryVersion), "use Landlock");
  if (version < kMinVersion) {
    throw std::runtime_error("Landlock has version " + std::to_string(version) +
                             ", and the sandbox needs version 3, from Linux 6.2");
  }
  const RulesetAttributes attributes = {kAllAccess, 0,
                                        version >= kScopeVersion ? kScopeSignals : 0};
  const int ruleset = checkResult(syscall(kCreateRuleset, &attributes, sizeof attributes, 0),
                                  "create a Landlock ruleset");
  for (const std::string& path : options.readablePaths) allowPath(ruleset, path, kReadAccess);
  for (const std::string& path : options.writablePaths) allowPath(ruleset, path, kWriteAccess);
  for (const std::string& path : options.devicePaths) allowPath(ruleset, path, kModifyAccess);
  // Other processes' entries hold their command lines. CUDA writes its threads' names here.
  allowPath(ruleset, "/proc/self", kModifyAccess);

  dropCapabilities();
  checkResult(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "set no_new_privs");
  checkResult(syscall(kRestrictSelf, ruleset, 0), "enter the Landlock domain");
  close(ruleset);
  std::vector<sock_filter> filter = makeSyscallFilter();
  const sock_fprog program = {static_cast<unsigned short>(filter.size()), filter.data()};
  checkResult(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), "install the seccomp filter");
}

}  // namespace supervisor
