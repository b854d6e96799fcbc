#include "analysis/heap_ledger.h"

#include <algorithm>
#include <utility>

#include "analysis/scoped_frames.h"

namespace hookline::db {

HeapLedger::HeapLedger(int64_t end_ts) : times_{{.to_ts = end_ts + 1}}, end_ts_(end_ts + 1) {}

HeapLedger::HeapLedger(std::vector<core::Window> windows, int64_t end_ts)
    : windows_(std::move(windows)), times_(windows_) {
  for (core::Window& time : times_) time.to_ts = std::min(time.to_ts, end_ts + 1);
  std::ranges::sort(times_, {}, &core::Window::from_ts);
  end_ts_ = std::ranges::max(times_, {}, &core::Window::to_ts).to_ts;
}

void HeapLedger::Settle(Site& site) const {
  if (std::exchange(site.peak_number, peak_number_) != peak_number_) site.sums.peak = site.now;
}

void HeapLedger::PassTime(int64_t ts) {
  while (next_time_ < times_.size() && times_[next_time_].to_ts <= last_ts_) ++next_time_;
  if (total_.bytes > peak_bytes_ && next_time_ < times_.size() &&
      times_[next_time_].from_ts <= ts) {
    peak_bytes_ = total_.bytes;
    ++peak_number_;
  }
  if (ts >= end_ts_ && !std::exchange(has_ended_, true)) {
    for (auto& [id, site] : sites_) site.sums.live = site.now;
  }
  last_ts_ = ts;
}

void HeapLedger::Add(const format::HeapEvent& event) {
  const bool is_carry = event.kind == format::HeapEvent::Kind::kCarry;
  if (!is_carry || event.ts_ns != last_ts_) PassTime(event.ts_ns);
  Site& site = sites_[event.site];
  Settle(site);
  site.now.Add(event);
  total_.Add(event);
  if (!windows_.empty() && (is_carry || !InScope(windows_, event.track, event.allocated_ns)))
    return;
  site.sums.leaked.Add(event);
  if (event.kind == format::HeapEvent::Kind::kAllocation) site.sums.allocated.Add(event);
}

HeapSumsByStack HeapLedger::Finish(const Connection& connection) {
  PassTime(INT64_MAX);
  HeapSumsByStack by_stack;
  Statement select(connection, "SELECT stack_id FROM heap_stack WHERE id = ?");
  for (auto& [id, site] : sites_) {
    Settle(site);
    by_stack[select.Bind(id).Step() ? select.Int(0) : 0].Add(site.sums);
  }
  return by_stack;
}

}  // namespace hookline::db
