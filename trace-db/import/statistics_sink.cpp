#include "import/statistics_sink.h"

#include <algorithm>
#include <optional>

namespace hookline::db {

void StatisticsSink::Add(const ZoneBatch& batch) {
  totals_.reserve(kMaxCalledFunctions);  // Free until used, and spares a second copy.
  totals_.resize(functions_.slot_count());
  const size_t still_open = std::ranges::count_if(batch.resumed, &PairedZone::open);
  histograms_.Reserve(batch.resumed.size() - still_open + batch.begun.size());
  batch.ForEachEnded([this, all_totals = totals_.data()](const PairedZone& zone, int64_t /*id*/) {
    Totals& totals = all_totals[zone.slot];
    const int64_t dur = zone.dur;
    ++totals.calls;
    totals.total_dur += zone.recursive ? 0 : dur;
    totals.self_dur += dur - zone.children_dur;
    const uint64_t units = static_cast<uint64_t>(dur) / format::kTimeUnitNs;
    if (dur >= totals.min_dur && dur <= totals.max_dur && units < DurationHistogram::kExactUnits &&
        totals.short_counts != nullptr && !zone.unfinished) [[likely]] {
      ++totals.short_counts[units];
    } else {
      AddOther(zone, totals);
    }
  });
}

void StatisticsSink::AddOther(const PairedZone& zone, Totals& totals) {
  constexpr uint64_t kBusyCalls = 1024;
  constexpr size_t kMostBusyFunctions = 4096;
  if (zone.unfinished) {
    ++totals.unfinished_calls;
    return;
  }
  totals.min_dur = std::min(totals.min_dur, zone.dur);
  totals.max_dur = std::max(totals.max_dur, zone.dur);
  histograms_.Add(zone.slot, zone.dur);
  if (totals.calls == kBusyCalls && short_counts_.size() < kMostBusyFunctions) {
    totals.short_counts = short_counts_.emplace_back().data();
  }
}

void StatisticsSink::Finish() {
  histograms_.Finish();
  Statement insert(connection_, R"(
    INSERT INTO function_stats
    SELECT id, name, ?2, ?3, ?4, ?5, ?6, ?7, ?8, has_unguarded_copies OR was_off, ?9
    FROM function WHERE id = ?1)");
  for (uint32_t slot = 1; slot < totals_.size(); ++slot) {
    const Totals& totals = totals_[slot];
    DurationHistogram histogram = histograms_.Read(slot);
    for (uint32_t units = 0;
         totals.short_counts != nullptr && units < DurationHistogram::kExactUnits; ++units) {
      histogram.Add(units, static_cast<int64_t>(totals.short_counts[units]));
    }
    const auto if_finished = [&totals](auto get) {
      return totals.calls > totals.unfinished_calls ? std::optional(get()) : std::nullopt;
    };
    const auto percentile = [&](double percent) {
      return if_finished([&] {
        return std::clamp(histogram.PercentileNs(percent), totals.min_dur, totals.max_dur);
      });
    };
    insert.Run(functions_.ids()[slot], totals.calls, totals.total_dur, totals.self_dur,
               if_finished([&] { return totals.min_dur; }),
               if_finished([&] { return totals.max_dur; }), percentile(50), percentile(99),
               totals.unfinished_calls);
  }
}

}  // namespace hookline::db
