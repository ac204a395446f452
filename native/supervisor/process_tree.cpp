#include "process_tree.h"

#include <dirent.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace supervisor {
namespace {

struct Process {
  pid_t pid, parent;
  std::uint64_t residentPages;
};

// False if the process has ended.
bool readStat(Process& process) {
  char text[1024];
  std::snprintf(text, sizeof text, "/proc/%d/stat", process.pid);
  std::FILE* file = std::fopen(text, "re");
  if (!file) return false;
  text[std::fread(text, 1, sizeof text - 1, file)] = '\0';
  std::fclose(file);
  // Field 2, the name, may hold any character. Field 4 is the parent and field 24 the resident set.
  const char* field = std::strrchr(text, ')');
  for (int index = 3; field && (field = std::strchr(field + 1, ' ')); ++index) {
    if (index == 4) process.parent = std::atoi(field);
    if (index == 24) return process.residentPages = std::atoll(field), true;
  }
  return false;
}

std::vector<Process> listDescendants() {
  std::vector<Process> all;
  if (DIR* directory = opendir("/proc")) {
    while (const dirent* entry = readdir(directory)) {
      Process process = {std::atoi(entry->d_name), 0, 0};
      if (process.pid > 0 && readStat(process)) all.push_back(process);
    }
    closedir(directory);
  }
  std::vector<Process> tree = {{getpid(), 0, 0}};
  for (std::size_t index = 0; index < tree.size(); ++index) {
    for (const Process& process : all) {
      if (process.parent == tree[index].pid) tree.push_back(process);
    }
  }
  return {tree.begin() + 1, tree.end()};
}

}  // namespace

std::uint64_t sumResidentBytes() {
  std::uint64_t pages = 0;
  for (const Process& process : listDescendants()) pages += process.residentPages;
  return pages * sysconf(_SC_PAGESIZE);
}

void killDescendants() {
  // A process may fork between the listing and the signal, so this repeats until no child is left.
  while (true) {
    pid_t reaped;
    while ((reaped = waitpid(-1, nullptr, WNOHANG | __WALL)) > 0) continue;
    if (reaped < 0) return;
    for (const Process& process : listDescendants()) kill(process.pid, SIGKILL);
    usleep(1000);
  }
}

}  // namespace supervisor
