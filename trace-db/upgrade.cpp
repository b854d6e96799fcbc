#include "upgrade.h"

#include "analysis/problems.h"
#include "hookline/db/scope.h"
#include "import/call_tree_sink.h"
#include "schema_sql.h"
#include "zone/window_reader.h"

namespace hookline::db {

void AddNewerTables(const Database& database) {
  const Connection& connection = database.connection();
  if (connection.QueryInt("PRAGMA user_version") != 1) return;
  for (const std::string table : {"call_tree", "problem"}) {
    std::string_view definition = kSchemaSql;
    definition.remove_prefix(definition.find(" TABLE " + table + " "));
    connection.Execute("CREATE TEMP" + std::string(definition.substr(0, definition.find("\n);"))) +
                       "\n)");
  }
  WriteCallTree(connection,
                WindowReader(connection)
                    .Profile(WindowsOf(database, {}), core::WindowProfiler::Edges::kClip));
  FindProblems(connection);
}

}  // namespace hookline::db
