#include "functions/budget.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "system/proc.h"

namespace hookline::recorder {
namespace {

// The rest is for what is not counted: guards that are off, cache misses, and the retries.
constexpr double kCounted = 0.4;
// Zones keep this much whatever the kernel takes, so that frames are still told apart.
constexpr double kLeastForZones = 0.1;

// About 10,000 zones, so that short bursts and small programs are recorded whole.
constexpr double kToleratedDebtNs = 200'000;
// A thread that works little between sleeps would take many frames to run that up.
constexpr double kToleratedLastingDebtNs = 20'000;
constexpr int64_t kLastingNs = 20'000'000;
// A retried function has already been too busy once.
constexpr double kToleratedDebtOnRetryNs = 10'000;
constexpr uint64_t kFewestCallsToMute = 16;

constexpr int64_t kWatchNs = 50'000'000;
constexpr int64_t kFirstRetryNs = 500'000'000;
constexpr int64_t kLongestRetryNs = 4'000'000'000;
// There is room for a retry once nothing has had to be muted for this long.
constexpr int64_t kCalmNs = 250'000'000;
// Several scheduler ticks, at which the kernel updates a thread's time.
constexpr int64_t kCpuSampleNs = 15'000'000;

}  // namespace

Budget::Budget(double share, double zone_cost_ns, Selection& selection)
    : share_(share),
      allowance_(share * kCounted),
      zone_cost_ns_(zone_cost_ns),
      selection_(selection),
      retry_interval_ns_(kFirstRetryNs) {}

void Budget::SetKernelShare(double share) {
  allowance_ = std::max((share_ * kCounted) - share, share_ * kLeastForZones);
}

void Budget::Count(std::span<const format::FunctionId> codes) {
  counts_.resize(selection_.size());
  for (const format::FunctionId code : codes) {
    if (counts_[code]++ == 0) counted_.push_back(code);
  }
}

void Budget::Judge(Meter& meter, pid_t pid, pid_t tid, int64_t now_ns) {
  uint64_t zones = 0;
  for (const format::FunctionId id : std::exchange(counted_, {})) {
    const uint32_t calls = std::exchange(counts_[id], 0);
    if (selection_[id] != State::kAuto) continue;
    zones += calls;
    meter.calls_[id] += calls;
  }
  has_judged_zones_ |= zones != 0;
  if (zones != 0) SampleRunningShare(meter, pid, tid, now_ns);
  const double cost_ns = static_cast<double>(zones) * zone_cost_ns_;
  const int64_t since_ns = std::exchange(meter.judged_ns_, now_ns);
  const double active_ns =
      since_ns == 0 ? cost_ns : static_cast<double>(now_ns - since_ns) * meter.running_share_;
  meter.debt_ns_ += cost_ns - (allowance_ * active_ns);
  meter.active_ns_ += active_ns;

  if (meter.in_debt_since_ns_ == 0) meter.in_debt_since_ns_ = now_ns;
  double tolerated_ns = kToleratedDebtNs;
  if (now_ns - meter.in_debt_since_ns_ > kLastingNs) tolerated_ns = kToleratedLastingDebtNs;
  if (now_ns < retrying_until_ns_) tolerated_ns = kToleratedDebtOnRetryNs;
  const bool muted = zones != 0 && meter.debt_ns_ > tolerated_ns && MuteBusiest(meter);
  if (muted) {
    retry_at_ns_ = retry_at_ns_ == INT64_MAX ? now_ns + retry_interval_ns_
                                             : std::max(retry_at_ns_, now_ns + kCalmNs);
    Watch(now_ns);
  }
  if (muted || meter.debt_ns_ <= 0) {
    meter.debt_ns_ = meter.active_ns_ = 0;
    meter.in_debt_since_ns_ = 0;
    if (!meter.calls_.empty()) meter.calls_.clear();
  }
}

// A thread that sleeps between frames has only its frames to pay from.
void Budget::SampleRunningShare(Meter& meter, pid_t pid, pid_t tid, int64_t now_ns) {
  if (now_ns - meter.sampled_ns_ < kCpuSampleNs) return;
  const int64_t since_ns = std::exchange(meter.sampled_ns_, now_ns);
  const std::optional<int64_t> cpu_ns = ThreadCpuNs(pid, tid);
  if (!cpu_ns) return;
  const int64_t ran_ns = *cpu_ns - std::exchange(meter.sampled_cpu_ns_, *cpu_ns);
  if (since_ns == 0) return;
  meter.running_share_ =
      std::clamp(static_cast<double>(ran_ns) / static_cast<double>(now_ns - since_ns), 0.001, 1.0);
}

bool Budget::MuteBusiest(const Meter& meter) {
  std::vector<std::pair<uint64_t, format::FunctionId>> ranking;
  double zones = 0;
  for (const auto& [id, calls] : meter.calls_) {
    if (selection_[id] != State::kAuto) continue;
    ranking.emplace_back(calls, id);
    zones += static_cast<double>(calls);
  }
  std::ranges::sort(ranking, std::greater());

  // The allowance is a share of the time that the program would have taken by itself.
  const double own_ns = std::max(meter.active_ns_ - (zones * zone_cost_ns_), meter.active_ns_ / 10);
  const double affordable_zones = 0.75 * allowance_ * own_ns / zone_cost_ns_;
  was_muted_.resize(selection_.size());
  bool muted = false;
  for (const auto& [calls, id] : ranking) {
    if (zones <= affordable_zones) return true;
    if (calls < kFewestCallsToMute) break;
    selection_.Mute(id);
    if (!was_muted_[id]) ++muted_ever_;
    was_muted_[id] = muted = true;
    zones -= static_cast<double>(calls);
  }
  return muted || ranking.empty();
}

void Budget::RetryIfDue(int64_t now_ns) {
  if (now_ns < retry_at_ns_) return;
  selection_.UnmuteAll();
  retry_at_ns_ = INT64_MAX;
  retry_interval_ns_ = std::min(2 * retry_interval_ns_, kLongestRetryNs);
  retrying_until_ns_ = now_ns + kWatchNs;
  Watch(now_ns);
}

void Budget::Watch(int64_t now_ns) { watch_until_ns_ = now_ns + kWatchNs; }

}  // namespace hookline::recorder
