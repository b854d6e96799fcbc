#include "upgrade.h"

#include "analysis/problems.h"
#include "file_kind.h"
#include "hookline/db/scope.h"
#include "import/call_tree_sink.h"
#include "schema_sql.h"
#include "timeline/write_timeline.h"
#include "zone/window_reader.h"

namespace hookline::db {

void AddNewerTables(const Database& database) {
  const Connection& connection = database.connection();
  const int64_t version = connection.QueryInt("PRAGMA user_version").value_or(0);
  if (version == kDatabaseVersion) return;
  constexpr std::string_view kStart = "\nCREATE TABLE ";
  for (std::string_view rest = kSchemaSql; rest.find(kStart) != std::string_view::npos;) {
    rest.remove_prefix(rest.find(kStart) + kStart.size());
    const std::string_view table = rest.substr(0, rest.find(' '));
    if (connection.QueryInt("SELECT 1 FROM main.sqlite_schema WHERE name = ?", table)) continue;
    connection.Execute("CREATE TEMP TABLE " +
                       std::string(rest.substr(0, rest.find(';', rest.find("\n)")))));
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
