// Runs a command under limits of time and memory, and optionally in a sandbox. However the command,
// this program or its parent ends, none of the command's processes is left.
//
//   supervisor [--parent=PID] [--seconds=S] [--mebibytes=M] [--sandbox=landlock|BWRAP]
//              [--read=PATH]... [--write=PATH]... [--device=PATH]... -- COMMAND...
//
// It ends as the command did, or with one of the exit codes below.
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <stdexcept>

#include "process_tree.h"
#include "sandbox.h"

namespace supervisor {
namespace {

// lib/emulate/supervisor.ts has the same codes. A command's own use of them becomes 1.
constexpr int kMemoryLimitExit = 123, kTimeLimitExit = 124, kStartFailureExit = 125;
constexpr timespec kPollInterval = {0, 100'000'000};

Options parseOptions(char** argv) {
  Options options;
  for (++argv; *argv && *argv != std::string("--"); ++argv) {
    const std::string argument = *argv, flag = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(argument.find('=') + 1);
    if (flag == "--parent") {
      options.parent = std::stoi(value);
    } else if (flag == "--seconds") {
      options.timeoutSeconds = std::stod(value);
    } else if (flag == "--mebibytes") {
      options.mebibytes = std::stoull(value);
    } else if (flag == "--sandbox") {
      options.sandbox = value;
    } else if (flag == "--read") {
      options.readablePaths.push_back(value);
    } else if (flag == "--write") {
      options.writablePaths.push_back(value);
    } else if (flag == "--device") {
      options.devicePaths.push_back(value);
    } else {
      throw std::runtime_error("unknown flag " + flag);
    }
  }
  while (*argv && *++argv) options.command.push_back(*argv);
  if (options.command.empty()) throw std::runtime_error("the command after -- is missing");
  return options;
}

bool usesBubblewrap(const Options& options) {
  return !options.sandbox.empty() && options.sandbox != "landlock";
}

void lowerLimit(int resource, rlim_t value) {
  const rlimit limit = {value, value};
  setrlimit(resource, &limit);  // It fails only if the limit is lower already.
}

[[noreturn]] void executeCommand(const Options& options) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (options.mebibytes) lowerLimit(RLIMIT_FSIZE, options.mebibytes << 20);
  if (!options.sandbox.empty()) {
    setsid();  // leaves the terminal and the user's process group
    constexpr int kMaxInheritedDescriptor = 1023;
    for (int descriptor = 3; descriptor <= kMaxInheritedDescriptor; ++descriptor) {
      fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
  }
  if (options.sandbox == "landlock") enterLandlock(options);
  std::vector<std::string> command =
      usesBubblewrap(options) ? makeBubblewrapCommand(options) : options.command;
  std::vector<char*> argv;
  for (std::string& argument : command) argv.push_back(argument.data());
  argv.push_back(nullptr);
  checkResult(execvp(argv[0], argv.data()), "run " + command[0]);
  std::abort();
}

// Throws if the command could not be executed. The child reports that through a pipe, which a
// successful exec closes.
pid_t startCommand(const Options& options, const sigset_t& signalMask) {
  int errorPipe[2];
  checkResult(pipe2(errorPipe, O_CLOEXEC), "create a pipe");
  const pid_t child = checkResult(fork(), "create a process");
  if (child == 0) {
    try {
      sigprocmask(SIG_SETMASK, &signalMask, nullptr);
      executeCommand(options);
    } catch (const std::exception& error) {
      dprintf(errorPipe[1], "%s", error.what());
      _exit(1);
    }
  }
  // A Landlock rule is tied to an inode, and /proc replaces one that nothing holds open.
  open(("/proc/" + std::to_string(child)).c_str(), O_PATH);
  close(errorPipe[1]);
  char message[512];
  const ssize_t length = read(errorPipe[0], message, sizeof message);
  if (length > 0) throw std::runtime_error(std::string(message, length));
  return child;
}

// An exit code, or the negative of a signal's number.
int decodeStatus(int status, const Options& options) {
  if (WIFSIGNALED(status)) return -WTERMSIG(status);
  const int code = WEXITSTATUS(status);
  if (usesBubblewrap(options) && code > 128 && code <= 128 + SIGSYS) return 128 - code;
  return code >= kMemoryLimitExit && code <= kStartFailureExit ? 1 : code;
}

int superviseCommand(const Options& options) {
  sigset_t signals, originalMask;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&signals, number);
  sigprocmask(SIG_BLOCK, &signals, &originalMask);
  checkResult(prctl(PR_SET_CHILD_SUBREAPER, 1), "become a subreaper");
  lowerLimit(RLIMIT_CORE, 0);

  const auto startTime = std::chrono::steady_clock::now();
  const pid_t child = startCommand(options, originalMask);
  while (true) {
    const int signalNumber = sigtimedwait(&signals, nullptr, &kPollInterval);
    if (signalNumber > 0 && signalNumber != SIGCHLD) return -signalNumber;
    int status;
    for (pid_t reaped; (reaped = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (reaped == child) return decodeStatus(status, options);
    }
    if (options.parent && getppid() != options.parent) return -SIGHUP;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - startTime;
    if (options.timeoutSeconds && elapsed.count() > options.timeoutSeconds) return kTimeLimitExit;
    // A limit on address space would stop V8 and CUDA, which reserve far more than they use.
    if (options.mebibytes && sumResidentBytes() > options.mebibytes << 20) return kMemoryLimitExit;
  }
}

}  // namespace
}  // namespace supervisor

int main(int, char** argv) {
  using namespace supervisor;
  int result = kStartFailureExit;
  try {
    result = superviseCommand(parseOptions(argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  killDescendants();
  if (result >= 0) return result;

  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, -result);
  signal(-result, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
  raise(-result);
  return 128 - result;
}
