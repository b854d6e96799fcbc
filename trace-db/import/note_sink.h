#pragma once

#include <functional>

#include "hookline/format/records.h"
#include "import/bulk_insert.h"
#include "import/interval_sink.h"
#include "import/lock_sink.h"
#include "import/note_names.h"
#include "import/point_sink.h"
#include "import/thread_table.h"
#include "sqlite.h"

namespace hookline::db {

// Takes the events of hookline.h. Messages and the notes of zones are left to derive.sql.
class NoteSink {
 public:
  NoteSink(const Connection& connection, ThreadTable& threads);

  void Add(const format::Notes& record);
  // Call it once `loss` and `capture` are complete.
  void Finish(const std::function<void()>& now_and_then);

  [[nodiscard]] NoteNames& names() { return names_; }

 private:
  ThreadTable& threads_;
  NoteNames names_;
  IntervalSink intervals_;
  LockSink locks_;
  PointSink points_;
  BulkInsert others_;
  Statement select_process_;
};

}  // namespace hookline::db
