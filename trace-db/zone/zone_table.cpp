#include "zone/zone_table.h"

#include <exception>
#include <string>
#include <unordered_map>

#include "hookline/support/error.h"
#include "schema_sql.h"
#include "zone/longest_first.h"
#include "zone/zone_plan.h"
#include "zone/zone_scan.h"

namespace hookline::db {
namespace {

struct ZoneTable : sqlite3_vtab {
  explicit ZoneTable(const Connection& connection)
      : sqlite3_vtab{},
        cache(connection),
        filters(cache),
        select_name(connection, "SELECT name FROM main.function WHERE id = ?"),
        zone_count(connection.QueryInt("SELECT zones FROM main.capture").value_or(0)) {}

  const std::string& NameOf(uint32_t function_id) {
    if (const auto known = names.find(function_id); known != names.end()) return known->second;
    std::string name;
    for (select_name.Bind(function_id); select_name.Step();) name = select_name.Text(0);
    return names[function_id] = std::move(name);
  }

  ChunkCache cache;
  ZoneFilterBuilder filters;
  Statement select_name;
  int64_t zone_count;
  std::unordered_map<uint32_t, std::string> names;
};

class ZoneCursor : public sqlite3_vtab_cursor {
 public:
  explicit ZoneCursor(ZoneTable& table)
      : sqlite3_vtab_cursor{}, by_id_(table.cache), by_dur_(table.cache) {}

  void Start(int order, ZoneFilter filter) {
    longest_first_ = order == kLongestFirst;
    longest_first_ ? by_dur_.Start(std::move(filter)) : by_id_.Start(std::move(filter));
  }
  void Advance() { longest_first_ ? by_dur_.Advance() : by_id_.Advance(); }
  [[nodiscard]] bool done() const { return longest_first_ ? by_dur_.done() : by_id_.done(); }
  [[nodiscard]] const core::ZoneColumns& chunk() const {
    return longest_first_ ? by_dur_.page() : by_id_.chunk();
  }
  [[nodiscard]] size_t row() const { return longest_first_ ? by_dur_.row() : by_id_.row(); }

 private:
  ZoneScan by_id_;
  LongestFirst by_dur_;
  bool longest_first_ = false;
};

ZoneTable& TableOf(sqlite3_vtab* table) { return *static_cast<ZoneTable*>(table); }
ZoneCursor& ScanOf(sqlite3_vtab_cursor* cursor) { return *static_cast<ZoneCursor*>(cursor); }

// An exception may not cross SQLite's frames.
int Guarded(char*& message, auto action) {
  try {
    action();
    return SQLITE_OK;
  } catch (const std::exception& error) {
    sqlite3_free(message);
    message = sqlite3_mprintf("%s", error.what());
    return SQLITE_ERROR;
  }
}

int Connect(sqlite3* handle, void* context, int /*argc*/, const char* const* argv,
            sqlite3_vtab** table, char** message) {
  return Guarded(*message, [&] {
    if (std::string_view(argv[1]) != "main") {
      Fail("{}.zone cannot be read: attach a database made by import --plain", argv[1]);
    }
    const auto& connection = *static_cast<const Connection*>(context);
    connection.Check(sqlite3_declare_vtab(handle, kZoneSql));
    connection.Check(sqlite3_vtab_config(handle, SQLITE_VTAB_INNOCUOUS));
    *table = new ZoneTable(connection);
  });
}

int Disconnect(sqlite3_vtab* table) {
  delete &TableOf(table);
  return SQLITE_OK;
}

void GiveColumn(sqlite3_vtab_cursor* cursor, sqlite3_context* result, ZoneColumn column) {
  const core::ZoneColumns& zones = ScanOf(cursor).chunk();
  const auto give = [&](const auto& values) {
    sqlite3_result_int64(result, values[ScanOf(cursor).row()]);
  };
  const size_t row = ScanOf(cursor).row();
  if (column == ZoneColumn::kId) give(zones.id);
  if (column == ZoneColumn::kThreadId) give(zones.thread_id);
  if (column == ZoneColumn::kFunctionId) give(zones.function_id);
  if (column == ZoneColumn::kTs) give(zones.ts);
  if (column == ZoneColumn::kDur) give(zones.dur);
  if (column == ZoneColumn::kSelfDur) give(zones.self_dur);
  if (column == ZoneColumn::kDepth) give(zones.depth);
  if (column == ZoneColumn::kParentId && zones.parent_id[row] != 0) give(zones.parent_id);
  if (column == ZoneColumn::kUnfinished) give(zones.unfinished);
  if (column == ZoneColumn::kName) {
    const std::string& name = TableOf(cursor->pVtab).NameOf(zones.function_id[row]);
    sqlite3_result_text64(result, name.data(), name.size(), SQLITE_STATIC, SQLITE_UTF8);
  }
}

sqlite3_module MakeModule() {
  sqlite3_module module{};
  // Being the same function, these two also make `hookline_zone` a table by itself.
  module.xCreate = module.xConnect = Connect;
  module.xDestroy = module.xDisconnect = Disconnect;
  module.xBestIndex = [](sqlite3_vtab* table, sqlite3_index_info* query) {
    return Guarded(table->zErrMsg,
                   [&] { PlanZoneQuery(*query, static_cast<double>(TableOf(table).zone_count)); });
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
    return Guarded(table->zErrMsg, [&] { *cursor = new ZoneCursor(TableOf(table)); });
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete static_cast<ZoneCursor*>(cursor);
    return SQLITE_OK;
  };
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int order, const char* plan, int count,
                      sqlite3_value** operands) {
    return Guarded(cursor->pVtab->zErrMsg, [&] {
      ScanOf(cursor).Start(
          order, TableOf(cursor->pVtab).filters.Build(plan, {operands, operands + count}));
    });
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    return Guarded(cursor->pVtab->zErrMsg, [&] { ScanOf(cursor).Advance(); });
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) { return ScanOf(cursor).done() ? 1 : 0; };
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) {
    return Guarded(cursor->pVtab->zErrMsg,
                   [&] { GiveColumn(cursor, result, static_cast<ZoneColumn>(column)); });
  };
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
    *id = ScanOf(cursor).chunk().id[ScanOf(cursor).row()];
    return SQLITE_OK;
  };
  return module;
}

}  // namespace

void RegisterZoneModule(Connection& connection) {
  static const sqlite3_module module = MakeModule();
  connection.Check(
      sqlite3_create_module(connection.handle(), "hookline_zone", &module, &connection));
}

}  // namespace hookline::db
