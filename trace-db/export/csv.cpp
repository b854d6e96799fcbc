#include "export/formats.h"
#include "export/source.h"
#include "hookline/support/safe_text.h"

namespace hookline::db::exports {

void WriteCsv(const Database& database, const Scope& scope, Output& out) {
  const std::vector<core::Window> windows = WindowsOf(database, scope);
  Functions functions(database, ForCsv);
  Statement select_thread(database.connection(), "SELECT name FROM thread WHERE id = ?");
  std::optional<uint32_t> thread_id;
  std::string thread;

  out.Write("id,thread_id,thread,function_id,name,ts,dur,self_dur,depth,parent_id,unfinished\n");
  ForEachZone(database, windows, [&](const core::ZoneColumns& zones, size_t row) {
    if (thread_id != zones.thread_id[row]) {
      thread_id = zones.thread_id[row];
      for (select_thread.Bind(thread_id); select_thread.Step();) {
        thread = ForCsv(select_thread.Bytes(0));
      }
    }
    out.Write(zones.id[row], ",", *thread_id, ",", thread, ",", zones.function_id[row], ",",
              functions[zones.function_id[row]].name, ",", zones.ts[row], ",", zones.dur[row], ",",
              zones.self_dur[row], ",", zones.depth[row], ",");
    if (zones.parent_id[row] != 0) out.Write(zones.parent_id[row]);
    out.Write(zones.unfinished[row] != 0 ? ",1\n" : ",0\n");
  });
}

}  // namespace hookline::db::exports
