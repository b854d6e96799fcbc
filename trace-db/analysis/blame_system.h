#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/profiler.h"
#include "analysis/samples.h"
#include "analysis/states.h"
#include "analysis/waits.h"
#include "hookline/db/why.h"

namespace hookline::db {

// What the kernel saw of slow frames and not of typical ones. Each step moves time from the causes
// that zones gave to what the thread was really doing.
class SystemBlame {
 public:
  // `causes` are as the zones give them, before anything has moved their time.
  SystemBlame(const Connection& connection, Profiler& profiler, std::span<const Sample> typical,
              std::span<const Sample> slow, const std::vector<Cause>& causes);

  // Waits for a core or a mutex, and page faults.
  void BlameCertain(std::vector<Cause>& causes);
  // Any other wait, for which another thread's work may have been the better answer.
  void BlameBlocked(std::vector<Cause>& causes);
  // Names the function that has most of a cause's extra samples, if it has no zone of its own.
  void NameSampled(std::vector<Cause>& causes);

 private:
  // The waiter's name, the kind, and the state's cause.
  using Key = std::tuple<std::string, Cause::Kind, std::string>;

  void Gather(std::span<const Sample> frames, double core::BeforeAfter::* side);
  void Move(std::vector<Cause>& causes, bool certain);
  void Describe(Cause& cause, const core::Window& longest);
  std::string SiteAt(const core::Window& window, const char* samples);

  const Connection& connection_;
  Profiler& profiler_;
  StateReader states_;
  SampleReader samples_;
  StackReader stacks_;
  size_t slow_frames_;
  std::map<std::string, size_t> waiters_;
  std::vector<std::string> waiter_names_;
  std::map<std::string, std::vector<std::string>> waiter_paths_;
  std::map<std::string, double> unexplained_;  // By waiter, as far as this class knows.
  std::map<Key, WaitGroup> groups_;
  std::map<std::string, std::map<std::string, WaitGroup>> sampled_;  // By waiter and function.
};

}  // namespace hookline::db
