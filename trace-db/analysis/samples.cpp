#include "analysis/samples.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/heap.h"
#include "hookline/format/system_records.h"
#include "hookline/support/error.h"
#include "hookline/support/text.h"

namespace hookline::db {

SampleKind::SampleKind(std::string_view name)
    : name_(Lowercase(Trim(name))),
      has_cpu_(name_ == "cpu" || name_ == "wall"),
      has_blocked_(name_ == format::kBlockedEvent || name_ == "wall") {}

bool SampleKind::Takes(std::string_view event) const {
  if (event == format::kUserEvent || event == format::kKernelEvent) return has_cpu_;
  return event == format::kBlockedEvent ? has_blocked_ : event == name_;
}

// A wait that began earlier is its thread's last sample before the window.
SampleReader::SampleReader(const Connection& connection)
    : select_(connection, R"(
        SELECT ts, dur, count, stack_id, event FROM sample WHERE thread_id = ?1 AND ts < ?3
          AND ts >= coalesce((SELECT max(ts) FROM sample WHERE thread_id = ?1 AND ts <= ?2), ?2)
        ORDER BY ts)") {}

void SampleReader::ForEach(const core::Window& window, const SampleKind& kind,
                           const std::function<void(const SampleRow&)>& visit) {
  for (select_.Bind(window.thread_id, window.from_ts, window.to_ts); select_.Step();) {
    const std::string_view event = select_.Bytes(4);
    if (!kind.Takes(event)) continue;
    SampleRow row = {select_.Int(0), select_.Int(1), select_.Int(2), select_.Int(3)};
    if (event == format::kBlockedEvent) {
      const core::Window part = window.Clip(row.ts, row.dur);
      row.ts = part.from_ts;
      row.dur = part.to_ts - part.from_ts;
      if (row.dur <= 0) continue;
    }
    if (row.ts >= window.from_ts) visit(row);
  }
}

Scope WithDefaultSamples(const Database& database, Scope scope) {
  if (scope.samples.empty() &&
      database.connection().QueryInt("SELECT 1 FROM capture, sample WHERE zones = 0 LIMIT 1")) {
    scope.samples = "cpu";
  }
  return scope;
}

StackAmounts SamplesOf(const Database& database, const Scope& scope) {
  const Connection& connection = database.connection();
  const SampleKind kind(scope.samples);
  if (const HeapMeasure measure = HeapMeasureNamed(kind.name())) {
    return HeapAmountsOf(database, scope, measure);
  }
  StackAmounts amounts;
  SampleReader reader(connection);
  for (const core::Window& window : WindowsOf(database, scope)) {
    reader.ForEach(window, kind, [&](const SampleRow& row) {
      amounts[row.stack_id].Add(kind.is_time() ? row.dur : row.count, 1);
    });
  }
  if (!amounts.empty()) return amounts;

  std::vector<std::string> events = connection.QueryTexts("SELECT DISTINCT event FROM sample");
  if (events.empty()) {
    Fail("{} has no samples: they were off or not permitted, or the run was too short",
         connection.shown_path());
  }
  if (kind.is_time() || std::ranges::any_of(events, [&](auto& each) { return kind.Takes(each); })) {
    return amounts;
  }
  std::erase_if(events, [wall = SampleKind("wall")](auto& each) { return wall.Takes(each); });
  events.insert(events.begin(), {"cpu", "wall", format::kBlockedEvent});
  Fail("{} has no samples of '{}'; use {}", connection.shown_path(), scope.samples,
       fmt::join(events, ", "));
}

}  // namespace hookline::db
