#pragma once

#include <functional>
#include <optional>
#include <string>
#include <tuple>

#include "hookline/format/records.h"
#include "import/note_names.h"
#include "import/sorter.h"

namespace hookline::db {

// Writes the tables of what has a start and an end: marked frames, spans and allocations. A start
// is paired with the very next event of its name and key, so a missing end never lengthens another.
class IntervalSink {
 public:
  IntervalSink(const Connection& connection, NoteNames& names)
      : connection_(connection), names_(names), events_(connection) {}

  // False for a note of another kind.
  bool Add(const format::Note& note, format::ProcessId process);
  // Call it once `loss` and `capture` are complete.
  void Finish(const std::function<void()>& now_and_then);

 private:
  struct Event {
    int64_t ts;
    uint64_t key;
    uint64_t serial;
    double value;
    format::ProcessId process;
    uint32_t name;
    format::TrackId thread_id;
    format::NoteKind start_kind;
    bool is_start;

    [[nodiscard]] auto Series() const { return std::tie(key, name, process, start_kind); }
    [[nodiscard]] auto Order() const {
      return std::tie(key, name, process, start_kind, ts, serial);
    }
  };

  struct Interval {
    Event start;
    int64_t end_ts = -1;
    double end_value = 0;
    format::TrackId end_thread_id = 0;

    [[nodiscard]] auto Order() const { return std::tie(start.ts, start.serial); }
  };

  void Pair(const std::function<void()>& now_and_then, Sorter<Interval>& intervals);

  const Connection& connection_;
  NoteNames& names_;
  Sorter<Event> events_;
  uint64_t serial_ = 0;
};

}  // namespace hookline::db
