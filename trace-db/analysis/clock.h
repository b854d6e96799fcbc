// Timing by a clock that stands still while a thread waits.
#pragma once

#include <span>
#include <vector>

#include "analysis/series.h"
#include "analysis/states.h"

namespace hookline::db {

bool Counts(Clock clock, Activity activity);

class Pauses {
 public:
  Pauses(const Connection& connection, Clock clock) : states_(connection), clock_(clock) {}

  // The parts of a window in which the clock stands still, in order.
  std::vector<core::Window> In(const core::Window& window);

 private:
  StateReader states_;
  Clock clock_;
};

// Moves each sample's pauses from its `dur` to its `paused_dur`. Takes out and returns those whose
// states are not all known, so that their `dur` is only an upper bound.
std::vector<Sample> TimeBy(const Connection& connection, Clock clock, std::vector<Sample>& samples);

// Throws `Error`, naming the likely cause.
[[noreturn]] void FailWithoutStates(const Connection& connection, Clock clock);

// How long the samples' threads did this during one of them, on average; 0 without states.
double MeanDurOf(const Connection& connection, Activity activity, std::span<const Sample> samples);

}  // namespace hookline::db
