#include <utility>

#include "hookline/db/results.h"
#include "hookline/support/numbers.h"

namespace hookline::db {

Section SectionOf(const Explanation& why) {
  std::vector<Row> rows;
  rows.reserve(why.causes.size());
  for (const Cause& cause : why.causes) {
    rows.push_back({cause.Function(), cause.KindName(), Rounded(cause.extra_dur),
                    Rounded(cause.dur.before), Rounded(cause.dur.after), cause.calls.before,
                    cause.calls.after, cause.PathText(), cause.mostly_in, cause.thread,
                    cause.waiting_in, cause.lock, cause.holder, cause.blocked_in, cause.site,
                    cause.Detail(), why.slow.gpu.Describe()});
  }
  return {"causes",
          {"name", "kind", "extra_dur", "typical_dur", "slow_dur", "typical_calls", "slow_calls",
           "path", "mostly_in", "thread", "waiting_in", "lock", "holder", "blocked_in", "site",
           "detail", "bound"},
          std::move(rows)};
}

Section SectionOf(const Difference& difference) {
  std::vector<Row> rows;
  rows.reserve(difference.percentiles.size());
  for (const auto& [percent, before, after] : difference.percentiles) {
    rows.push_back(
        {"percentile", FormatPercentile(percent), after - before, before, after, {}, {}, {}, {}});
  }
  const auto add = [&rows](const char* kind, const std::vector<core::FunctionChange>& changes) {
    for (const auto& [name, self, total, calls, includes] : changes) {
      rows.push_back({kind, name, Rounded(self.change()), Rounded(self.before), Rounded(self.after),
                      Rounded(total.change()), calls.before, calls.after, includes});
    }
  };
  add("function", difference.functions);
  add("other_thread", difference.other_threads);
  add("gpu", difference.gpu_queues);
  for (const auto& [name, count] : {std::pair("cpu", &GpuBounds::cpu_bound),
                                    {"gpu", &GpuBounds::gpu_bound},
                                    {"present", &GpuBounds::present_bound}}) {
    const auto before = static_cast<double>(difference.gpu_before.*count);
    const auto after = static_cast<double>(difference.gpu_after.*count);
    if (before + after > 0) rows.push_back({"bound", name, {}, {}, {}, {}, before, after, {}});
  }
  return {"changes",
          {"kind", "name", "change_dur", "before_dur", "after_dur", "total_change_dur",
           "before_calls", "after_calls", "includes"},
          std::move(rows)};
}

}  // namespace hookline::db
