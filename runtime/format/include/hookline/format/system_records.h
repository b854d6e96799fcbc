#pragma once

// What hooks cannot see: call stacks, and what the scheduler did.

#include "hookline/format/records.h"

namespace hookline::format {

using LocationId = uint32_t;

// The name of all of Hookline's own code in a program.
inline constexpr const char* kHookFunction = "(recording)";

struct SourceFrame {
  std::string name;
  std::string symbol;
  std::string file;
  uint32_t line = 0;
  static auto Fields(auto& r) { return std::tie(r.name, r.symbol, r.file, r.line); }
};

// An address in a module, as its file numbers it. A caller's lies inside its call instruction.
struct Location {
  LocationId id = 0;
  std::string module;
  uint64_t address = 0;
  std::vector<SourceFrame> frames;  // The function, then each one that is inlined there.
  static auto Fields(auto& r) { return std::tie(r.id, r.module, r.address, r.frames); }
};

// Finding names takes time, so these may come after the samples that use them.
struct Locations {
  static constexpr BlockType kType = BlockType::kLocations;
  std::vector<Location> items;
  static auto Fields(auto& r) { return std::tie(r.items); }
};

struct Instruction {
  uint64_t address = 0;
  std::string text;
  std::string file;
  uint32_t line = 0;
  static auto Fields(auto& r) { return std::tie(r.address, r.text, r.file, r.line); }
};

// The code of a function that was sampled often.
struct Disassembly {
  static constexpr BlockType kType = BlockType::kDisassembly;
  std::string module;
  std::string name;
  std::vector<Instruction> items;
  static auto Fields(auto& r) { return std::tie(r.module, r.name, r.items); }
};

struct ProbeCost {
  FunctionId function = 0;
  uint32_t cost_ns = 0;  // About what each call adds to the program's time.
  static auto Fields(auto& r) { return std::tie(r.function, r.cost_ns); }
};

// These functions have probes in place of hooks. Written before their first zones.
struct ProbeCosts {
  static constexpr BlockType kType = BlockType::kProbeCosts;
  std::vector<ProbeCost> items;
  static auto Fields(auto& r) { return std::tie(r.items); }
};

// The events whose samples stand for time.
inline constexpr const char* kUserEvent = "user";
inline constexpr const char* kKernelEvent = "kernel";
inline constexpr const char* kBlockedEvent = "blocked";
// In a burst, its samples last from one to the next.
inline constexpr const char* kPageFaultEvent = "page-faults";

// `count` occurrences of an event, which took `duration_ns` from `ts_ns`.
struct Sample {
  TrackId track = 0;
  int64_t ts_ns = 0;
  int64_t duration_ns = 0;
  std::string event;
  uint64_t count = 1;
  std::vector<LocationId> stack;  // Outermost first.
  static auto Fields(auto& r) {
    return std::tie(r.track, r.ts_ns, r.duration_ns, r.event, r.count, r.stack);
  }
};

struct Samples {
  static constexpr BlockType kType = BlockType::kSamples;
  std::vector<Sample> items;
  static auto Fields(auto& r) { return std::tie(r.items); }
};

enum class RunState : uint8_t { kRunning, kRunnable, kSleeping, kUninterruptible };

// A thread's come in order, and do not overlap.
struct ThreadState {
  TrackId track = 0;
  int64_t ts_ns = 0;
  int64_t duration_ns = 0;
  RunState state = RunState::kRunning;
  uint32_t cpu = 0;   // Where it ran, or for a runnable thread where it went on to run.
  TrackId waker = 0;  // Who made a runnable thread so.
  // What a blocked thread was doing, or who had a runnable thread's core. Empty if unknown.
  std::string cause;
  static auto Fields(auto& r) {
    return std::tie(r.track, r.ts_ns, r.duration_ns, r.state, r.cpu, r.waker, r.cause);
  }
};

struct ThreadStates {
  static constexpr BlockType kType = BlockType::kThreadStates;
  std::vector<ThreadState> items;
  static auto Fields(auto& r) { return std::tie(r.items); }
};

}  // namespace hookline::format
