#pragma once

#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

#include "hookline/format/system_records.h"
#include "import/note_names.h"
#include "import/sorter.h"
#include "import/stack_table.h"
#include "import/thread_table.h"

namespace hookline::db {

// Writes `sample` and `thread_state` thread by thread, which is how they are read.
class SystemSink {
 public:
  SystemSink(const Connection& connection, ThreadTable& threads, StackTable& stacks,
             NoteNames& names)
      : connection_(connection), threads_(threads), stacks_(stacks), names_(names) {}

  void Add(const format::Samples& samples);
  void Add(const format::ThreadStates& states);
  void Finish(const std::function<void()>& now_and_then);

 private:
  struct Stretch {
    int64_t ts;
    int64_t dur;
    format::TrackId thread_id;
    uint32_t name;  // A sample's event, or a state's cause.
  };
  struct SampleRecord : Stretch {
    uint64_t count;
    uint32_t stack_id;

    [[nodiscard]] auto Order() const { return std::tie(thread_id, ts, dur, name); }
  };
  struct StateRecord : Stretch {
    format::TrackId waker;
    uint32_t cpu;
    format::RunState state;

    [[nodiscard]] auto Order() const { return std::tie(thread_id, ts, dur, state); }
  };

  void Admit(format::TrackId track);

  const Connection& connection_;
  ThreadTable& threads_;
  StackTable& stacks_;
  NoteNames& names_;
  Sorter<SampleRecord> samples_{connection_};
  Sorter<StateRecord> states_{connection_};
  std::vector<format::TrackId> admitted_ = std::vector<format::TrackId>(1024);
};

}  // namespace hookline::db
