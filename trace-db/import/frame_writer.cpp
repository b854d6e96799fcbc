#include "import/frame_writer.h"

#include "hookline/support/error.h"

namespace hookline::db {

FrameWriter::FrameWriter(const Connection& connection, int64_t zone_cost_ps)
    : zone_cost_ps_(static_cast<double>(zone_cost_ps)),
      rows_(connection, "frame"),
      insert_unfinished_(connection, "INSERT INTO unfinished_frame VALUES (?, ?, ?, ?, ?)") {}

void FrameWriter::Add(std::string_view name, format::TrackId thread_id, int64_t ts, int64_t dur,
                      std::optional<int64_t> zone_id, std::optional<double> zones) {
  rows_.Add(std::monostate(), name, thread_id, ts, dur, zone_id, OverheadDur(dur, zones), 0);
}

std::optional<int64_t> FrameWriter::OverheadDur(int64_t dur, std::optional<double> zones) const {
  const double cost_ns = zones.value_or(-1) * zone_cost_ps_ / 1000;
  if (const bool is_known = zones >= 0; !is_known) return std::nullopt;
  return cost_ns < static_cast<double>(dur) ? static_cast<int64_t>(cost_ns) : dur;
}

void FrameWriter::AddUnfinished(std::string_view name, format::TrackId thread_id, int64_t ts,
                                int64_t dur, std::optional<int64_t> zone_id) {
  insert_unfinished_.Run(name, thread_id, ts, dur, zone_id);
}

// `reach` is the latest end of a group's losses so far.
LostTime::LostTime(const Connection& connection, std::string_view losses_sql) {
  connection.Execute(fmt::format(R"(
    DELETE FROM lost_time;
    WITH lost(grp, ts, dur) AS ({})
    INSERT INTO lost_time SELECT grp, ts, max(ts + dur) OVER (PARTITION BY grp ORDER BY ts) FROM lost)",
                                 losses_sql));
  if (!connection.QueryInt("SELECT 1 FROM lost_time")) return;
  select_reach_.emplace(
      connection, "SELECT reach FROM lost_time WHERE grp = ? AND ts < ? ORDER BY ts DESC LIMIT 1");
}

bool LostTime::Meets(int64_t group, int64_t from_ts, int64_t to_ts) {
  return select_reach_ && select_reach_->Bind(group, to_ts).Step() &&
         from_ts < select_reach_->Int(0);
}

}  // namespace hookline::db
