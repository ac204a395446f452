// Tensor cores: mma.sync, WMMA and ldmatrix. WMMA's fragments have mma.sync's layout, as they do
// from sm_80 on. A product is summed exactly and rounded once, which is never worse than a GPU.
#include <algorithm>

#include "../machine/access.h"
#include "../machine/block.h"
#include "bind.h"
#include "formats.h"

namespace emulator {
namespace {

enum Role { kA, kB, kC };
constexpr int kMostElements = 512, kRowBytes = 16;

// A matrix spread over the registers of a warp, in blocks of 8 rows or columns.
struct Fragment {
  Role role;
  Type type;
  int rows, cols;
  int perRegister, registers;

  Fragment(Role role, const Type& type, const int (&shape)[3])
      : role(role),
        type(type),
        rows(role == kB ? shape[2] : shape[0]),
        cols(role == kA ? shape[2] : shape[1]),
        perRegister(4 / type.bytes),
        registers(rows * cols / perRegister / kLanes) {}

  // The row and column of an element. WMMA may hold a fragment twice over.
  std::pair<int, int> place(int reg, int element, int lane) const {
    const int group = lane / 4, member = lane % 4;
    reg %= registers;
    if (role == kB) {
      const int blocks = rows / (4 * perRegister);
      return {(reg % blocks * 4 + member) * perRegister + element, reg / blocks * 8 + group};
    }
    const int blocks = rows / 8, width = role == kA ? perRegister : 2;
    const int index = reg * perRegister + element, block = index / width;
    return {block % blocks * 8 + group, (block / blocks * 4 + member) * width + index % width};
  }

