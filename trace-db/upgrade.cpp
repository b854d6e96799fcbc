#include "upgrade.h"

#include "analysis/problems.h"
#include "hookline/db/scope.h"
#include "import/call_tree_sink.h"
#include "schema_sql.h"
#include "timeline/write_timeline.h"
#include "zone/window_reader.h"

namespace hookline::db {

void AddNewerTables(const Database& database) {
  const Connection& connection = database.connection();
  if (connection.QueryInt("PRAGMA user_version") != 1) return;
  for (const std::string table :
       {"call_tree", "problem", "track", "track_node", "zone_chunk_summary"}) {
    std::string_view definition = kSchemaSql;
    definition.remove_prefix(definition.find(" TABLE " + table + " "));
    connection.Execute("CREATE TEMP" + std::string(definition.substr(0, definition.find("\n);"))) +
                       "\n)");
  }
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
