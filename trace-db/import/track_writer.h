#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hookline/core/spans.h"
#include "sqlite.h"
#include "timeline/span_reader.h"

namespace hookline::db {

// What tells a track from the others.
struct TrackKey {
  std::string_view kind;
  std::optional<int64_t> process_id;
  std::optional<int64_t> thread_id;
  std::string name;
  bool operator==(const TrackKey&) const = default;
};

// Stores tracks, one after the other. Each is a tree whose nodes summarise all that is below them.
class TrackWriter {
 public:
  TrackWriter(const Connection& connection, SpanReader& reader);

  // A track has either chunks or events, in order of time.
  void AddChunk(int64_t first_id, int64_t zone_count, int64_t last_ts);
  void AddEvent(const core::Span& event, bool has_value);
  // Ends the track, unless it is empty.
  void Finish(const TrackKey& key);

 private:
  struct Level {
    core::SpanMerger merger;
    std::vector<Child> children;
    int64_t weight = 0;  // About the cost of reading all below it, in zones.
  };

  // Stores what a level has gathered as a node, which the level above then gathers.
  void Close(size_t level);
  void Gather(size_t level, Child child, const std::vector<core::Span>& spans, int shift,
              int64_t weight);
  int64_t Store(Level& level, bool over_chunks);

  SpanReader& reader_;
  Statement insert_node_;
  Statement insert_track_;
  int64_t last_node_id_ = 0;

  // Of the present track. Level 0 has events as they are; chunks stand in its place.
  std::vector<Level> levels_;
  bool has_chunks_ = false;
  bool has_values_ = false;
  int64_t count_ = 0;
  int64_t last_ts_ = 0;
};

}  // namespace hookline::db
