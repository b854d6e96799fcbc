#pragma once

#include <optional>
#include <set>
#include <vector>

#include "excerpt/extent.h"
#include "hookline/format/trace_writer.h"
#include "hookline/format/zone_stream.h"
#include "zone/window_reader.h"

namespace hookline::db::excerpt {

// Writes the zones of an extent as a trace. One that reaches out of a span is cut, and unfinished.
class ZoneCopier {
 public:
  ZoneCopier(const Connection& source, const Extent& extent, Progress progress);

  void WriteTo(format::TraceWriter& writer);

  // The id that the importer will give the first copy of this zone, if there is one.
  [[nodiscard]] std::optional<int64_t> NewId(int64_t old_id) const;
  // By id, whether a function has a copied zone.
  [[nodiscard]] const std::vector<bool>& is_called() const { return is_called_; }
  [[nodiscard]] const std::set<int64_t>& threads_with_zones() const { return threads_with_zones_; }

 private:
  // Zones whose ids follow each other, both as they were and as they will be.
  struct IdRun {
    int64_t old_id;
    int64_t new_id;
    int64_t count;
  };
  struct Exit {
    int64_t ts;
    bool unfinished;
  };

  void CopySpan(Span span);
  void Enter(int64_t old_id, format::FunctionId function, int64_t ts, Exit exit);
  void ExitDownTo(size_t depth);
  void Append(format::FunctionId code, int64_t ts);
  void EndBlockAt(int64_t ts);
  void EndBlock();

  const Connection& source_;
  const Extent& extent_;
  Progress progress_;
  double share_done_ = 0;
  WindowReader reader_;
  format::TraceWriter* writer_ = nullptr;

  format::TrackId thread_id_ = 0;
  int64_t now_ts_ = 0;
  int64_t last_old_id_ = 0;
  std::optional<format::ZoneEncoder> block_;
  std::vector<format::OpenZone> open_;
  std::vector<Exit> exits_;  // Of each of those.

  int64_t next_id_ = 1;
  std::vector<IdRun> id_runs_;
  std::vector<bool> is_called_;
  std::set<int64_t> threads_with_zones_;
};

}  // namespace hookline::db::excerpt
