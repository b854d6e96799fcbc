#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "hookline/format/records.h"
#include "sqlite.h"

namespace hookline::db {

// One function's durations, in buckets whose middles are within 1% of their contents.
class DurationHistogram {
 public:
  static constexpr int kBucketBits = 12;
  // Below this many of the clock's units, a duration's bucket is that number.
  static constexpr uint64_t kExactUnits = 128;

  // A duration's leading seven bits and their position.
  static uint32_t BucketOf(int64_t duration_ns) {
    const uint64_t units = static_cast<uint64_t>(duration_ns) / format::kTimeUnitNs;
    const int shift = 64 - 7 - std::countl_zero(units | 0x40);
    return (shift << 6) + (units >> shift);
  }

  void Add(uint32_t bucket, int64_t count) { counts_.emplace_back(bucket, count); }
  // Needs at least one duration.
  int64_t PercentileNs(double percent);

 private:
  std::vector<std::pair<uint32_t, int64_t>> counts_;
};

// A histogram for every function in bounded memory. Only the buckets in use take room, in one hash
// table, which is emptied into a temporary SQL table when it is full.
class DurationHistograms {
 public:
  explicit DurationHistograms(const Connection& connection);

  // Makes room for this many calls of `Add`.
  void Reserve(size_t additions);

  void Add(uint32_t slot, int64_t duration_ns) {
    pending_.push_back((slot << DurationHistogram::kBucketBits) |
                       DurationHistogram::BucketOf(duration_ns));
  }

  // Ends the adding. Call it before `Read`.
  void Finish();
  DurationHistogram Read(uint32_t slot);

 private:
  // Slots count from 1, so a key of 0 marks a free entry.
  struct Entry {
    uint32_t key = 0;
    uint32_t count = 0;
  };

  [[nodiscard]] size_t HomeOf(uint32_t key) const {
    constexpr uint32_t kGoldenRatio = 0x9e3779b1;
    return (uint64_t{key * kGoldenRatio} * entries_.size()) >> 32;
  }
  Entry& Find(uint32_t key) {
    size_t at = HomeOf(key);
    while (entries_[at].key != key) [[unlikely]] {
      if (entries_[at].key == 0) {
        ++used_;
        entries_[at].key = key;
      } else {
        at = (at + 1) & (entries_.size() - 1);
      }
    }
    return entries_[at];
  }
  void CountPending();
  void Spill();

  const Connection& connection_;
  Statement select_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> pending_;  // Keys that are yet to be counted.
  size_t used_ = 0;
  uint64_t additions_ = 0;  // Since the last spill.
};

}  // namespace hookline::db
