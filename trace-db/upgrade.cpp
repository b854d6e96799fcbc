#include "upgrade.h"

#include <fmt/format.h>

#include "analysis/problems.h"
#include "file_kind.h"
#include "hookline/db/scope.h"
#include "import/call_tree_sink.h"
#include "schema_sql.h"
#include "timeline/write_timeline.h"
#include "zone/window_reader.h"

namespace hookline::db {

void AddStateViews(const Connection& connection) {
  // Each column is a query of its own, so that a condition on the view reaches `zone`.
  const auto time_in = [](std::string_view states) {
    return fmt::format(R"(
      (SELECT CAST(total(max(0, min(s.ts + s.dur, z.ts + z.dur) - max(s.ts, z.ts))) AS INTEGER)
       FROM thread_state s WHERE s.thread_id = z.thread_id AND s.state IN ({}) AND s.ts < z.ts + z.dur
         AND s.ts >= coalesce((SELECT max(ts) FROM thread_state
                               WHERE thread_id = z.thread_id AND ts <= z.ts), z.ts)))",
                       states);
  };
  for (const std::string_view table : {"zone", "frame"}) {
    connection.Execute(fmt::format(
        "CREATE TEMP VIEW {0}_state AS SELECT z.*, {1} AS running_dur, {2} AS runnable_dur, {3} AS "
        "blocked_dur FROM {0} z",
        table, time_in("'Running'"), time_in("'R'"), time_in("'S', 'D'")));
  }
}

void AddNewerTables(const Database& database) {
  const Connection& connection = database.connection();
  const int64_t version = connection.QueryInt("PRAGMA user_version").value_or(0);
  if (version == kDatabaseVersion) return;
  constexpr std::string_view kStart = "\nCREATE TABLE ";
  for (std::string_view rest = kSchemaSql; rest.find(kStart) != std::string_view::npos;) {
    rest.remove_prefix(rest.find(kStart) + kStart.size());
    const std::string_view table = rest.substr(0, rest.find(' '));
    if (connection.QueryInt("SELECT 1 FROM main.sqlite_schema WHERE name = ?", table)) continue;
    connection.Execute("CREATE TEMP TABLE " + std::string(rest.substr(0, rest.find("\n);") + 2)));
  }
  if (version != 1) return;
  // These hide the file's own tables, which lack a column.
  connection.Execute(R"(
    CREATE TEMP TABLE capture AS SELECT *, 0 AS is_excerpt FROM main.capture;
    CREATE TEMP TABLE marked_frame AS SELECT *, NULL AS overhead_dur FROM main.marked_frame)");
  WriteCallTree(connection,
                WindowReader(connection)
                    .Profile(WindowsOf(database, {}), core::WindowProfiler::Edges::kClip));
  FindProblems(connection);
  WriteTimeline(connection, [] {});
}

}  // namespace hookline::db
