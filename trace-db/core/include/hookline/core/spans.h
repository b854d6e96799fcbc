// What a timeline draws, at any resolution. docs/database.md specifies the encoding.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hookline::core {

// A zone or an event, or several that begin close together in one lane.
struct Span {
  // The `peak_dur` of a zone whose end is not known yet. No bucket is this wide.
  static constexpr int64_t kOpen = int64_t{1} << 62;

  int64_t ts = 0;
  int64_t end_ts = 0;
  // These three are of the longest, so that merging never hides a spike.
  int64_t peak_dur = 0;
  int64_t id = 0;
  uint32_t label = 0;  // For a zone, its function.
  uint32_t lane = 0;   // For a zone, its depth.
  int64_t count = 1;
  // Of a counter. NaN is left out of the first two.
  double low = 0;
  double high = 0;
  double last = 0;

  bool operator==(const Span&) const = default;
};

// Cuts time into buckets of 2^shift nanoseconds. What is shorter than a bucket merges with all else
// that begins in its bucket and lane. Merging in steps gives the same result as merging at once.
class SpanMerger {
 public:
  static constexpr int kMostShift = 61;

  SpanMerger() = default;
  explicit SpanMerger(int shift) : shift_(shift) {}
  // The least shift that cuts `range_ns` into at most `buckets`.
  static int ShiftFor(int64_t range_ns, int64_t buckets);

  // In order of `ts`.
  void Add(const Span& span) {
    if (Span* const merged = Absorb(span.lane, span.ts, span.end_ts, span.peak_dur, span.id,
                                    span.label, span.count)) {
      MergeValues(span, *merged);
    } else {
      Append(span);
    }
  }
  // The same for one zone, in the importer's inner loop.
  void AddZone(uint32_t depth, int64_t ts, int64_t dur, int64_t id, uint32_t function_id) {
    const int64_t end_ts = dur == Span::kOpen ? ts : ts + dur;
    if (Absorb(depth, ts, end_ts, dur, id, function_id, 1) == nullptr) [[unlikely]] {
      Append({ts, end_ts, dur, id, function_id, depth});
    }
  }

  // Widens the buckets, unless they are that wide already.
  void Coarsen(int shift);
  // Widens them until there are about `most_spans`, or a few for each lane if that is more.
  void Fit(size_t most_spans);

  [[nodiscard]] int shift() const { return shift_; }
  [[nodiscard]] size_t lanes() const { return lanes_.size(); }
  [[nodiscard]] const std::vector<Span>& spans() const { return spans_; }

 private:
  struct Lane {
    int64_t bucket_end_ts = INT64_MIN;
    size_t index = 0;  // Of the span that gathers this bucket.
  };

  Span* Absorb(uint32_t lane, int64_t ts, int64_t end_ts, int64_t peak_dur, int64_t id,
               uint32_t label, int64_t count) {
    if (lane >= lanes_.size() || ts >= lanes_[lane].bucket_end_ts || peak_dur >> shift_ != 0) {
      return nullptr;
    }
    Span& merged = spans_[lanes_[lane].index];
    merged.end_ts = std::max(merged.end_ts, end_ts);
    merged.count += count;
    if (peak_dur > merged.peak_dur) [[unlikely]] {
      merged.peak_dur = peak_dur;
      merged.id = id;
      merged.label = label;
    }
    return &merged;
  }
  static void MergeValues(const Span& later, Span& merged);
  void Append(const Span& span);

  int shift_ = 0;
  std::vector<Lane> lanes_;
  std::vector<Span> spans_;
  std::vector<Span> spare_;
};

std::string EncodeSpans(const std::vector<Span>& spans, bool with_values);
// Replaces `spans`. False if the bytes are malformed.
[[nodiscard]] bool DecodeSpans(std::string_view bytes, std::vector<Span>& spans);

}  // namespace hookline::core
