#include <exception>

#include "file_kind.h"
#include "hookline/support/error.h"
#include "schema_check.h"
#include "zone/zone_table.h"

SQLITE_EXTENSION_INIT1

namespace hookline::db {
namespace {

// An older host's table of functions may end before one that is called here.
constexpr int kOldestSqlite = 3'038'000;

void Load(sqlite3* handle) {
  if (sqlite3_libversion_number() < kOldestSqlite) {
    Fail("Hookline's extension needs SQLite 3.38 or later, and this is {}", sqlite3_libversion());
  }
  // Loading again would free the `Connection` that open tables use.
  if (sqlite3_exec(handle, "SELECT hookline_version()", nullptr, nullptr, nullptr) == SQLITE_OK) {
    return;
  }
  const char* const path = sqlite3_db_filename(handle, "main");
  auto owned =
      std::make_unique<Connection>(handle, path != nullptr && *path != 0 ? path : "the database");
  Connection& connection = *owned;
  if (connection.QueryInt("PRAGMA main.application_id") != kApplicationId) {
    Fail("{} is not a Hookline database; open one that hookline import made, then load this",
         connection.shown_path());
  }
  CheckSchema(connection);

  // The function owns the `Connection`, so that SQLite frees it on closing.
  const auto give_version = [](sqlite3_context* result, int, sqlite3_value**) {
    sqlite3_result_text(result, HOOKLINE_VERSION, -1, SQLITE_STATIC);
  };
  if (sqlite3_create_function_v2(
          handle, "hookline_version", 0, SQLITE_UTF8, owned.release(), give_version, nullptr,
          nullptr, [](void* owned) { delete static_cast<Connection*>(owned); }) != SQLITE_OK) {
    Fail("{}", sqlite3_errmsg(handle));
  }
  RegisterZoneModule(connection);
}

}  // namespace
}  // namespace hookline::db

// SQLite tries this name first, whatever the file is called.
extern "C" [[gnu::visibility("default")]] int sqlite3_extension_init(
    sqlite3* handle, char** message, const sqlite3_api_routines* api) {
  SQLITE_EXTENSION_INIT2(api);
  try {
    hookline::db::Load(handle);
    return SQLITE_OK;
  } catch (const std::exception& error) {
    *message = sqlite3_mprintf("%s", error.what());
    return SQLITE_ERROR;
  }
}
