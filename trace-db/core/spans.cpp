#include "hookline/core/spans.h"

#include <bit>
#include <cmath>
#include <utility>

namespace hookline::core {

int SpanMerger::ShiftFor(int64_t range_ns, int64_t buckets) {
  const auto width_ns = static_cast<uint64_t>(std::max<int64_t>(range_ns, 0) / buckets);
  return std::min<int>(std::bit_width(width_ns), kMostShift);
}

void SpanMerger::MergeValues(const Span& later, Span& merged) {
  merged.low = std::fmin(merged.low, later.low);
  merged.high = std::fmax(merged.high, later.high);
  merged.last = later.last;
}

void SpanMerger::Append(const Span& span) {
  if (span.lane >= lanes_.size()) lanes_.resize(span.lane + 1);
  if (span.peak_dur >> shift_ == 0) {
    lanes_[span.lane] = {((span.ts >> shift_) + 1) << shift_, spans_.size()};
  }
  spans_.push_back(span);
}

void SpanMerger::Coarsen(int shift) {
  if (shift <= shift_) return;
  shift_ = shift;
  std::ranges::fill(lanes_, Lane());
  // Fresh memory would cost more than the merging does.
  spans_.swap(spare_);
  spans_.clear();
  for (const Span& span : spare_) Add(span);
}

void SpanMerger::Fit(size_t most_spans) {
  most_spans = std::max(most_spans, 3 * lanes_.size());
  while (spans_.size() > most_spans && shift_ < kMostShift) {
    const int64_t range_ns = spans_.back().ts - spans_.front().ts;
    Coarsen(std::max(shift_ + 1, ShiftFor(range_ns, static_cast<int64_t>(most_spans))));
  }
}

}  // namespace hookline::core
