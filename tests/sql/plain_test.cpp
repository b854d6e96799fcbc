// SQLite's answers on an ordinary table are the reference for the virtual one.

#include <array>
#include <random>

#include "sql_test.h"

namespace hookline::testing {
namespace {

constexpr int kSteps = 3000;

class PlainImport : public ::testing::TestWithParam<int> {
 protected:
  std::string Pick(const Words& choices) { return choices[random_() % choices.size()]; }

  // Small blocks on three threads, with ties in time and zones that never end.
  std::string Record() {
    std::array<int, 3> depths{};
    for (int step = 0; step < kSteps;) {
      const size_t thread = random_() % depths.size();
      std::string script;
      for (const int end = step + static_cast<int>(random_() % 100); step < end; ++step) {
        int& depth = depths[thread];
        const bool enters = depth == 0 || (depth < 6 && random_() % 2 == 0);
        depth += enters ? 1 : -1;
        script += fmt::format(" {} {}", step / 2 * 10,
                              enters ? Pick({"tick{", "Tick{", "a::b{", "a_b{", "é{"}) : "}");
      }
      trace_.Block(thread + 1, script);
    }
    return trace_.End();
  }

  // Of every type, since SQLite converts operands by the column's affinity.
  std::string Operand(int most) {
    const std::string number = std::to_string(random_() % (most + 1));
    return Pick({number, number, number, number, number + ".0", number + ".5", '-' + number,
                 '\'' + number + '\'',
                 Pick({"NULL", "'x'", "x'01'", "1e300", "-1e300", "4294967297",
                       "9223372036854775807", "-9223372036854775808"})});
  }

  std::string Condition() {
    if (random_() % 5 == 0) {
      return "z.name " + Pick({"= 'tick'", "= 'tick' COLLATE NOCASE", "LIKE 't%'", "LIKE 'a_b'",
                               "LIKE 'a!_b' ESCAPE '!'", "GLOB '[aé]*'", "IN ('é', 'Tick', 7)",
                               "> 'a'", "!= 'tick'", "= 'none'", "IS NULL", "= NULL"});
    }
    static const std::vector<std::pair<std::string, int>> columns = {
        {"id", kSteps / 2}, {"rowid", kSteps / 2}, {"parent_id", kSteps / 2},
        {"thread_id", 4},   {"function_id", 6},    {"ts", kSteps * 5},
        {"dur", 100},       {"self_dur", 30},      {"depth", 6},
        {"unfinished", 1}};
    const auto& [column, most] = columns[random_() % columns.size()];
    const std::string a = Operand(most);
    const std::string b = Operand(most);
    return fmt::format(
        "z.{} {}", column,
        Pick({"= " + a, "< " + a, "<= " + a, "> " + a, ">= " + a, "!= " + a, "IS " + a, "IS NULL",
              fmt::format("IN ({}, {})", a, b), fmt::format("BETWEEN {} AND {}", a, b)}));
  }

  std::string RandomQuery() {
    std::string where = Condition();
    while (random_() % 2 == 0) where += Pick({" AND ", " AND ", " OR ", " AND NOT "}) + Condition();
    const std::string query = Pick({
        "SELECT * FROM zone z WHERE @ ORDER BY id",
        "SELECT * FROM zone z WHERE @ ORDER BY id DESC LIMIT 7 OFFSET 2",
        "SELECT id FROM zone z WHERE @ ORDER BY dur DESC, id LIMIT 9",
        "SELECT dur FROM zone z WHERE @ ORDER BY dur DESC LIMIT 9 OFFSET 1",
        "SELECT dur FROM zone z WHERE @ ORDER BY dur",
        "SELECT ts FROM zone z WHERE @ ORDER BY ts LIMIT 20",
        "SELECT count(*), min(id), max(dur), avg(ts), count(parent_id) FROM zone z WHERE @",
        "SELECT max(dur) FROM zone z WHERE @",
        "SELECT name, depth, sum(self_dur) FROM zone z WHERE @ GROUP BY 1, 2 ORDER BY 1, 2",
        "SELECT DISTINCT dur FROM zone z WHERE @ ORDER BY dur DESC LIMIT 5",
        ("SELECT ts - lag(ts) OVER (PARTITION BY thread_id ORDER BY id) FROM zone z WHERE @ "
         "ORDER BY id"),
        "SELECT z.id, p.name FROM zone z LEFT JOIN zone p ON p.id = z.parent_id WHERE @ ORDER BY 1",
        "SELECT z.id, c.id FROM zone z JOIN zone c ON c.parent_id = z.id WHERE @ ORDER BY 1, 2",
        ("SELECT f.id, count(z.id) FROM frame f LEFT JOIN zone z ON z.thread_id = f.thread_id AND "
         "z.ts >= f.ts AND z.ts < f.ts + f.dur AND (@) WHERE f.id % 9 = 0 GROUP BY 1 ORDER BY 1"),
        ("SELECT f.name, (SELECT max(dur) FROM zone z WHERE function_id = f.id AND (@)) "
         "FROM function f ORDER BY f.id"),
        "SELECT id FROM zone WHERE id IN (SELECT parent_id FROM zone z WHERE @) ORDER BY id",
        ("WITH RECURSIVE up(id) AS (SELECT max(id) FROM zone z WHERE @ UNION ALL "
         "SELECT parent_id FROM zone JOIN up USING (id)) SELECT * FROM up"),
    });
    return std::string(query).replace(query.find('@'), 1, where);
  }

  std::mt19937 random_{static_cast<uint32_t>(GetParam())};
  ScriptedTrace trace_{format::FrameMode::kCall, "tick"};
};

TEST_P(PlainImport, GivesTheSameRows) {
  const std::string trace = Record();
  db::Import(trace, trace_.dir() / "plain.db", {.plain = true});
  const db::Database plain = db::Database::Open(trace_.dir() / "plain.db");
  const db::Database chunked = db::Database::Open(trace);
  const char* kind = "SELECT rootpage = 0 FROM sqlite_schema WHERE name = 'zone'";
  ASSERT_NE(Select(plain, kind), Select(chunked, kind));

  int with_rows = 0;
  for (int i = 0; i < 600; ++i) {
    const std::string sql = RandomQuery();
    const Words expected = Select(plain, sql);
    ASSERT_EQ(Select(chunked, sql), expected) << sql;
    with_rows += expected.size() > 1 ? 1 : 0;
  }
  EXPECT_GT(with_rows, 200);
}

INSTANTIATE_TEST_SUITE_P(Seeds, PlainImport, ::testing::Values(1, 2, 3));

}  // namespace
}  // namespace hookline::testing
