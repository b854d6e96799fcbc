#pragma once

#include <functional>
#include <tuple>

#include "hookline/format/records.h"
#include "import/note_names.h"
#include "import/sorter.h"

namespace hookline::db {

// Writes `counter` and `flow`, in order of time.
class PointSink {
 public:
  PointSink(const Connection& connection, NoteNames& names)
      : connection_(connection), names_(names), counts_(connection), steps_(connection) {}

  // False for a note of another kind.
  bool Add(const format::Note& note, format::ProcessId process);
  void Finish(const std::function<void()>& now_and_then);

 private:
  struct Point {
    int64_t ts;
    uint64_t serial;
    uint64_t value;  // A counter's bits, or the number of a flow's step.
    uint64_t key;
    uint32_t name;
    format::TrackId thread_id;

    [[nodiscard]] auto Order() const { return std::tie(ts, serial); }
  };

  struct Step {
    Point point;
    format::ProcessId process;

    [[nodiscard]] auto Flow() const { return std::tie(point.key, point.name, process); }
    [[nodiscard]] auto Order() const { return std::tuple_cat(Flow(), point.Order()); }
  };

  const Connection& connection_;
  NoteNames& names_;
  Sorter<Point> counts_;
  Sorter<Step> steps_;
  uint64_t serial_ = 0;
};

}  // namespace hookline::db
