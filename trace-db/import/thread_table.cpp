#include "import/thread_table.h"

namespace hookline::db {

ThreadTable::ThreadTable(const Connection& connection)
    : connection_(connection),
      insert_process_(connection, "REPLACE INTO process VALUES (?, ?, ?, ?)"),
      insert_thread_(connection, R"(
        INSERT INTO thread VALUES (?1, ?2, nullif(?3, 0), ?4, NULL, ?5)
        ON CONFLICT (id) DO UPDATE SET process_id = ?2, tid = nullif(?3, 0), name = ?4, is_fiber = ?5)"),
      insert_placeholder_(connection, R"(
        INSERT OR IGNORE INTO thread VALUES (?1, 0, NULL, '(unknown thread ' || ?1 || ')', NULL, 0))"),
      select_end_(connection, "SELECT end_ts FROM thread WHERE id = ?"),
      update_end_(connection, "UPDATE thread SET end_ts = ?2 WHERE id = ?1") {}

void ThreadTable::Add(const format::Process& process) {
  insert_process_.Run(process.id, process.pid, process.name, process.cmdline);
}

void ThreadTable::Add(const format::Track& track) {
  insert_thread_.Run(track.id, track.process, track.tid, track.name,
                     track.kind == format::TrackKind::kFiber);
}

void ThreadTable::Finish() {
  connection_.Execute(R"(
    INSERT OR IGNORE INTO process (id, name) SELECT process_id, '(unknown process)' FROM thread)");
}

int64_t ThreadTable::Admit(format::TrackId track) {
  insert_placeholder_.Run(track);
  int64_t end_ns = 0;
  for (select_end_.Bind(track); select_end_.Step();) end_ns = select_end_.Int(0);
  return end_ns;
}

void ThreadTable::SetEnd(format::TrackId track, int64_t ts_ns) { update_end_.Run(track, ts_ns); }

}  // namespace hookline::db
