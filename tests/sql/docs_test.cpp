#include <map>

#include "sql_test.h"

namespace hookline::testing {
namespace {

// What to ask of a recipe's result, which is the table `r`, and the answer.
struct Check {
  std::string sql;
  Words rows;
};

const std::map<std::string, Check> kChecks = {
    {"The slowest frames", {"SELECT id, ms >= 50, at_second > 0 FROM r LIMIT 1", {"100 1 1"}}},
    {"Any percentile of frame time",
     {"SELECT p95 = (SELECT dur FROM frame ORDER BY dur LIMIT 1 OFFSET 94) FROM r", {"1"}}},
    {"Frames over budget in each second", {"SELECT sum(frames), sum(late) > 0 FROM r", {"100 1"}}},
    {"Where the slowest frame spent its time",
     {"SELECT (SELECT name FROM r), sum(calls), sum(self_dur) = (SELECT max(dur) FROM frame) FROM "
      "r",
      {"read level 104 1"}}},
    {"Calls of a function in each frame", {"SELECT sum(calls = frame) FROM r", {"100"}}},
    {"The most self time",
     {"SELECT (SELECT name FROM r), round(sum(percent)) FROM r", {"read level 100"}}},
    {"Functions whose worst call is far from typical",
     {"SELECT name, calls FROM r LIMIT 1", {"tick 100"}}},
    {"Who calls a function", {"SELECT name, calls FROM r", {"update 5050", "job 1"}}},
    {"The stack of a function's slowest call",
     {"SELECT depth, name FROM r", {"0 tick", "1 load", "2 read level"}}},
    {"Time in zones on each thread",
     {"SELECT name, outermost_zones FROM r", {"app 100", "worker 1"}}},
    {"Functions whose figures are incomplete", {"SELECT * FROM r", {"chatter 1 0"}}},
    {"Slow zones with their text", {"SELECT name, text FROM r", {"read level castle"}}},
    {"Messages with their frames", {"SELECT * FROM r", {"100 loading"}}},
    {"A counter at the end of the slowest frames", {"SELECT sum(bodies = id) FROM r", {"10"}}},
    {"Who waits for whose locks",
     {"SELECT lock, waiter, holder, waits, wait_dur > 9e5 FROM r", {"queue worker app 1 1"}}},
    {"The slowest flows from end to end",
     {"SELECT name, key, steps, dur > 9e5 FROM r", {"request 7 2 1"}}},
    {"Memory that was never freed", {"SELECT * FROM r", {"meshes 2 35"}}},
    {"The peak of each pool", {"SELECT * FROM r", {"meshes 130"}}}};

// Each SQL block without its semicolon, and the heading above it.
std::vector<std::pair<std::string, std::string>> Recipes(const std::string& page) {
  std::vector<std::pair<std::string, std::string>> recipes;
  constexpr std::string_view kFence = "```sql\n";
  for (size_t at = page.find(kFence); at != std::string::npos; at = page.find(kFence, at)) {
    const size_t title = page.rfind("# ", at) + 2;
    at += kFence.size();
    recipes.emplace_back(page.substr(title, page.find('\n', title) - title),
                         page.substr(at, page.find(";\n```", at) - at));
  }
  return recipes;
}

TEST(Docs, EachRecipeOfTheCookbookGivesItsAnswer) {
  const ScratchDir dir;
  const std::string flag =
      Output({"env", "XDG_CACHE_HOME=" + dir.path().string(), HOOKLINE_EXECUTABLE, "flags"});
  const std::string source = HOOKLINE_SOURCE_DIR "/tests/programs/cookbook.c";
  Output({HOOKLINE_CLANG, "-O2", flag, source, "-o", "app"}, dir.path());
  Output({HOOKLINE_EXECUTABLE, "record", "--enable", "*", "--disable", "chatter", "--frame", "tick",
          "--", "./app"},
         dir.path());
  const db::Database db = db::Database::Open(dir / "run.hlt");

  const auto recipes = Recipes(ReadWholeFile(HOOKLINE_SOURCE_DIR "/docs/cookbook.md"));
  EXPECT_EQ(recipes.size(), kChecks.size());
  for (const auto& [title, sql] : recipes) {
    ASSERT_TRUE(kChecks.contains(title)) << title;
    const Check& check = kChecks.at(title);
    EXPECT_EQ(Select(db, fmt::format("DROP TABLE IF EXISTS r; CREATE TEMP TABLE r AS {}; {}", sql,
                                     check.sql)),
              check.rows)
        << title;
  }
}

TEST(Docs, TheCommandPageIsCurrent) {
  const std::string page = ReadWholeFile(HOOKLINE_SOURCE_DIR "/docs/cli.md");
  EXPECT_EQ(Trim(page),
            Output({"python3", HOOKLINE_SOURCE_DIR "/scripts/cli_page.py", HOOKLINE_EXECUTABLE}))
      << "run scripts/cli_page.py build/bin/hookline > docs/cli.md";
}

TEST(Docs, TheSchemaPageIsCurrentAndHasEveryColumn) {
  const std::string page = ReadWholeFile(HOOKLINE_SOURCE_DIR "/docs/schema.md");
  EXPECT_EQ(Trim(page), Output({"python3", HOOKLINE_SOURCE_DIR "/scripts/schema_page.py"}))
      << "run scripts/schema_page.py > docs/schema.md";

  ScriptedTrace trace;
  const db::Database db = db::Database::Open(trace.End());
  for (const std::string& table : Select(
           db, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite*'")) {
    const size_t start = page.find("### " + table + '\n');
    ASSERT_NE(start, std::string::npos) << table;
    const std::string section = page.substr(start, page.find("\n#", start) - start);
    for (const std::string& column : db.Query("SELECT * FROM " + table).ColumnNames()) {
      EXPECT_THAT(section, HasSubstr("| `" + column + "` |")) << table;
    }
  }
}

}  // namespace
}  // namespace hookline::testing
