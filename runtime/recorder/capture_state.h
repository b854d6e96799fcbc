#pragma once

#include "events/tick_clock.h"
#include "functions/budget.h"
#include "functions/catalog.h"
#include "functions/selection.h"
#include "hookline/recorder/record.h"
#include "hookline/stacks/stacks.h"
#include "hookline/support/error.h"
#include "output/flight_plan.h"
#include "output/roster.h"
#include "output/trace_output.h"
#include "system/proc.h"

namespace hookline::recorder {

// The recording cannot give what was asked, and that is known before the program has done anything.
class Refusal : public Error {
 public:
  using Error::Error;
};

inline constexpr double kDefaultBudget = 0.05;

class ProbedThreads;

// What the processes of one capture share.
struct CaptureState {
  explicit CaptureState(const Options& options)
      : options(options),
        output(options.output, options.flight),
        selection(options),
        preferred_clock(!options.use_monotonic_clock && CounterIsTrusted()
                            ? abi::Clock::kCounter
                            : abi::Clock::kMonotonic),
        zone_cost_ns(MeasureZoneCostNs(preferred_clock)),
        budget(options.budget.value_or(kDefaultBudget), zone_cost_ns, selection) {
    if (options.flight) flight.emplace(options, selection);
  }

  TickClock& ClockFor(abi::Clock source) {
    return source == abi::Clock::kCounter ? counter : monotonic;
  }

  stacks::Stacks& stacks() {
    if (!stacks_in_use) stacks_in_use.emplace([](pid_t pid) { return ProcessEntry(pid, ""); });
    return *stacks_in_use;
  }

  void ReadMappings(pid_t pid) {
    for (stacks::Mapping& mapping : stacks::ReadMappings(ProcessEntry(pid, ""))) {
      stacks().NoteMapping(pid, std::move(mapping));
    }
  }

  // For a mistake in the program, which may make it in a loop.
  void NotifyOnce(const std::string& message) {
    constexpr size_t kMostMessages = 100;
    if (notified.size() < kMostMessages && notified.insert(message).second) options.notify(message);
  }

  const Options& options;
  std::set<std::string> notified;
  TraceOutput output;
  Roster roster{output};
  std::optional<stacks::Stacks> stacks_in_use;
  std::map<stacks::Stack, format::HeapSiteId> heap_sites;
  bool has_seen_heap = false;
  Catalog catalog;
  Selection selection;
  abi::Clock preferred_clock;
  double zone_cost_ns;
  Budget budget;
  std::optional<FlightPlan> flight;
  ProbedThreads* probed_threads = nullptr;  // Once any function is probed.
  TickClock counter{abi::Clock::kCounter};
  TickClock monotonic{abi::Clock::kMonotonic};
};

}  // namespace hookline::recorder
