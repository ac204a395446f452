// One launch of a kernel, whose blocks run on every core.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <set>

#include "counters.h"
#include "memory.h"

namespace emulator {

using Extent = std::array<U32, 3>;

inline S64 volume(const Extent& size) { return S64{size[0]} * size[1] * size[2]; }
inline Extent coordinates(S64 index, const Extent& size) {
  return {U32(index % size[0]), U32(index / size[0] % size[1]), U32(index / size[0] / size[1])};
}

// What all the launches of one call share.
struct Session {
  using Time = std::chrono::steady_clock;
  Time::time_point started;
  double seconds = 0;
  std::atomic<double> lastFinish = 0;  // of a block, in seconds from the start
  S64 multiplyAdds = 0;
  std::set<std::string> kernelNames;         // of the launches so far
  std::atomic<bool> addsAtomically = false;  // floats, whose sum then depends on the order

  // When tracing, accesses are counted, nothing is printed and only this many blocks run.
  S64 tracedBlocks = 0;
  Region *a = nullptr, *c = nullptr;

  double elapsed() const { return std::chrono::duration<double>(Time::now() - started).count(); }
};

struct Launch {
  Session& session;
  const Program& program;
  Extent blocks, threads;
  S64 dynamicBytes;
  int smCount, residentBlocks;
  U64 gridSync;  // the workspace of a cooperative launch
  U32 firstSerial;
  // Whether streams order a block of an earlier launch before this one.
  std::function<bool(U32 serial)> follows;

  Trace trace = {};
  std::atomic<bool> stopped = false;

  // What a release has left at each global address.
  std::mutex mutex = {};
  std::map<U64, Clock> released = {};
  std::atomic<bool> anyReleased = false;

  // False if a finding stopped it.
  bool run();

  bool comesAfter(U32 serial) const { return serial < firstSerial && (!serial || follows(serial)); }
  // "thread (3, 1) of block 7"
  std::string describe(S64 block, int warp, int lane) const;
};

}  // namespace emulator
