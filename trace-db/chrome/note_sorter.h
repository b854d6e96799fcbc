#pragma once

#include <string_view>

#include "hookline/format/trace_writer.h"
#include "sqlite.h"

namespace hookline::db::chrome {

// Keeps all that is not a zone in `scratch` until the trace's first time is known, and pairs spans.
class NoteSorter {
 public:
  explicit NoteSorter(const Connection& scratch);

  void Add(const format::Note& note);
  // The start or end of a span or frame.
  void AddEdge(const format::Note& note, format::ProcessId process, std::string_view category);
  void Add(const format::Loss& loss);

  // Adds `shift_ns` to each time.
  void WriteTo(format::TraceWriter& writer, int64_t shift_ns);

 private:
  void PairEdges();

  const Connection& scratch_;
  Statement insert_note_;
  Statement insert_edge_;
  Statement insert_loss_;
};

}  // namespace hookline::db::chrome
