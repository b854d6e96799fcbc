#include "hookline/core/durations.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "hookline/core/percentile.h"

namespace hookline::core {

void Durations::AddLong(int64_t dur) {
  constexpr size_t kFewestUnmerged = 1 << 12;
  entries_.push_back({dur, 1});
  if (entries_.size() <= (2 * merged_size_) + kFewestUnmerged) return;
  Merge();
  short_counts_.resize(std::max(short_counts_.size(), 4 * merged_size_));
}

void Durations::Merge() {
  if (std::exchange(merged_count_, count_) == count_) return;
  for (int64_t dur = 0; int64_t& count : short_counts_) {
    if (count != 0) entries_.push_back({dur, std::exchange(count, 0)});
    dur += kStepNs;
  }
  std::ranges::sort(entries_, {}, &Entry::dur);
  merged_size_ = 0;
  for (const Entry& entry : entries_) {
    if (merged_size_ != 0 && entries_[merged_size_ - 1].dur == entry.dur) {
      entries_[merged_size_ - 1].count += entry.count;
    } else {
      entries_[merged_size_++] = entry;
    }
  }
  entries_.resize(merged_size_);
}

int64_t Durations::Percentile(double percent) {
  Merge();
  auto entry = entries_.begin();
  for (int64_t rank = NearestRank(percent, count_); rank > entry->count; ++entry)
    rank -= entry->count;
  return entry->dur;
}

std::vector<DurationBin> Durations::Histogram(int64_t most_bins) {
  Merge();
  std::vector<DurationBin> bins;
  if (entries_.empty()) return bins;
  const int64_t max_dur = std::min(entries_.back().dur, INT64_MAX / 2);
  const auto least = static_cast<double>(std::max(entries_.front().dur, kStepNs));
  const double ratio = static_cast<double>(max_dur + 1) / least;
  auto entry = entries_.begin();
  for (int64_t i = 1, from = entry->dur; i <= most_bins; ++i) {
    const double edge =
        least * std::pow(ratio, static_cast<double>(i) / static_cast<double>(most_bins));
    const int64_t to = i == most_bins
                           ? max_dur + 1
                           : std::min<int64_t>(std::llround(edge / kStepNs) * kStepNs, max_dur);
    if (to <= from) continue;
    DurationBin& bin = bins.emplace_back(DurationBin{std::exchange(from, to), to});
    for (; entry != entries_.end() && entry->dur < to; ++entry) bin.count += entry->count;
  }
  return bins;
}

}  // namespace hookline::core
