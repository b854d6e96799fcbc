#pragma once

#include <optional>
#include <vector>

#include "hookline/format/trace_writer.h"
#include "hookline/format/zone_stream.h"

namespace hookline::db::chrome {

// Writes one track's well-nested entries and exits, whose times never decrease, as blocks.
class TrackWriter {
 public:
  TrackWriter(format::TraceWriter& writer, format::TrackId track)
      : writer_(writer), track_(track) {}

  void Enter(format::FunctionId function, int64_t ts_ns);
  // A trace can only say that all open zones are unfinished, so that holds only if their exits
  // follow each other at one time.
  void Exit(int64_t ts_ns, bool unfinished);
  // Call it last, with no zone open.
  void Finish();

 private:
  void Append(format::FunctionId code, int64_t ts_ns);
  void AppendHeldExits();
  void Flush();

  format::TraceWriter& writer_;
  format::TrackId track_;
  std::optional<format::ZoneEncoder> encoder_;
  std::vector<format::OpenZone> open_;
  size_t held_exits_ = 0;  // Unfinished ones, all at `now_ns_`.
  int64_t now_ns_ = 0;
};

}  // namespace hookline::db::chrome
