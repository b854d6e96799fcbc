#include "sql_test.h"

namespace hookline::testing {
namespace {

class Extension : public ::testing::Test {
 protected:
  Extension() {
    trace_.Block(1, "0 main{ 10 tick{ 20 draw{ 50 } 70 } 100 tick{ 300 } 400 }");
    db::Import(trace_.End(), database_);
  }

  ScriptedTrace trace_;
  std::string database_ = trace_.dir() / "run.db";
  std::string path_ = Output({HOOKLINE_EXECUTABLE, "extension"});
  std::string load_ = ".load '" + path_ + "'";
};

constexpr const char* kQuery = R"(
  SELECT c.name, p.name, sum(c.self_dur) FROM zone c JOIN zone p ON p.id = c.parent_id
  WHERE c.name GLOB '*[kw]' GROUP BY 1, 2)";

TEST_F(Extension, WorksInTheShellEvenIfLoadedTwice) {
  EXPECT_THAT(RunCommand(Shell({database_, kQuery})).err, HasSubstr("no such module"));
  const Outcome outcome = RunCommand(Shell({database_, load_, kQuery, load_, kQuery}));
  EXPECT_EQ(outcome.out, "draw|tick|30\ntick|main|230\ndraw|tick|30\ntick|main|230\n");
  EXPECT_EQ(outcome.err, "");  // The shell complains if it cannot close.
}

TEST_F(Extension, WorksInPythonWithSeveralDatabasesAtOnce) {
  constexpr const char* kScript = R"(if 1:
    import sqlite3, sys
    extension, query, *paths = sys.argv[1:]
    connections = [sqlite3.connect(f"file:{path}?mode=ro", uri=True) for path in paths]
    for connection in connections:
        connection.enable_load_extension(True)
        connection.load_extension(extension)
    for connection in connections:
        print(connection.execute(query).fetchall())
        connection.close())";
  const std::string other = trace_.dir().Write(
      "other.db", ReadWholeFile(HOOKLINE_SOURCE_DIR "/tests/fixtures/format-4.db"));
  // The distribution's, since other builds may be unable to load extensions.
  EXPECT_EQ(Output({"/usr/bin/python3", "-c", kScript, path_, kQuery, database_, other}),
            "[('draw', 'tick', 30), ('tick', 'main', 230)]\n[('tick', 'main', 1000300300)]");
}

TEST_F(Extension, RefusesWhatItWouldMisread) {
  const auto error = [](const Words& arguments) { return RunCommand(Shell(arguments)).err; };
  EXPECT_THAT(error({":memory:", load_}), HasSubstr("is not a Hookline database"));
  EXPECT_THAT(error({database_, load_, "ATTACH '" + database_ + "' AS b; SELECT * FROM b.zone"}),
              HasSubstr("attach a database made by import --plain"));
  EXPECT_THAT(error({database_, load_, "UPDATE zone_chunk_data SET durs = x'00'", kQuery}),
              HasSubstr("run.db is damaged at zone 1"));
  EXPECT_THAT(error({database_, "PRAGMA user_version = 99", load_}), HasSubstr("format 99, newer"));
}

}  // namespace
}  // namespace hookline::testing
