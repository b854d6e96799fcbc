#include "gpu/gpu_sink.h"

#include <algorithm>
#include <array>

namespace hookline::db {
namespace {

template <size_t kCount>
std::string_view NameAmong(const std::array<const char*, kCount>& names, auto value) {
  return names[std::min(static_cast<size_t>(value), kCount - 1)];
}

// Far beyond any real value, and small enough to add up.
int64_t Bounded(uint64_t number) { return std::min<uint64_t>(number, uint64_t{1} << 60); }

}  // namespace

GpuSink::GpuSink(const Connection& connection) : connection_(connection) {
  connection.Execute(R"(
    CREATE TEMP TABLE gpu_heading (id INTEGER PRIMARY KEY, process_id, number, kind, ts, dur,
                                   UNIQUE (process_id, number));
    CREATE TEMP TABLE gpu_item (report_id, submission, kind, depth, name, parameters, result, tid,
                                cpu_dur, ts, dur, pipeline, shaders, progress,
                                s0, s1, s2, s3, s4, s5))");
}

void GpuSink::Add(const format::GpuReport& report) {
  constexpr std::array kReportKinds = {"frame", "timeout", "device lost"};
  constexpr std::array kItemKinds = {"call",    "object",      "submit", "command buffer",
                                     "label",   "render pass", "draw",   "dispatch",
                                     "barrier", "state",       "other"};
  constexpr std::array kProgress = {"completed", "in flight", "not begun"};
  const std::optional<int64_t> id = connection_.QueryInt(
      R"(INSERT INTO gpu_heading VALUES (NULL, ?, ?, ?, ?, ?5)
         ON CONFLICT (process_id, number) DO UPDATE SET dur = max(dur, ?5) RETURNING id)",
      report.process, report.id, NameAmong(kReportKinds, report.kind), Bounded(report.ts_ns),
      Bounded(report.duration_ns));
  Statement insert(connection_, R"(
    INSERT INTO gpu_item VALUES (?, ?, ?, ?, ?, nullif(?, ''), nullif(?, ''), ?, ?, nullif(?, 0), ?,
                                 nullif(?, ''), nullif(?, ''), ?, ?, ?, ?, ?, ?, ?))");
  for (const format::GpuItem& item : report.items) {
    const auto statistic = [&item](size_t i) {
      return i < item.statistics.size() ? std::optional(Bounded(item.statistics[i])) : std::nullopt;
    };
    insert.Run(id, report.submission, NameAmong(kItemKinds, item.kind), item.depth, item.name,
               item.parameters, item.result, item.tid, Bounded(item.cpu_ns), Bounded(item.start_ns),
               item.start_ns != 0 ? std::optional(Bounded(item.duration_ns)) : std::nullopt,
               item.pipeline, item.shaders, NameAmong(kProgress, item.progress), statistic(0),
               statistic(1), statistic(2), statistic(3), statistic(4), statistic(5));
  }
}

}  // namespace hookline::db
