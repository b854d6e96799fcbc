#include "import/duration_histograms.h"

#include <cstring>
#include <limits>
#include <span>
#include <utility>

#include "hookline/core/percentile.h"

namespace hookline::db {
namespace {

constexpr size_t kFewestEntries = size_t{1} << 12;
constexpr size_t kMostEntries = size_t{1} << 21;

}  // namespace

int64_t DurationHistogram::PercentileNs(double percent) {
  std::ranges::sort(counts_);
  int64_t total = 0;
  for (const auto& [bucket, count] : counts_) total += count;
  auto at = counts_.begin();
  for (int64_t rank = core::NearestRank(percent, total); rank > at->second; ++at)
    rank -= at->second;
  const int shift = std::max(static_cast<int>(at->first >> 6) - 1, 0);
  const int64_t least_units = int64_t{at->first - (shift << 6)} << shift;
  const int64_t other_units = (int64_t{1} << shift) - 1;
  return (least_units * format::kTimeUnitNs) + (other_units * format::kTimeUnitNs / 2);
}

DurationHistograms::DurationHistograms(const Connection& connection)
    : connection_(connection),
      select_(connection, "SELECT entries FROM spilled_buckets WHERE slot = ?"),
      entries_(kFewestEntries) {}

// Many at once, so that the cache's misses overlap.
void DurationHistograms::CountPending() {
  constexpr size_t kAhead = 16;
  for (size_t i = 0; i < pending_.size(); ++i) {
    if (i + kAhead < pending_.size()) __builtin_prefetch(&entries_[HomeOf(pending_[i + kAhead])]);
    ++Find(pending_[i]).count;
  }
  pending_.clear();
}

void DurationHistograms::Reserve(size_t additions) {
  CountPending();
  if (2 * (used_ + additions) > kMostEntries ||
      additions_ + additions > std::numeric_limits<uint32_t>::max()) {
    Spill();
  }
  additions_ += additions;
  const size_t size = std::bit_ceil(2 * (used_ + additions));
  if (size <= entries_.size()) return;
  used_ = 0;
  for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(size))) {
    if (entry.key != 0) Find(entry.key) = entry;
  }
}

void DurationHistograms::Spill() {
  const auto end = std::ranges::remove(entries_, 0U, &Entry::key).begin();
  std::ranges::sort(entries_.begin(), end, {}, &Entry::key);
  const auto slot_of = [](const Entry& entry) {
    return entry.key >> DurationHistogram::kBucketBits;
  };
  Statement insert(connection_, "INSERT INTO spilled_buckets VALUES (?, ?)");
  for (auto first = entries_.begin(); first != end;) {
    const auto last = std::ranges::upper_bound(first, end, slot_of(*first), {}, slot_of);
    const auto bytes = std::as_bytes(std::span(first, last));
    insert.Run(slot_of(*first), Blob{{reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
    first = last;
  }
  std::ranges::fill(entries_, Entry());
  used_ = additions_ = 0;
}

void DurationHistograms::Finish() {
  CountPending();
  Spill();
  connection_.Execute("CREATE INDEX temp.spilled_by_slot ON spilled_buckets (slot)");
}

DurationHistogram DurationHistograms::Read(uint32_t slot) {
  DurationHistogram histogram;
  for (Statement& select = select_.Bind(slot); select.Step();) {
    Entry entry;
    for (std::string_view bytes = select.Bytes(0); !bytes.empty();
         bytes.remove_prefix(sizeof entry)) {
      std::memcpy(&entry, bytes.data(), sizeof entry);
      histogram.Add(entry.key % (1U << DurationHistogram::kBucketBits), entry.count);
    }
  }
  return histogram;
}

}  // namespace hookline::db