  template <typename Visit>
  void forEach(int count, Visit visit) const {
    const auto [down, across] = place(0, 0, 1);  // from one lane of a group to the next
    for (int reg = 0; reg < count; ++reg) {
      for (int element = 0; element < perRegister; ++element) {
        const auto [row, col] = place(reg, element, 0);
        for (int group = 0; group < 8; ++group) {
          for (int member = 0; member < 4; ++member) {
            visit(reg, element, 4 * group + member, row + (down ? member * down : group),
                  col + (down ? group : member * across));
          }
        }
      }
    }
  }
};

void requireWholeWarp(Warp& warp, const Instruction& i, Mask lanes) {
  if (lanes == kAllLanes) return;
  stop(warp.finding(Gravity::Fault, "partial-warp",
                    "Only " + std::to_string(laneCount(lanes)) + " lanes of " +
                        warp.who(kWholeWarp) + " reach {at}, which takes all 32.",
                    i));
}

// The results are defined, but for those that setElement is told are not.
void markResults(Warp& warp, const Instruction& i) {
  for (const int result : i.out) warp.mark(result, kAllLanes);
}

inline void setElement(Warp& warp, int number, int lane, int element, int bytes, U64 bits,
                       Origin origin) {
  U64& word = warp[number][lane];
  word = element ? (word & 0xffff) | bits << 8 * bytes : bits;
  if (origin != kDefined) warp.mark(number, bit(lane), kAllLanes, origin);
}

// The instruction's `type` is D's, `from` is A's and B's, and `mode` is the bytes of an element of
// C.
void multiply(Warp& warp, const Instruction& i, Mask lanes) {
  requireWholeWarp(warp, i, lanes);
  const Fragment a(kA, i.from, i.shape), b(kB, i.from, i.shape), d(kC, i.type, i.shape);
  const Fragment c(kC, Type(i.mode == 2 ? "f16" : "f32"), i.shape);
  double left[kMostElements], right[kMostElements], sums[kMostElements];
  Origin ofRow[kLanes] = {}, ofCol[kLanes] = {}, ofSum[kMostElements];
  const bool tainted = std::any_of(i.in.begin(), i.in.end(),
                                   [&](int number) { return warp.taint(number).undefined; });
  const auto gather = [&](const Fragment& f, int first, double* values, auto originAt) {
    f.forEach(f.registers, [&](int reg, int element, int lane, int row, int col) {
      values[row * f.cols + col] = valueOf(f.type, warp[i.in[first + reg]][lane], element);
    });
    f.forEach(tainted ? f.registers : 0, [&](int reg, int, int lane, int row, int col) {
      originAt(row, col, warp.originOf(i.in[first + reg], lane));
    });
  };
  gather(a, 0, left, [&](int row, int, Origin x) { ofRow[row] = std::max(ofRow[row], x); });
  gather(b, i.variant, right,
         [&](int, int col, Origin x) { ofCol[col] = std::max(ofCol[col], x); });
  gather(c, i.in.size() - c.registers, sums,
         [&](int row, int col, Origin x) { ofSum[row * c.cols + col] = x; });
  for (int row = 0; row < a.rows; ++row) {
    // Eight columns at a time, so that their sums stay in registers.
    for (int first = 0; first < b.cols; first += 8) {
      double part[8];
      std::copy_n(&sums[row * b.cols + first], 8, part);
      for (int k = 0; k < a.cols; ++k) {
        const double x = left[row * a.cols + k];
#pragma GCC unroll 1  // Unrolled first, it is vectorised along k instead, which is slower.
        for (int col = 0; col < 8; ++col) part[col] += x * right[k * b.cols + first + col];
      }
      std::copy_n(part, 8, &sums[row * b.cols + first]);
    }
  }
  markResults(warp, i);
  d.forEach(d.registers, [&](int reg, int element, int lane, int row, int col) {
    const int at = row * d.cols + col;
    setElement(warp, i.out[reg], lane, element, d.type.bytes, encode(d.type, sums[at]),
               tainted ? std::max({ofRow[row], ofCol[col], ofSum[at]}) : kDefined);
  });
  if (!warp.block.launch.session.tracedBlocks) return;
  Site& site = warp.block.trace.site(i, "tensor");
  site.requests += 1, site.multiplyAdds += a.rows * a.cols * b.cols;
}

// The accesses that ptxas makes of a fragment: one for each register, or for each pair of floats
// of a row-major C. Halves that lie the wrong way are loaded as they lie, and then transposed.
template <typename AddressOf>
void traceFragment(Warp& warp, const Instruction& i, const Fragment& f, AddressOf addressOf) {
  const bool asItLies = (f.role == kB) == bool(i.variant);
  const int step = f.role == kC && asItLies && f.perRegister == 1 ? 2 : 1;
  for (int reg = 0; reg < f.registers; reg += step) {
    U64 addresses[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) {
      const auto [row, col] = f.place(reg, 0, lane);
      const bool turned = !asItLies && f.perRegister == 2;
      addresses[lane] =
          turned ? addressOf(row / 8 * 8 + col % 8, col / 8 * 8 + row % 8) : addressOf(row, col);
    }
    traceRequest(warp, i, i.space, addresses, kAllLanes, 4 * step, i.out.empty());
  }
}

// wmma.load {registers}, [address], stride and wmma.store [address], {registers}, stride. `mode` is
// the role, and `variant` is set for column-major.
void moveFragment(Warp& warp, const Instruction& i, Mask lanes) {
  requireWholeWarp(warp, i, lanes);
  const Fragment f(Role(i.mode), i.type, i.shape);
  const bool stores = i.out.empty(), hasStride = i.in.size() > (stores ? f.registers + 1u : 1u);
  const int bytes = i.type.bytes;
  const S64 stride = hasStride ? int(warp[i.in.back()][0]) : i.variant ? f.rows : f.cols;
  const U64 start = addressIn(warp, i, 0);
  for (int lane = 1; lane < kLanes; ++lane) {
    if (U32(addressIn(warp, i, lane)) == U32(start)) continue;
    stop(warp.finding(Gravity::Fault, "partial-warp",
                      "The lanes of " + warp.who(kWholeWarp) +
                          " give different addresses on {at}, and WMMA takes one for all.",
                      i));
  }
  if (stride * bytes % kRowBytes || start % kRowBytes) {
    const std::string which = stride * bytes % kRowBytes
                                  ? "The stride on {at} is " + std::to_string(stride) +
                                        " elements, or " + std::to_string(stride * bytes) +
                                        " bytes,"
                                  : "The address on {at} is one";
    stop(warp.finding(Gravity::Fault, "wmma-layout", which + " which is no multiple of 16 bytes.",
                      i));
  }
  const auto addressOf = [&](int row, int col) {
    return start + bytes * (i.variant ? col * stride + row : row * stride + col);
  };
  // The elements, in the order in which they lie in memory.
  U64 bits[kMostElements] = {};
  Origin origins[kMostElements];
  const int length = i.variant ? f.rows : f.cols, perAccess = kRowBytes / bytes;
  const auto indexOf = [&](int row, int col) {
    return i.variant ? col * length + row : row * length + col;
  };
  f.forEach(stores ? f.registers : 0, [&](int reg, int element, int lane, int row, int col) {
    bits[indexOf(row, col)] = warp[i.in[1 + reg]][lane] >> 16 * element;
    origins[indexOf(row, col)] = warp.originOf(i.in[1 + reg], lane);
  });
  for (int first = 0; first < f.rows * f.cols; first += perAccess) {
    const U64 address = start + bytes * (first / length * stride + first % length);
    Access access(warp, i, kWholeWarp, i.space, address, kRowBytes, stores);
    for (int at = first, offset = 0; offset < kRowBytes; ++at, offset += bytes) {
      if (stores) {
        access.write(bits[at], offset, bytes, origins[at]);
      } else {
        origins[at] = access.read(bits[at], offset, bytes);
      }
    }
  }
  markResults(warp, i);
  f.forEach(i.out.size(), [&](int reg, int element, int lane, int row, int col) {
    const int at = indexOf(row, col);
    setElement(warp, i.out[reg], lane, element, bytes, bits[at], origins[at]);
  });
  if (warp.block.launch.session.tracedBlocks) traceFragment(warp, i, f, addressOf);
}

// Lane l names row l % 8 of block l / 8. `variant` is set to transpose each block.
void loadMatrices(Warp& warp, const Instruction& i, Mask lanes) {
  requireWholeWarp(warp, i, lanes);
  U64 rows[kLanes];
  for (std::size_t row = 0; row < 8 * i.out.size(); ++row) rows[row] = addressIn(warp, i, row);
  markResults(warp, i);
  for (std::size_t block = 0; block < i.out.size(); ++block) {
    U64 bits[8][8] = {}, words[kLanes];
    Origin origins[8][8];
    for (int row = 0; row < 8; ++row) {
      Access access(warp, i, kWholeWarp, i.space, rows[8 * block + row], kRowBytes, false);
      for (int col = 0; col < 8; ++col) origins[row][col] = access.read(bits[row][col], 2 * col, 2);
    }
    for (int lane = 0; lane < kLanes; ++lane) {
      words[lane] = rows[8 * block + lane / 4] + lane % 4 * 4;
      for (int element = 0; element < 2; ++element) {
        int row = lane / 4, col = lane % 4 * 2 + element;
        if (i.variant) std::swap(row, col);
        setElement(warp, i.out[block], lane, element, 2, bits[row][col], origins[row][col]);
      }
    }
    if (warp.block.launch.session.tracedBlocks)
      traceRequest(warp, i, i.space, words, kAllLanes, 4, false);
  }
}

bool fits(const Type& type) { return type.real() && type.bytes <= 4; }

Instruction::Run bindMma(Instruction& i, Opcode& opcode) {
  opcode.ignore({"row", "col"});
  i.type = opcode.takeType(), i.from = opcode.takeType();
  Type c = opcode.takeType();
  // WMMA on halves names only the types of D and C.
  c.bytes ? void(c = opcode.takeType()) : void((c = i.from, i.from = Type("f16")));
  i.mode = c.bytes, i.variant = opcode.operandSizes.at(1);
  const bool isVolta = i.shape[0] == 8 && i.shape[1] == 8;
  return fits(i.type) && fits(i.from) && !isVolta ? multiply : nullptr;
}

}  // namespace

Instruction::Run bindTensor(Instruction& i, Opcode& opcode) {
  if (!opcode.take("sync") || !opcode.takeShape(i.shape)) return nullptr;
  opcode.ignore({"aligned"});
  i.flow = Instruction::Converge, i.ownsTaint = true, i.space = opcode.takeSpace();
  if (opcode.name == "ldmatrix") {
    opcode.ignore({"x1", "x2", "x4"});
    return i.variant = opcode.take("trans"), opcode.take("b16") ? loadMatrices : nullptr;
  }
  if (opcode.name == "mma" || (opcode.name == "wmma" && opcode.take("mma"))) {
    return bindMma(i, opcode);
  }
  if (opcode.name != "wmma" || opcode.takeOneOf({"load", "store"}) < 0) return nullptr;
  i.mode = std::min<int>(opcode.takeOneOf({"a", "b", "c", "d"}), kC);
  i.variant = opcode.takeOneOf({"row", "col"}), i.type = opcode.takeType();
  return fits(i.type) ? moveFragment : nullptr;
}

}  // namespace emulator
