#include <gmock/gmock.h>
#include <sqlite3.h>

#include <cstdlib>
#include <filesystem>
#include <future>
#include <set>

#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::ScriptedTrace;
using testing::Select;

namespace fs = std::filesystem;

class Files : public ::testing::Test {
 protected:
  Files() {
    setenv("XDG_CACHE_HOME", cache_.path().c_str(), 1);
    trace_.Block(1, "0 tick{ 10 }");
    path_ = trace_.End();
  }

  std::string In(std::string_view name) const { return trace_.dir() / name; }

  std::set<std::string> Listing() const {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(trace_.dir().path())) {
      names.insert(entry.path().filename());
    }
    return names;
  }

  bool OpeningImports() const {
    bool imported = false;
    Database::Open(path_, {.progress = [&](double share) { imported |= share == 1; }});
    return imported;
  }

  // Runs `sql` on a file as any other SQLite client would.
  static void Edit(const std::string& path, const char* sql) {
    sqlite3* handle = nullptr;
    sqlite3_open(path.c_str(), &handle);
    EXPECT_EQ(sqlite3_exec(handle, sql, nullptr, nullptr, nullptr), SQLITE_OK)
        << sqlite3_errmsg(handle);
    sqlite3_close(handle);
  }

  static std::string OpenError(const std::string& path) {
    return ErrorOf([&] { Select(Database::Open(path), "SELECT * FROM zone"); });
  }

  testing::ScratchDir cache_;
  ScriptedTrace trace_;
  std::string path_;
};

TEST_F(Files, AnImportIsReusedUntilTheBytesChange) {
  EXPECT_TRUE(OpeningImports());
  EXPECT_FALSE(OpeningImports());

  ScriptedTrace again;
  again.Block(1, "0 tock{ 10 }");
  const std::string bytes = ReadWholeFile(again.End());
  ASSERT_EQ(bytes.size(), fs::file_size(path_));
  const auto time = fs::last_write_time(path_);
  fs::last_write_time(trace_.dir().Write("run.hlt", bytes), time);
  EXPECT_THAT(Select(Database::Open(path_), "SELECT name FROM zone"), ElementsAre("tock"));
  EXPECT_THAT(Listing(), ElementsAre("run.hlt", "run.hlt.db"));
}

TEST_F(Files, TheUsersDatabaseIsUsedIfItFitsAndNeverChanged) {
  Import(path_, In("run.db"));
  EXPECT_FALSE(OpeningImports());

  for (const char* name : {"run.db", "run.hlt.db"}) {
    Import(path_, In(name), {.frames = {format::FrameMode::kCall, "tick"}});
  }
  EXPECT_THAT(Select(Database::Open(path_), "SELECT count(*) FROM frame"), ElementsAre("0"));
  EXPECT_FALSE(OpeningImports());  // It went to the cache folder.
  for (const char* name : {"run.db", "run.hlt.db"}) {
    EXPECT_THAT(Select(Database::Open(In(name)), "SELECT count(*) FROM frame"), ElementsAre("1"));
  }
}

TEST_F(Files, ATraceOpensWithNowhereToKeepItsImport) {
  trace_.dir().Write("run.hlt.db", "notes");
  setenv("XDG_CACHE_HOME", In("run.hlt.db").c_str(), 1);
  EXPECT_THAT(Select(Database::Open(path_), "SELECT name FROM zone"), ElementsAre("tick"));
  EXPECT_EQ(ReadWholeFile(In("run.hlt.db")), "notes");
}

TEST_F(Files, AnImportWithNowhereToBeKeptTakesNoNameThatOthersCouldGuess) {
  trace_.dir().Write("run.hlt.db", "notes");
  setenv("XDG_CACHE_HOME", In("run.hlt.db").c_str(), 1);
  setenv("TMPDIR", cache_.path().c_str(), 1);
  std::set<fs::perms> seen;
  Database::Open(path_, {.progress = [&](double) {
                   for (const auto& entry : fs::directory_iterator(cache_.path()))
                     seen.insert(entry.status().permissions());
                 }});
  unsetenv("TMPDIR");
  EXPECT_THAT(seen, ElementsAre(fs::perms::owner_all));
  EXPECT_TRUE(fs::is_empty(cache_.path()));
}

TEST_F(Files, ADatabaseTakesOnlyTheFrameRuleThatItHas) {
  Import(path_, In("run.db"), {.frames = {format::FrameMode::kCall, "tick"}});
  const auto error = [&](const FrameRule& rule) {
    return ErrorOf([&] { Database::Open(In("run.db"), {.frames = rule}); });
  };
  EXPECT_EQ(error({format::FrameMode::kCall, "tick"}), "(no error)");
  EXPECT_THAT(error({format::FrameMode::kCall, "tock"}), HasSubstr("chosen at import"));
  EXPECT_THAT(error({format::FrameMode::kBetweenCalls, "tick"}), HasSubstr("chosen at import"));
}

