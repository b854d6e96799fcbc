#pragma once

#include <functional>
#include <unordered_map>

#include "chrome/note_sorter.h"
#include "hookline/format/trace_writer.h"
#include "sqlite.h"

namespace hookline::db::chrome {

// Takes zones in any order, sorts them in `scratch`, and writes those that nest. The others go to
// `notes` as losses.
class ZoneSorter {
 public:
  ZoneSorter(const Connection& scratch, NoteSorter& notes);

  void AddBegin(format::TrackId track, int64_t ts_ns, format::FunctionId function);
  // `function` is 0 for an end without a name.
  void AddEnd(format::TrackId track, int64_t ts_ns, format::FunctionId function, bool unfinished);
  // Without `end_ns`, it was still open when the trace stopped.
  void AddWhole(format::TrackId track, int64_t ts_ns, std::optional<int64_t> end_ns,
                format::FunctionId function);

  // Adds `shift_ns` to each time, and calls `tick` now and then.
  void WriteTo(format::TraceWriter& writer, int64_t shift_ns, const std::function<void()>& tick);

 private:
  struct Track {
    int64_t last_ns = INT64_MIN;
    bool has_gone_back = false;
    bool has_whole_zones = false;
    bool children_come_first = false;
    int64_t previous_ts = 0;  // These two are of the latest whole zone.
    int64_t previous_end = 0;
  };

  Track& Note(format::TrackId track, int64_t ts_ns);
  void PairEdges(const std::function<void()>& tick);

  const Connection& scratch_;
  NoteSorter& notes_;
  Statement insert_edge_;
  Statement insert_zone_;
  std::unordered_map<format::TrackId, Track> tracks_;
  int64_t count_ = 0;
  bool has_fine_times_ = false;
};

}  // namespace hookline::db::chrome
