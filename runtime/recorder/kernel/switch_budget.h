#pragma once

#include <algorithm>
#include <cstdint>

namespace hookline::recorder {

// Each context switch costs more while it is reported and the sampling timer is stopped and started
// around it. For a program that does little else, this rests both for part of the time.
class SwitchBudget {
 public:
  explicit SwitchBudget(double share) : share_(share) {}

  void CountSwitch(uint32_t cpu) {
    ++switches_;
    cpus_ |= uint64_t{1} << (cpu % 64);
  }

  // Whether to rest now.
  bool IsResting(int64_t now_ns) {
    if (now_ns < rest_until_ns_) return true;
    const int64_t elapsed_ns = now_ns - std::max(judged_ns_, rest_until_ns_);
    if (elapsed_ns < kJudgeEveryNs) return false;
    const double cost_ns =
        static_cast<double>(switches_) * kSwitchCostNs / std::max(1, __builtin_popcountll(cpus_));
    const auto owed_ns = static_cast<int64_t>(cost_ns / share_) - elapsed_ns;
    spent_share_ = std::min(share_, cost_ns / static_cast<double>(elapsed_ns));
    judged_ns_ = now_ns;
    switches_ = cpus_ = 0;
    // A shorter rest would leave many holes and save little.
    if (owed_ns > kJudgeEveryNs / 2) rest_until_ns_ = now_ns + owed_ns;
    return now_ns < rest_until_ns_;
  }

  // What switches have lately cost, rests included.
  [[nodiscard]] double spent_share() const { return spent_share_; }

 private:
  static constexpr int64_t kJudgeEveryNs = 100'000'000;
  static constexpr double kSwitchCostNs = 2000;

  double share_;
  double spent_share_ = 0;
  uint64_t switches_ = 0;
  uint64_t cpus_ = 0;
  int64_t judged_ns_ = 0;
  int64_t rest_until_ns_ = 0;
};

}  // namespace hookline::recorder
