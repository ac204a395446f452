// Device memory. Each allocation and each shared array lies alone in the middle of a wide slot of
// addresses, so an access that overshoots is still known to have meant that one. No slot is mapped
// on the host, so host code that follows a device pointer crashes, as it does beside a GPU.
#pragma once

#include <memory>
#include <string>

#include "../ptx/program.h"
#include "ordering.h"

namespace emulator {

// What is known of a value. From kFirstOrigin on, it is undefined, and the number is the id of the
// instruction that first used something that was never written.
using Origin = U32;
constexpr Origin kNeverWritten = 0, kDefined = 1, kFirstOrigin = 2;

// Zeroed memory that takes no room until it is touched.
class Pages {
 public:
  explicit Pages(S64 bytes);
  ~Pages();
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  template <typename T>
  T* as() const {
    return static_cast<T*>(start_);
  }

 private:
  void* start_;
  S64 bytes_;
};

struct Region {
  std::string name;
  Space space = Space::Global;
  U64 address = 0;
  char* data = nullptr;
  S64 bytes = 0;

  // One of each for every 2^shift bytes. A region that is only read has neither.
  int shift = 2;
  Origin* origins = nullptr;
  History* histories = nullptr;
  bool startsDefined = false;

  // For A, B and C: the shape, in elements, and the bytes of guard zone on either side.
  S64 rows = 0, cols = 0, stride = 0;
  int elementBytes = 4;
  bool isColumnMajor = false;
  S64 before = 0, after = 0;

  std::vector<std::unique_ptr<Pages>> owned;

  Region(std::string name, Space space, S64 bytes, char* data = nullptr);
  // Makes it writable, and tracked in steps of `grain` bytes.
  void track(int grain);
  // Records a write by the host.
  void define(S64 offset, S64 count);

  bool holds(S64 offset, int count) const {
    if (offset < 0 || offset + count > bytes) return false;
    const S64 extent = isColumnMajor ? rows : cols;
    return stride == extent || offset % (elementBytes * stride) + count <= elementBytes * extent;
  }
  S64 getIndex(S64 row, S64 col) const {
    return isColumnMajor ? col * stride + row : row * stride + col;
  }
  // The row and the column of the element at a byte offset, which may be outside the matrix.
  std::pair<S64, S64> locate(S64 offset) const;
  // "A[3][130]", or "byte 4096 of tileA".
  std::string describe(S64 offset) const;
};

// Shared and local addresses have 32 bits. A generic address adds one of these to them.
constexpr U64 kSharedWindow = U64{1} << 60, kLocalWindow = U64{1} << 61;
constexpr int kSharedSlotBits = 24;
constexpr S64 kWindowMiddle = S64{1} << (kSharedSlotBits - 1);

constexpr U64 sharedAddress(int variable, S64 offset) {
  return (U64(variable) << kSharedSlotBits) + kWindowMiddle + offset;
}

// Gives a region its address: a device's, `misalignment` bytes past a boundary, or its own if the
// host may use it too. Returns null when there is no slot left.
Region* mapRegion(std::unique_ptr<Region> region, bool onHost = false, int misalignment = 0);
void unmapRegion(Region* region);

// The global region that an address belongs to or overshoots, if any.
Region* regionAt(U64 address);

}  // namespace emulator
