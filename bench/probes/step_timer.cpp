// Linked with --wrap, it times each b2World::Step as the program itself would, and prints the
// times.

#include <chrono>
#include <cstdio>
#include <vector>

namespace {

struct Times {
  std::vector<long> durations_ns;
  ~Times() {
    for (const long duration_ns : durations_ns) std::fprintf(stderr, "%ld\n", duration_ns);
  }
} times;

}  // namespace

extern "C" void __real__ZN7b2World4StepEfii(void* world, float step, int velocity, int position);

extern "C" void __wrap__ZN7b2World4StepEfii(void* world, float step, int velocity, int position) {
  const auto start = std::chrono::steady_clock::now();
  __real__ZN7b2World4StepEfii(world, step, velocity, position);
  times.durations_ns.push_back((std::chrono::steady_clock::now() - start).count());
}
