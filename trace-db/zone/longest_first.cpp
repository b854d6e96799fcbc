#include "zone/longest_first.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

#include "hookline/format/records.h"
#include "zone/zone_scan.h"

namespace hookline::db {
namespace {

constexpr size_t kFirstPageRows = 128;
constexpr size_t kMostPageRows = size_t{1} << 19;

// Sorts the rows and keeps at most `count`.
void KeepLongest(core::ZoneColumns& zones, size_t count) {
  std::vector<uint32_t> order(zones.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&zones](uint32_t a, uint32_t b) {
    return std::tie(zones.dur[b], zones.id[a]) < std::tie(zones.dur[a], zones.id[b]);
  });
  order.resize(std::min(order.size(), count));
  core::ZoneColumns kept;
  core::ZoneColumns::ForEachColumn([&](auto column) {
    for (const uint32_t row : order) (kept.*column).push_back((zones.*column)[row]);
  });
  zones = std::move(kept);
}

}  // namespace

void LongestFirst::Start(ZoneFilter filter) {
  filter_ = std::move(filter);
  if (filter_.function_ids) std::ranges::sort(*filter_.function_ids);
  FindCandidates();
  page_ = {};
  page_rows_ = kFirstPageRows;
  FillPage();
}

void LongestFirst::Advance() {
  if (++row_ < page_rows_) return;
  page_rows_ = std::min(8 * page_rows_, kMostPageRows);
  FillPage();
}

void LongestFirst::FindCandidates() {
  const Connection& connection = cache_.connection();
  const bool by_function = filter_.function_ids.has_value();
  candidates_.clear();
  Statement chunk(
      connection,
      std::string("SELECT first_id, first_id + zone_count - 1, max_dur, function_set, ") +
          (by_function ? "function_peaks" : "NULL") + R"(
    FROM main.zone_chunk NOT INDEXED
    WHERE first_id + zone_count > ? AND first_id <= ? AND thread_id BETWEEN ? AND ?
      AND last_ts >= ? AND first_ts <= ? ORDER BY first_id)");
  chunk.Bind(filter_.id.min, filter_.id.max, filter_.thread_id.min, filter_.thread_id.max,
             filter_.ts.min, filter_.ts.max);
  while (chunk.Step()) {
    std::optional<int64_t> most_dur = chunk.Int(2);
    if (by_function) {
      most_dur = core::PeakOf(chunk.Bytes(3), chunk.Bytes(4), *filter_.function_ids);
      if (most_dur) *most_dur *= format::kTimeUnitNs;
    }
    if (most_dur) candidates_.push_back({*most_dur, {chunk.Int(0), chunk.Int(1)}});
  }
  if (by_function) {
    auto holder = candidates_.begin();
    for (Statement end(connection,
                       "SELECT zone_id, dur, function_id FROM main.zone_late_end ORDER BY zone_id");
         end.Step();) {
      if (!std::ranges::binary_search(*filter_.function_ids, end.Int(2))) continue;
      while (holder != candidates_.end() && holder->ids.max < end.Int(0)) ++holder;
      if (holder == candidates_.end()) break;
      holder->most_dur = std::max(holder->most_dur, end.Int(1));
    }
  }
  std::ranges::sort(candidates_, [](const Candidate& a, const Candidate& b) {
    return std::tie(b.most_dur, a.ids.min) < std::tie(a.most_dur, b.ids.min);
  });
}

void LongestFirst::FillPage() {
  // A zone comes later in the order if this pair is greater.
  using Rank = std::pair<int64_t, int64_t>;
  const auto rank_of = [](const core::ZoneColumns& zones, size_t row) {
    return Rank(~zones.dur[row], zones.id[row]);
  };
  const std::optional<Rank> passed =
      page_.size() != 0 ? std::optional(rank_of(page_, page_.size() - 1)) : std::nullopt;
  Rank last_wanted = {~filter_.dur.min, INT64_MAX};
  page_ = {};
  row_ = 0;
  const auto trim = [&] {
    KeepLongest(page_, page_rows_);
    if (page_.size() == page_rows_) last_wanted = rank_of(page_, page_rows_ - 1);
  };

  ZoneScan scan(cache_);
  for (const Candidate& candidate : candidates_) {
    if (Rank(~candidate.most_dur, candidate.ids.min) > last_wanted) break;
    ZoneFilter part = filter_;
    part.id = {std::max(part.id.min, candidate.ids.min), std::min(part.id.max, candidate.ids.max)};
    part.dur.min = ~last_wanted.first;
    for (scan.Start(part); !scan.done(); scan.Advance()) {
      const Rank rank = rank_of(scan.chunk(), scan.row());
      if (rank <= passed || rank > last_wanted) continue;
      core::ZoneColumns::ForEachColumn(
          [&](auto column) { (page_.*column).push_back((scan.chunk().*column)[scan.row()]); });
      if (page_.size() == 2 * page_rows_) trim();
    }
    // Sooner for a small page, whose bar then rises quickly enough to end the search early.
    if (page_.size() >= page_rows_ + (page_rows_ / 8)) trim();
  }
  trim();
}

}  // namespace hookline::db
