#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace hookline::core {

struct DurationBin {
  int64_t from_dur = 0;  // Included.
  int64_t to_dur = 0;    // Not included.
  int64_t count = 0;
};

// Any number of durations, exactly, in memory that grows only with how many different ones there
// are.
class Durations {
 public:
  void Add(int64_t dur) {
    ++count_;
    // Nearly all calls of a busy function are short, and a whole number of the clock's steps.
    if (const uint64_t steps = static_cast<uint64_t>(dur) / kStepNs;
        steps < short_counts_.size() && dur % kStepNs == 0) {
      ++short_counts_[steps];
    } else {
      AddLong(dur);
    }
  }

  [[nodiscard]] int64_t count() const { return count_; }
  // Nearest rank. It needs at least one duration.
  int64_t Percentile(double percent);
  // Each bin is wider than the last by the same factor, so that one far spike does not squeeze all
  // the rest into one. There are fewer if they would be narrower than the clock's step.
  std::vector<DurationBin> Histogram(int64_t most_bins);

 private:
  static constexpr int64_t kStepNs = 10;

  struct Entry {
    int64_t dur;
    int64_t count;
  };

  void AddLong(int64_t dur);
  void Merge();

  int64_t count_ = 0;
  std::vector<int64_t> short_counts_;
  std::vector<Entry> entries_;
  size_t merged_size_ = 0;  // So many entries are sorted and distinct.
  int64_t merged_count_ = 0;
};

}  // namespace hookline::core
