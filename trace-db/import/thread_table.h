#pragma once

#include <cstdint>

#include "hookline/format/records.h"
#include "sqlite.h"

namespace hookline::db {

// Writes `thread` and `process`, with a placeholder for each that the trace uses and does not name.
class ThreadTable {
 public:
  explicit ThreadTable(const Connection& connection);

  void Add(const format::Process& process);
  void Add(const format::Track& track);
  void Finish();

  // Makes sure of the thread's row. Returns the time before which its zones may not begin.
  int64_t Admit(format::TrackId track);
  void SetEnd(format::TrackId track, int64_t ts_ns);

 private:
  const Connection& connection_;
  Statement insert_process_;
  Statement insert_thread_;
  Statement insert_placeholder_;
  Statement select_end_;
  Statement update_end_;
};

}  // namespace hookline::db
