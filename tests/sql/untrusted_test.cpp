// Databases that someone has cut, edited or sent.

#include <unistd.h>

#include "hookline/db/summary.h"
#include "sql_test.h"

namespace hookline::testing {
namespace {

namespace fs = std::filesystem;

class Untrusted : public ::testing::Test {
 protected:
  Untrusted() {
    trace_.Calls(1, "tick", {10, 20});
    db::Import(trace_.End(), path_);
    bytes_ = ReadWholeFile(path_);
  }

  std::string Error() const {
    return ErrorOf([&] { db::Summarize(db::Database::Open(path_), 10); });
  }

  std::string ErrorAfter(const std::string& sql) const {
    trace_.dir().Write("run.db", bytes_);
    Output(Shell({path_, ".read " + trace_.dir().Write("edit.sql", sql + ';')}));
    return Error();
  }

  ScriptedTrace trace_{format::FrameMode::kCall, "tick"};
  std::string path_ = trace_.dir() / "run.db";
  std::string bytes_;
};

constexpr const char* kEndless =
    " AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT * FROM n";

TEST_F(Untrusted, NoTableMayBecomeAView) {
  const Words tables = Select(db::Database::Open(path_), R"(
    SELECT name FROM sqlite_schema WHERE rootpage > 0 AND type = 'table' AND name NOT GLOB 'sqlite*')");
  ASSERT_GT(tables.size(), 20);
  for (const std::string& table : tables) {
    EXPECT_THAT(ErrorAfter(fmt::format("DROP TABLE {0}; CREATE VIEW {0} {1}", table, kEndless)),
                HasSubstr("run.db is damaged or altered (" + table + " is a view)"));
  }
  EXPECT_THAT(
      ErrorAfter("PRAGMA writable_schema = ON; DELETE FROM sqlite_schema WHERE name = 'zone';"
                 "PRAGMA writable_schema = RESET; CREATE VIEW ZONE" +
                 std::string(kEndless)),
      HasSubstr("zone is a view"));
}

TEST_F(Untrusted, EachOtherChangeOfShapeIsNamed) {
  const std::vector<std::pair<std::string, std::string>> edits = {
      {"DROP TABLE loss", "the table loss is missing"},
      {"DROP TABLE problem", "the table problem is missing"},
      {"DROP TABLE loss; CREATE VIRTUAL TABLE loss USING fts5(ts)", "loss is a virtual table"},
      {"CREATE TRIGGER t AFTER INSERT ON loss BEGIN DELETE FROM frame; END", "it has a trigger, t"},
      {"ALTER TABLE loss DROP COLUMN dur", "the column loss.dur is missing"},
      {"ALTER TABLE loss DROP COLUMN dur; ALTER TABLE loss ADD dur TEXT",
       "loss.dur is TEXT, not INTEGER"},
      {"ALTER TABLE loss DROP COLUMN dur; ALTER TABLE loss ADD dur INTEGER AS (zeroblob(1e9))",
       "loss.dur is generated INTEGER, not INTEGER"},
      {"DELETE FROM capture", "capture is not one row"},
      {"INSERT INTO capture SELECT * FROM capture", "capture is not one row"},
      {"UPDATE capture SET zones = 'many'", "capture is not one row of numbers"},
      {"UPDATE frame SET dur = 'slow'", "dur is not a number"},
      {"UPDATE function_stats SET calls = x'01'", "calls is not a number"},
      {"PRAGMA writable_schema = ON; INSERT INTO sqlite_schema "
       "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 11000) "
       "SELECT 'view', 'v' || i, 'v' || i, 0, 'CREATE VIEW v' || i || ' AS SELECT 1' FROM n",
       "10,000 tables, views or more"}};
  for (const auto& [sql, cause] : edits) EXPECT_THAT(ErrorAfter(sql), HasSubstr(cause)) << sql;
}

TEST_F(Untrusted, ASchemaCannotWriteFiles) {
  const std::string made = trace_.dir() / "made";
  for (const char* command : {"VACUUM INTO ''{}''", "ATTACH ''{}'' AS made"}) {
    EXPECT_THAT(ErrorAfter("PRAGMA writable_schema = ON; INSERT INTO sqlite_schema VALUES "
                           "('table', 'x', 'x', 0, '" +
                           fmt::format(fmt::runtime(command), made) + "')"),
                HasSubstr("run.db is damaged"));
    EXPECT_FALSE(fs::exists(made));
  }
}

TEST_F(Untrusted, AUsersOwnTablesViewsAndIndexesAreWelcome) {
  EXPECT_EQ(ErrorAfter("CREATE TABLE mine (x); CREATE INDEX by_ts ON frame (ts);"
                       "ALTER TABLE frame ADD note TEXT;"
                       "CREATE VIEW slow AS SELECT dur FROM zone WHERE dur > 10"),
            "(no error)");
  EXPECT_THAT(Select(db::Database::Open(path_), "SELECT * FROM slow"), ElementsAre("20"));
}

TEST_F(Untrusted, ACutAnywhereIsNoticed) {
  for (size_t size = bytes_.size() - 1; size > 72; size = size * 9 / 10) {
    trace_.dir().Write("run.db", bytes_.substr(0, size));
    EXPECT_THAT(Error(), HasSubstr("cut short")) << size;
  }
}

TEST_F(Untrusted, WalModeOpensOrSaysWhyNot) {
  Output(Shell({path_, "PRAGMA journal_mode = WAL"}));
  fs::permissions(trace_.dir().path(), static_cast<fs::perms>(0555));
  // No folder is read-only to root.
  const uid_t user = geteuid();
  ASSERT_EQ(seteuid(user == 0 ? 65534 : user), 0);
  const std::string error = Error();
  ASSERT_EQ(seteuid(user), 0);
  fs::permissions(trace_.dir().path(), fs::perms::owner_all);
  EXPECT_THAT(error, HasSubstr("is in WAL mode, which SQLite cannot read in a read-only folder"));
  EXPECT_EQ(Error(), "(no error)");
}

TEST_F(Untrusted, NoQueryChangesTheFileOrFillsTheMemory) {
  const db::Database db = db::Database::Open(path_);
  const auto error = [&](const char* sql) { return ErrorOf([&] { Select(db, sql); }); };
  EXPECT_THAT(error("DELETE FROM frame"), HasSubstr("read-only"));
  EXPECT_THAT(error("PRAGMA writable_schema = ON; DELETE FROM sqlite_schema"),
              HasSubstr("may not be modified"));
  EXPECT_THAT(error("SELECT zeroblob(500000000)"), HasSubstr("too big"));
  EXPECT_EQ(ReadWholeFile(path_), bytes_);
}

}  // namespace
}  // namespace hookline::testing
