#include "workload.h"

#include <cstring>
#include <map>

#include "hookline/testing/all_zones.h"
#include "hookline/testing/scripted_trace.h"
#include "oracle.h"

namespace hookline::testing {
namespace {

constexpr std::string_view kSource = R"(
  #include <fcntl.h>
  #include <sys/mman.h>
  volatile unsigned long* steps;
  volatile int stop;
  int pause_us, last_steps;
  ZONE unsigned Next(unsigned state) { Work(); return state * 1664525 + 1; }
  ZONE unsigned Step(unsigned state) {
    for (unsigned calls = 1 + (state >> 30); calls != 0; --calls) state = Next(state);
    Work();
    return state;
  }
  HOOKLINE_NEVER void* Loop(long thread) {
    unsigned state = thread;
    for (int left = last_steps; !stop || left-- > 0;) {
      state = Step(state);
      if (++steps[8 * thread] % 50 == 0 && !stop && pause_us) usleep(pause_us);
    }
    return (void*)(long)state;
  }
  #define THREAD(n) ZONE void* Thread##n(void* unused) { void* state = Loop(n); Work(); return state; }
  THREAD(0) THREAD(1) THREAD(2)
  HOOKLINE_NEVER int main(int count, char** words) {
    pause_us = atoi(words[1]), last_steps = atoi(words[2]);
    steps = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, open("steps", O_RDWR), 0);
    void* (*bodies[])(void*) = {Thread0, Thread1, Thread2};
    pthread_t threads[3];
    for (int i = 0; i < 3; ++i) pthread_create(&threads[i], 0, bodies[i], 0);
    getchar();
    stop = 1;
    for (int i = 0; i < 3; ++i) {
      void* state;
      pthread_join(threads[i], &state);
      printf("%lu ", (unsigned long)state);
    }
    puts("done");
  })";

uint32_t CallsInStep(uint32_t state) { return 1 + (state >> 30); }
uint32_t Next(uint32_t state) { return (state * 1664525) + 1; }

}  // namespace

void WorkloadTest::SetUp() {
  Build("a.c", kSource);
  dir_.Write("steps", std::string(4096, '\0'));
}

Words WorkloadTest::RecordCommand(int pause_us, int last_steps, const std::string& trace) {
  return Hookline({"record", "-o", trace, "--enable", "*", "--", "./app", std::to_string(pause_us),
                   std::to_string(last_steps)});
}

std::vector<uint64_t> WorkloadTest::FinishedSteps() const {
  const std::string bytes = ReadWholeFile(dir_ / "steps");
  dir_.Write("steps", std::string(bytes.size(), '\0'));
  std::vector<uint64_t> steps(kThreads);
  for (size_t i = 0; i < steps.size(); ++i) std::memcpy(&steps[i], &bytes[64 * i], sizeof steps[i]);
  return steps;
}

void WorkloadTest::ExpectRightOutput(const std::string& out) const {
  std::string expected;
  for (uint32_t thread = 0; const uint64_t steps : FinishedSteps()) {
    uint32_t state = thread++;
    for (uint64_t step = 0; step < steps; ++step) {
      for (uint32_t calls = CallsInStep(state); calls != 0; --calls) state = Next(state);
    }
    expected += fmt::format("{} ", state);
  }
  EXPECT_EQ(out, expected + "done\n");
}

std::vector<uint64_t> WorkloadTest::ExpectKnownCalls(const db::Database& database) {
  std::map<uint32_t, std::string> names;
  for (const std::string& row : Select(database, "SELECT id, name FROM function")) {
    names[std::stoi(row)] = row.substr(row.find(' ') + 1);
  }
  struct Place {
    size_t thread = 0;
    uint32_t state = 0;
    uint32_t calls_left = 0;
  };
  std::map<uint32_t, Place> places;
  std::vector<uint64_t> steps(kThreads);
  const core::ZoneColumns zones = testing::AllZones(database);
  for (size_t i = 0; i < zones.size(); ++i) {
    const std::string& name = names[zones.function_id[i]];
    const auto [entry, is_first] = places.try_emplace(zones.thread_id[i]);
    Place& place = entry->second;
    bool is_right = false;
    if (is_first) {
      is_right = name.starts_with("Thread") && zones.depth[i] == 0;
      place.thread = place.state = name.back() - '0';
    } else if (place.calls_left == 0) {
      is_right = name == "Step" && zones.depth[i] == 1;
      place.calls_left = CallsInStep(place.state);
      steps[place.thread] += zones.unfinished[i] == 0 ? 1 : 0;
    } else {
      is_right = name == "Next" && zones.depth[i] == 2;
      --place.calls_left;
      place.state = Next(place.state);
    }
    if (is_right) continue;
    ADD_FAILURE() << "zone " << zones.id[i] << " is " << name << " at depth " << zones.depth[i];
    break;
  }
  return steps;
}

size_t WorkloadTest::ExpectReadableToItsEnd(const std::string& trace) {
  const std::string bytes = ReadWholeFile(trace);
  const db::Database database = db::Database::Open(trace);
  ExpectKnownCalls(database);
  return Oracle(bytes).ExpectRecovered(bytes, database);
}

}  // namespace hookline::testing
