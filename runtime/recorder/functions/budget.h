#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "functions/selection.h"

namespace hookline::recorder {

// Keeps each thread's overhead within a share of its running time, by muting the functions that it
// calls most: they cost most, and being short they tell least.
class Budget {
 public:
  // One thread's account.
  class Meter {
    friend class Budget;
    int64_t judged_ns_ = 0;
    // Cost beyond the allowance. It never goes below 0: a quiet spell saves up no room for a burst,
    // which would all fall into one frame.
    double debt_ns_ = 0;
    int64_t in_debt_since_ns_ = 0;
    double active_ns_ = 0;  // These two since the debt was last 0.
    std::unordered_map<format::FunctionId, uint64_t> calls_;
    double running_share_ = 1;
    int64_t sampled_ns_ = 0;
    int64_t sampled_cpu_ns_ = 0;
  };

  Budget(double share, double zone_cost_ns, Selection& selection);

  // What samples and scheduler events now cost, as a share of running time. Zones get that much
  // less.
  void SetKernelShare(double share);
  [[nodiscard]] double share() const { return share_; }

  // Any number of calls for one thread, and then `Judge` for that thread.
  void Count(std::span<const format::FunctionId> codes);
  void Judge(Meter& meter, pid_t pid, pid_t tid, int64_t now_ns);

  // Now and then gives every muted function another chance, since the program may be in a new
  // phase.
  void RetryIfDue(int64_t now_ns);
  // Functions have just come on, and each round that it takes to notice a busy one costs a frame.
  void Watch(int64_t now_ns);
  [[nodiscard]] bool IsWatching(int64_t now_ns) const { return now_ns < watch_until_ns_; }
  // Whether any that it could mute were called since this was last asked.
  bool TakeHasJudgedZones() { return std::exchange(has_judged_zones_, false); }
  [[nodiscard]] uint64_t muted_ever() const { return muted_ever_; }

 private:
  static void SampleRunningShare(Meter& meter, pid_t pid, pid_t tid, int64_t now_ns);
  bool MuteBusiest(const Meter& meter);

  double share_;
  double allowance_;  // For zones. Both are shares of running time.
  double zone_cost_ns_;
  Selection& selection_;
  std::vector<uint32_t> counts_;  // By function, since the last `Judge`.
  std::vector<format::FunctionId> counted_;
  std::vector<bool> was_muted_;
  uint64_t muted_ever_ = 0;
  bool has_judged_zones_ = false;
  int64_t retry_interval_ns_;
  int64_t retry_at_ns_ = INT64_MAX;
  int64_t watch_until_ns_ = 0;
  int64_t retrying_until_ns_ = 0;
};

}  // namespace hookline::recorder