TEST_F(Files, ImportsAtOnceEachGetWhatTheyAskedFor) {
  std::vector<std::future<std::vector<std::string>>> counts(8);
  for (size_t i = 0; i < counts.size(); ++i) {
    counts[i] = std::async(std::launch::async, [this, i] {
      const FrameRule rule = i % 2 == 1 ? FrameRule{format::FrameMode::kCall, "tick"} : FrameRule();
      return Select(Database::Open(path_, {.frames = rule}), "SELECT count(*) FROM frame, zone");
    });
  }
  for (size_t i = 0; i < counts.size(); ++i)
    EXPECT_THAT(counts[i].get(), ElementsAre(std::to_string(i % 2)));
  EXPECT_THAT(Listing(), ElementsAre("run.hlt", "run.hlt.db"));
}

TEST_F(Files, AFailedImportChangesNothingAndAKilledOneIsSweptUp) {
  trace_.dir().Write(".run.db.importing", "half a database");
  Import(path_, In("run.db"));
  const std::string before = ReadWholeFile(In("run.db"));
  const ImportOptions cancelled = {.progress = [](double share) {
    if (share > 0.5) Fail("cancelled");
  }};
  EXPECT_EQ(ErrorOf([&] { Import(path_, In("run.db"), cancelled); }), "cancelled");
  EXPECT_EQ(ErrorOf([&] { Import(path_, In("new.db"), cancelled); }), "cancelled");
  EXPECT_EQ(ReadWholeFile(In("run.db")), before);
  EXPECT_THAT(Listing(), ElementsAre("run.db", "run.hlt"));
}

TEST_F(Files, ImportReplacesOnlyItsOwnKind) {
  fs::create_symlink(path_, In("link.db"));
  Edit(In("other.db"), "CREATE TABLE t (x)");
  const auto error = [&](const std::string& output) {
    return ErrorOf([&] { Import(path_, output); });
  };
  EXPECT_THAT(error(path_), HasSubstr("which is a trace"));
  EXPECT_THAT(error(In("link.db")), HasSubstr("which is a trace"));
  EXPECT_THAT(error(In("other.db")), HasSubstr("not a Hookline database"));
  EXPECT_THAT(error(trace_.dir().path()), HasSubstr("is a folder"));
  EXPECT_THAT(error(In("no/such.db")), HasSubstr("no/such.db: No such file"));
  EXPECT_EQ(error(trace_.dir().Write("empty", "")), "(no error)");
}

TEST_F(Files, WrongFilesGetTheirCause) {
  std::string newer = ReadWholeFile(path_);
  newer[8] = 9;
  EXPECT_THAT(OpenError(trace_.dir().Write("newer.hlt", newer)),
              HasSubstr("trace format 9, newer"));
  EXPECT_THAT(OpenError(trace_.dir().Write("a.hlt", "")), HasSubstr("a.hlt is empty"));
  EXPECT_THAT(OpenError(trace_.dir().Write("b.hlt", "text")),
              HasSubstr("neither a Hookline trace"));
  EXPECT_THAT(OpenError(In("absent.hlt")), HasSubstr("absent.hlt: No such file"));
  Edit(In("other.db"), "CREATE TABLE zone (x)");
  EXPECT_THAT(OpenError(In("other.db")), HasSubstr("Hookline did not make it"));

  Import(path_, In("run.db"));
  EXPECT_THAT(OpenError(trace_.dir().Write("cut.db", ReadWholeFile(In("run.db")).substr(0, 9000))),
              HasSubstr("cut.db is damaged"));
  Edit(In("run.db"), "UPDATE zone_chunk_data SET outer_depth = 0, ancestors = x''");
  EXPECT_THAT(OpenError(In("run.db")), HasSubstr("damaged at zone 1"));
  Edit(In("run.db"), "PRAGMA user_version = 99");
  EXPECT_THAT(OpenError(In("run.db")), HasSubstr("database format 99, newer"));
  Edit(In("run.db"), "PRAGMA user_version = 2");
  EXPECT_THAT(OpenError(In("run.db")),
              ::testing::ContainsRegex("format 2, older.*import its trace again"));
}

TEST_F(Files, ACacheOfAnOlderFormatIsReplaced) {
  EXPECT_TRUE(OpeningImports());
  Edit(In("run.hlt.db"), "PRAGMA user_version = 2; DROP TABLE sample");
  EXPECT_TRUE(OpeningImports());
  EXPECT_EQ(OpenError(In("run.hlt.db")), "(no error)");
}

TEST_F(Files, AnyClientReadsAPlainImport) {
  Import(path_, In("run.db"), {.plain = true});
  Edit(In("run.db"), "SELECT * FROM zone JOIN function_stats USING (function_id)");
}

}  // namespace
}  // namespace hookline::db
