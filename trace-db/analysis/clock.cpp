#include "analysis/clock.h"

#include <array>
#include <utility>

#include "hookline/support/error.h"

namespace hookline::db {
namespace {

constexpr std::array kClockNames = {"wall", "quiet", "cpu"};

}  // namespace

std::string NameOf(Clock clock) { return kClockNames.at(static_cast<size_t>(clock)); }

Clock ParseClock(std::string_view text, std::string_view option) {
  for (size_t i = 0; i < kClockNames.size(); ++i) {
    if (text == kClockNames.at(i)) return static_cast<Clock>(i);
  }
  Fail("{}: '{}' is no clock; use wall, quiet or cpu", option, text);
}

bool Counts(Clock clock, Activity activity) {
  return clock == Clock::kWall || activity == Activity::kRunning ||
         (clock == Clock::kQuiet && activity == Activity::kBlocked);
}

std::vector<core::Window> Pauses::In(const core::Window& window) {
  std::vector<core::Window> pauses;
  states_.ForEach(window, [&](const StateRow& state) {
    if (!Counts(clock_, state.activity)) pauses.push_back(state.part);
  });
  return pauses;
}

std::vector<Sample> TimeBy(const Connection& connection, Clock clock,
                           std::vector<Sample>& samples) {
  std::vector<Sample> untimed;
  if (clock == Clock::kWall) return untimed;
  StateReader states(connection);
  for (Sample sample : std::exchange(samples, {})) {
    int64_t unknown_dur = sample.dur;
    states.ForEach(sample.window(), [&](const StateRow& state) {
      unknown_dur -= state.dur();
      if (Counts(clock, state.activity)) return;
      const int64_t dur = std::min(state.dur(), sample.dur);
      sample.dur -= dur;
      sample.paused_dur += dur;
    });
    (unknown_dur <= sample.dur / 100 ? samples : untimed).push_back(sample);
  }
  return untimed;
}

void FailWithoutStates(const Connection& connection, Clock clock) {
  Fail("the {} clock needs the thread's states, which {} lacks{}", NameOf(clock),
       connection.shown_path(),
       connection.QueryInt("SELECT 1 FROM thread_state")
           ? " for these frames: fibers and GPU queues have none, and the loss table has the gaps"
           : "; record with the scheduler on, which `hookline doctor` checks");
}

double MeanDurOf(const Connection& connection, Activity activity, std::span<const Sample> samples) {
  constexpr size_t kMostSamples = 400;
  const size_t count = std::min(samples.size(), kMostSamples);
  StateReader states(connection);
  double dur = 0;
  for (size_t i = 0; i < count; ++i) {
    states.ForEach(samples[i * samples.size() / count].window(), [&](const StateRow& state) {
      if (state.activity == activity) dur += static_cast<double>(state.dur());
    });
  }
  return count != 0 ? dur / static_cast<double>(count) : 0;
}

}  // namespace hookline::db
