// Hosts one kernel and runs it on request. lib/emulate/machine.ts describes the protocol.
#include <malloc.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iostream>

#include "../harness/sgemm_harness.h"
#include "guest.h"
#include "matrices.h"
#include "replies.h"

namespace emulator {
namespace {

using sgemm::Gemm;
using sgemm::Index;

// False if it has answered already.
bool multiply(const Gemm& g) {
  if (const char* reason = guestRefuses(g)) return answer({{"refused", reason}}), false;
  session.started = Session::Time::now();
  session.lastFinish = 0, session.kernelNames.clear(), session.addsAtomically = false;
  session.multiplyAdds = g.m * g.n * g.k;
  const cudaError_t error = callGuest(g);
  cudaDeviceSynchronize();
  if (error == cudaSuccess) return cudaGetLastError(), true;
  report({Gravity::Undefined, "bad-call",
          std::string("The call returned ") + cudaGetErrorName(error) + "."});
  abandon();
}

void reportUndefinedResults(const Region& c) {
  const Origin *origins = c.origins, *end = origins + (c.bytes >> c.shift);
  const Origin* found =
      std::find_if(origins, end, [](Origin each) { return each >= kFirstOrigin; });
  if (found != end)
    report(undefinedValue(*found, "reaches " + c.describe((found - origins) << c.shift)));
}

void run(const char* path) {
  Gemm g;
  std::string gate;
  Index starts[3], floats;
  int integers;
  std::cin >> gate >> integers >> g.m >> g.n >> g.k >> g.alpha >> g.beta >> g.lda >> g.ldb >>
      g.ldc >> starts[0] >> starts[1] >> starts[2] >> floats;
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  std::vector<float> arena(floats);
  file.read(reinterpret_cast<char*>(arena.data()), floats * sizeof(float));
  const std::vector<float> before = arena;

  Gemm converted = g;
  const Matrices matrices(converted, &arena, starts);
  if (!multiply(converted)) return;
  matrices.storeChanges();
  reportUndefinedResults(*session.c);
  std::vector<double> findings(3 * g.m * g.n);
  if (sgemm_judge(gate.c_str(), integers, g.m, g.n, g.k, g.alpha, &before[starts[0]], g.lda,
                  &before[starts[1]], g.ldb, g.beta, &before[starts[2]], &arena[starts[2]], g.ldc,
                  findings.data()) != SGEMM_OK) {
    throw std::invalid_argument("there is no gate " + gate);
  }
  file.seekp(0).write(reinterpret_cast<char*>(arena.data()), floats * sizeof(float));
  file.write(reinterpret_cast<char*>(findings.data()), findings.size() * sizeof(double)).flush();
  answer({{"addsAtomically", session.addsAtomically.load()},
          {"kernelNames",
           std::vector<std::string>(session.kernelNames.begin(), session.kernelNames.end())}});
}

void trace() {
  Gemm g = {};
  std::cin >> g.m >> g.n >> g.k >> session.tracedBlocks;
  g.alpha = 1, g.lda = g.k, g.ldb = g.ldc = g.n;
  const Matrices matrices(g, nullptr, {});
  if (multiply(g)) answer({});
  session.tracedBlocks = 0, traces.clear();
}

}  // namespace
}  // namespace emulator

int main(int argc, char** argv) {
  if (argc != 3) return std::cerr << "usage: emulator SETUP ARENA\n", 2;
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // an endless kernel must not outlive whoever started it
  // Each launch needs megabytes of registers, and fresh pages would cost more than running it.
  mallopt(M_MMAP_THRESHOLD, 32 << 20), mallopt(M_TRIM_THRESHOLD, 512 << 20);
  try {
    std::ifstream setup(argv[1]);
    emulator::loadGuest(setup);
  } catch (const std::exception& error) {
    return std::cerr << error.what() << "\n", 2;
  }
  emulator::answer({});
  for (std::string request; std::cin >> request;)
    request == "run" ? emulator::run(argv[2]) : emulator::trace();
  std::_Exit(EXIT_SUCCESS);
}
