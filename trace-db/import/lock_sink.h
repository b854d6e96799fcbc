#pragma once

#include <functional>
#include <tuple>

#include "hookline/format/records.h"
#include "import/note_names.h"
#include "import/sorter.h"

namespace hookline::db {

// Writes `lock`.
class LockSink {
 public:
  LockSink(const Connection& connection, NoteNames& names)
      : connection_(connection), names_(names), events_(connection) {}

  // False for a note of another kind.
  bool Add(const format::Note& note, format::ProcessId process);
  void Finish(const std::function<void()>& now_and_then);

 private:
  struct Event {
    int64_t ts;
    uint64_t address;
    uint64_t serial;
    format::ProcessId process;
    uint32_t name;
    format::TrackId thread_id;
    format::NoteKind kind;

    [[nodiscard]] auto Order() const { return std::tie(thread_id, address, ts, serial); }
  };

  const Connection& connection_;
  NoteNames& names_;
  Sorter<Event> events_;
  uint64_t serial_ = 0;
};

}  // namespace hookline::db
