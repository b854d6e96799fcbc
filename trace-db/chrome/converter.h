#pragma once

#include <functional>
#include <optional>
#include <string>

#include "chrome/catalog.h"
#include "chrome/event_reader.h"
#include "chrome/note_sorter.h"
#include "chrome/zone_sorter.h"

namespace hookline::db::chrome {

// Turns events into a trace's records.
class Converter {
 public:
  // `scratch` is an empty database.
  explicit Converter(const Connection& scratch);

  void Add(const Event& event);
  // Throws `Error` if there was no event. Calls `tick` now and then.
  void WriteTo(format::TraceWriter& writer, bool is_whole, const std::function<void()>& tick);

 private:
  [[nodiscard]] std::optional<int64_t> Nanoseconds(const std::string& microseconds) const;
  int64_t Reach(int64_t ts_ns);
  void AddZoneEvent(const Event& event, int64_t ts_ns);
  void AddNote(const Event& event, int64_t ts_ns);
  void AddLoss(const Event& event, int64_t ts_ns);

  std::string shown_path_;
  Catalog catalog_;
  NoteSorter notes_;
  ZoneSorter zones_;
  int64_t first_ns_ = INT64_MAX;
  int64_t last_ns_ = INT64_MIN;
  uint64_t unreadable_events_ = 0;
  bool is_excerpt_ = false;
};

}  // namespace hookline::db::chrome
