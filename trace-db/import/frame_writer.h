// What frames from calls and marked frames have in common.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "hookline/format/records.h"
#include "import/bulk_insert.h"
#include "sqlite.h"

namespace hookline::db {

// Takes frames in order of time.
class FrameWriter {
 public:
  FrameWriter(const Connection& connection, int64_t zone_cost_ps);

  void Add(std::string_view name, format::TrackId thread_id, int64_t ts, int64_t dur,
           std::optional<int64_t> zone_id, std::optional<double> zones);
  void AddUnfinished(std::string_view name, format::TrackId thread_id, int64_t ts, int64_t dur,
                     std::optional<int64_t> zone_id);
  void Finish() { rows_.Flush(); }
  // Nothing if the number of zones is unknown.
  [[nodiscard]] std::optional<int64_t> OverheadDur(int64_t dur, std::optional<double> zones) const;

 private:
  double zone_cost_ps_;
  BulkInsert rows_;
  Statement insert_unfinished_;
};

// Whether a stretch of time meets a loss, in one look-up.
class LostTime {
 public:
  // The query gives a group, a start and a length.
  LostTime(const Connection& connection, std::string_view losses_sql);

  bool Meets(int64_t group, int64_t from_ts, int64_t to_ts);

 private:
  std::optional<Statement> select_reach_;  // Unless there are no losses.
};

}  // namespace hookline::db
