// Finds or makes the database behind a path.

#include <unistd.h>

#include <string>
#include <vector>

#include "chrome/chrome_import.h"
#include "file_kind.h"
#include "hookline/db/database.h"
#include "hookline/support/cache_folder.h"
#include "hookline/support/error.h"
#include "hookline/support/pending_file.h"
#include "hookline/support/private_folder.h"
#include "import/build_database.h"
#include "import/frame_mode.h"
#include "open_database.h"
#include "schema_check.h"

namespace hookline::db {
namespace {

namespace fs = std::filesystem;

// Null unless `path` is a sound database that was imported from `source`.
std::unique_ptr<Connection> OpenIfCurrent(const fs::path& path, const ImportSource& source) {
  try {
    if (KindOfFile(path) != FileKind::kDatabase) return nullptr;
    auto connection = OpenDatabase(path, source.trace);
    if (connection->QueryInt("SELECT 1 FROM capture WHERE source = ?", source.identity)) {
      return connection;
    }
    return nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

// Whether an import that nobody asked for may go to `path`: never over a file of the user's.
bool MayHoldCache(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (access(path.parent_path().c_str(), W_OK) != 0) return false;
  if (!exists(fs::symlink_status(path, error))) return true;
  try {
    if (KindOfFile(path) != FileKind::kDatabase) return false;
    // Without checking the schema, so that a cache of another format is replaced too.
    const Connection old(path, Connection::Access::kRead, path);
    LoadSchemaWithinLimit(old);
    return old.QueryInt(
               "SELECT 1 FROM sqlite_schema WHERE name = 'capture' AND sql GLOB 'CREATE TABLE "
               "*'") &&
           old.QueryInt("SELECT on_demand FROM capture") == 1;
  } catch (const Error&) {
    return false;
  }
}

// Beside the trace, or else in the user's cache folder.
std::vector<fs::path> CachePaths(const fs::path& trace) {
  std::vector<fs::path> paths = {absolute(trace) += ".db"};
  const std::string name = fmt::format("{:016x}.db", hash_value(weakly_canonical(paths[0])));
  if (const std::optional<fs::path> folder = CacheFolder()) paths.push_back(*folder / name);
  return paths;
}

std::unique_ptr<Connection> OpenTrace(const fs::path& trace, const ImportOptions& options,
                                      decltype(&BuildDatabase) build_database) {
  const ImportSource source = IdentifySource(trace, options, /*on_demand=*/true);
  if (auto imported = OpenIfCurrent(fs::path(trace).replace_extension(".db"), source)) {
    return imported;
  }
  const auto build = [&](const PendingFile& pending) {
    build_database(source, options, pending);
    // Opened before it has its name, which an import with other options may take at once.
    return OpenDatabase(pending.path(), trace);
  };
  for (const fs::path& path : CachePaths(trace)) {
    if (auto cached = OpenIfCurrent(path, source)) return cached;
    if (!MayHoldCache(path)) continue;
    PendingFile pending(path, options.progress);
    // Whoever held the lock may have done the work.
    if (auto cached = OpenIfCurrent(path, source)) return cached;
    auto connection = build(pending);
    pending.Commit();
    return connection;
  }
  // Never committed, so it lasts only as long as the connection.
  const PrivateFolder folder;
  return build(PendingFile(folder / "capture.db", options.progress));
}

// Whether an import by this rule would give the frames that the database has.
bool HasFrames(const Connection& connection, const FrameRule& rule) {
  return rule.mode == format::FrameMode::kNone ||
         connection.QueryInt(R"(
           SELECT 1 FROM capture
           WHERE frame_mode IN (?, 'marked') AND frame_selector = ? AND frame_problem IS NULL)",
                             StoredNameOf(rule.mode), rule.selector);
}

std::unique_ptr<Connection> OpenCapture(const fs::path& path, const ImportOptions& options) {
  const FileKind kind = KindOfFile(path);
  if (kind == FileKind::kTrace) return OpenTrace(path, options, BuildDatabase);
  if (chrome::StartsLikeJson(path)) return OpenTrace(path, options, chrome::BuildDatabase);
  RequireCapture(kind, path.string());
  auto connection = OpenDatabase(path, path);
  if (!HasFrames(*connection, options.frames)) {
    Fail("{} is a database, whose frames were chosen at import; give its trace to choose others",
         path.string());
  }
  return connection;
}

}  // namespace

Database Database::Open(const fs::path& path, const ImportOptions& options) {
  return {OpenCapture(path, options), options.is_cancelled};
}

}  // namespace hookline::db
