// What a restriction of paths leaves open: sockets, files' metadata, and other processes' state.
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <cstddef>

#include "sandbox.h"

namespace supervisor {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#else
#error "the seccomp filter supports x86-64 and AArch64"
#endif

// From here on, numbers are the same on every architecture. They include io_uring and new ways to
// change metadata. All but two fail as on an older kernel, which every library allows for.
constexpr std::uint32_t kFirstRecentSyscall = 424, kClone3 = 435, kFaccessat2 = 439;

// clang-format off
constexpr std::uint32_t kDeniedSyscalls[] = {
    SYS_connect,
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat,
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
    SYS_symlinkat, SYS_mknodat, SYS_inotify_add_watch,
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl,
    SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_open, SYS_mq_unlink,
    SYS_add_key, SYS_request_key, SYS_keyctl, SYS_unshare,
#ifdef __x86_64__
    SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat, SYS_symlink, SYS_mknod,
#endif
};
// clang-format on

constexpr sock_filter kAllow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
constexpr sock_filter kDeny = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM);
constexpr sock_filter kUnimplemented = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS);

constexpr sock_filter loadWord(std::uint32_t offset) {
  return BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset);
}
constexpr sock_filter loadArgument(std::uint32_t index) {
  return loadWord(offsetof(seccomp_data, args) + index * sizeof(std::uint64_t));
}
// The counts are of instructions to skip.
constexpr sock_filter branchOnEqual(std::uint32_t value, std::uint8_t equalCount,
                                    std::uint8_t otherCount) {
  return BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, equalCount, otherCount);
}

}  // namespace

std::vector<sock_filter> makeSyscallFilter() {
  std::vector<sock_filter> filter = {loadWord(offsetof(seccomp_data, arch)),
                                     branchOnEqual(kArchitecture, 1, 0), kUnimplemented,
                                     loadWord(offsetof(seccomp_data, nr))};
  const auto addRule = [&](std::uint32_t number, std::initializer_list<sock_filter> body) {
    filter.push_back(branchOnEqual(number, 0, body.size()));
    filter.insert(filter.end(), body);
  };
  for (const std::uint32_t number : kDeniedSyscalls) addRule(number, {kDeny});
  for (const std::uint32_t number : {kClone3, kFaccessat2}) addRule(number, {kAllow});
  // CUDA does not start without a Unix socket. One that needs a connection can reach nothing.
  constexpr std::uint32_t kTypeMask = 0xf;
  for (const std::uint32_t number : {SYS_socket, SYS_socketpair}) {
    addRule(number,
            {loadArgument(0), branchOnEqual(AF_UNIX, 0, 4), loadArgument(1),
             BPF_STMT(BPF_ALU | BPF_AND | BPF_K, kTypeMask), branchOnEqual(SOCK_STREAM, 2, 0),
             branchOnEqual(SOCK_SEQPACKET, 1, 0), kDeny, kAllow});
  }
  addRule(SYS_prlimit64, {loadArgument(0), branchOnEqual(0, 1, 0), kDeny, kAllow});
  filter.insert(filter.end(), {BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, kFirstRecentSyscall, 0, 1),
                               kUnimplemented, kAllow});
  return filter;
}

}  // namespace supervisor
