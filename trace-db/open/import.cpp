#include "hookline/db/import.h"

#include "chrome/chrome_import.h"
#include "file_kind.h"
#include "hookline/support/error.h"
#include "hookline/support/pending_file.h"
#include "import/build_database.h"

namespace hookline::db {
namespace {

void RequireDatabaseOrEmpty(const std::filesystem::path& database) {
  if (const FileKind kind = KindOfFile(database);
      kind != FileKind::kDatabase && kind != FileKind::kEmpty) {
    Fail("will not overwrite {}, which is {}; remove it or choose another output",
         database.string(), kind == FileKind::kTrace ? "a trace" : "not a Hookline database");
  }
}

}  // namespace

void Import(const std::filesystem::path& trace, const std::filesystem::path& database,
            const ImportOptions& options) {
  const FileKind kind = KindOfFile(trace);
  if (kind == FileKind::kDatabase) {
    Fail("{} is already a database; import takes a trace (.hlt)", trace.string());
  }
  const bool is_json = chrome::StartsLikeJson(trace);
  if (kind != FileKind::kTrace && !is_json) {
    Fail("{} is {}", trace.string(),
         kind == FileKind::kEmpty ? "empty" : "not a Hookline trace or Chrome trace JSON");
  }
  PendingFile pending(ReplaceableTarget(database, [&] { RequireDatabaseOrEmpty(database); }),
                      options.progress);
  const auto build_database = is_json ? chrome::BuildDatabase : BuildDatabase;
  build_database(IdentifySource(trace, options, /*on_demand=*/false), options, pending);
  pending.Commit();
}

}  // namespace hookline::db
