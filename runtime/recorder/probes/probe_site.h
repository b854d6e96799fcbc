#pragma once

#include <cstdint>
#include <memory>

#include "hookline/format/records.h"
#include "probes/probe_plan.h"

namespace hookline::recorder {

class PlainModule;

struct ProbedFunction {
  PlainModule* module = nullptr;
  uint64_t address = 0;
  format::FunctionId id = 0;
  ProbePlan plan;
  uint32_t cost_ns = 0;
  bool is_split_off = false;  // GCC's `f.part.0`, which is the rest of a call of `f`.
  bool is_on = false;
  mutable bool was_called = false;
  mutable bool has_ended_early = false;  // A zone of it, at a tail call.
  // Each open zone has a share. Until the last has ended, the function's exits stay probed.
  std::shared_ptr<void> open_zones = std::make_shared<char>();
};

// One probed instruction. It may be both a function's first and its last.
struct ProbeSite {
  const ProbedFunction* entered = nullptr;
  const ProbedFunction* left = nullptr;  // Whose plan has `exit`.
  ProbeExit exit;
};

struct ProbeHit {
  int64_t ts_ns = 0;
  const ProbeSite* site = nullptr;  // Null where hits were dropped.
  int32_t detail = 0;
  int32_t return_distance = 0;
  uint32_t sp = 0;
  uint64_t counter_ticks = 0;
};

}  // namespace hookline::recorder
