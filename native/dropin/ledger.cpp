#include "ledger.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace sgemm::dropin {
namespace {

// Calls of shapes for which there is no more room are counted without their shape, in the first
// few.
constexpr std::size_t kShapeless = 512, kMostProbes = 64;

Slot* ledger() {
  static Slot* const slots = []() -> Slot* {
    const char* path = std::getenv("SGEMM_DROPIN_LEDGER");
    const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0) return nullptr;
    struct stat facts;
    const bool fits = fstat(file, &facts) == 0 && facts.st_size == kSlots * sizeof(Slot);
    void* memory = fits ? mmap(nullptr, facts.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                        : MAP_FAILED;
    close(file);
    return memory == MAP_FAILED ? nullptr : static_cast<Slot*>(memory);
  }();
  return slots;
}

Slot* slotFor(const char* kind, const char* function, const Product& p, const char* detail,
              bool shapeless = false) {
  std::uint64_t key = 0;
  const auto add = [&key](std::uint64_t x) { key = (key ^ key >> 29 ^ x) * 0x9e3779b97f4a7c15; };
  for (const char* text : {kind, function, detail}) {
    do add(*text);
    while (*text++);
  }
  for (const Index x : {p.m, p.n, p.k, p.batch, Index{p.transA + 2 * p.transB}}) add(x);
  key |= 1;  // 0 marks a free slot

  const std::size_t first = shapeless ? 0 : kShapeless;
  const std::size_t count = shapeless ? kShapeless : kSlots - kShapeless;
  for (std::size_t probe = 0; probe < kMostProbes; ++probe) {
    Slot& slot = ledger()[first + ((key >> 32) + probe) % count];
    std::uint64_t found = slot.key;
    if (found == 0 && slot.key.compare_exchange_strong(found, key)) {
      std::snprintf(slot.text, sizeof slot.text, "%s\t%s\t%lld\t%lld\t%lld\t%c%c\t%lld\t%s", kind,
                    function, 0LL + p.m, 0LL + p.n, 0LL + p.k, "NT"[p.transA], "NT"[p.transB],
                    0LL + p.batch, detail);
      return &slot;
    }
    if (found == key) return &slot;
  }
  return shapeless ? nullptr : slotFor(kind, function, Product{}, detail, true);
}

template <typename Change>
void update(std::atomic<double>& value, Change change) {
  double old = value;
  while (!value.compare_exchange_weak(old, change(old))) continue;
}

}  // namespace

void record(const char* function, const Product& p, Answer answer, const char* detail) {
  constexpr const char* kKinds[] = {"taken", "passed", "failed"};
  Slot* slot = ledger() ? slotFor(kKinds[int(answer)], function, p, detail) : nullptr;
  if (!slot) return;
  ++slot->calls;
  if (p.m < 0 || p.n < 0 || p.k < 0 || p.batch < 0) return;
  update(slot->flops, [&](double sum) { return sum + 2.0 * p.m * p.n * p.k * p.batch; });
}

void record(const char* function, const Product& p, const SpotCheck& check) {
  Slot* slot = ledger() ? slotFor("checked", function, p, "") : nullptr;
  if (!slot) return;
  ++slot->calls;
  // NaN is the worst error of all.
  const auto worse = [](double x) { return [x](double y) { return x != x || x > y ? x : y; }; };
  update(slot->ourError, worse(check.ourError));
  update(slot->cublasError, worse(check.cublasError));
}

bool isDueForCheck(const char* function, const Product& p) {
  Slot* slot = ledger() ? slotFor("offered", function, p, "") : nullptr;
  if (!slot) return false;
  std::uint64_t nth = ++slot->calls;
  while (nth % 16 == 0) nth /= 16;
  return nth == 1;
}

}  // namespace sgemm::dropin
