#include "hookline/db/views.h"

#include <gmock/gmock.h>

#include <random>

#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::ScriptedTrace;
using testing::Select;

class Views : public ::testing::Test {
 protected:
  std::vector<std::string> Show(const ViewRequest& request) {
    if (!database_) database_.emplace(Database::Open(trace_.End()));
    return testing::LinesOf(View(*database_, request).next);
  }
  void TwoFrames() {
    trace_.Block(
        1, "0 main{ 100 tick{ 110 a{ 120 leaf{ 150 } 160 } 170 b{ 180 leaf{ 190 } 200 } 210 }");
    trace_.Block(1, "300 tick{ 310 b{ 320 b{ 330 leaf{ 530 } 540 } 550 } 600 } 1000 }");
    trace_.Block(2, "150 job{ 350 }");
  }
  void Note(format::NoteKind kind, format::TrackId track, int64_t ts, uint64_t key,
            double value = 0) {
    trace_.Write(
        format::Notes{{{kind, track, ts, "heap", key, std::bit_cast<uint64_t>(value), "queue"}}});
  }

  ScriptedTrace trace_{format::FrameMode::kCall, "tick"};
  std::optional<Database> database_;
};

TEST_F(Views, OfTheWholeCapture) {
  TwoFrames();
  EXPECT_THAT(Show({.top = 3}),
              ElementsAre("590 1000 1 0 main", "240 240 3 0 leaf", "200 200 1 0 job"));
  EXPECT_THAT(Show({.view = "top-down", .top = 5}),
              ElementsAre("1000 590 1 0 main", "410 90 2 1 tick", "270 40 2 2 b", "220 20 1 3 b",
                          "200 200 1 4 leaf"));
  EXPECT_THAT(Show({.view = "Top_Down", .function = "a"}),
              ElementsAre("50 20 1 0 a", "30 30 1 1 leaf"));
  EXPECT_THAT(Show({.view = "bottom-up", .function = "leaf", .top = 15}),
              ElementsAre("240 3 0 leaf", "210 2 1 b", "200 1 2 b", "10 1 2 tick", "30 1 1 a",
                          "30 1 2 tick"));
  EXPECT_THAT(Show({.view = "callers", .function = "leaf"}),
              ElementsAre("210 2 b leaf", "30 1 a leaf"));
  EXPECT_THAT(Show({.view = "callees", .function = "b"}), ElementsAre("220 1 b b", "210 2 b leaf"));
  EXPECT_THAT(Show({.view = "percentiles", .function = "leaf"}),
              ElementsAre("3 10 30 200 200 200 200 leaf"));
  EXPECT_THAT(Show({.view = "histogram", .function = "leaf", .top = 2}),
              ElementsAre("10 40 2", "40 201 1"));
}

TEST_F(Views, OfThreadsFramesAndTimes) {
  TwoFrames();
  const auto flat = [this](const Scope& scope) { return Show({.scope = scope}); };
  EXPECT_THAT(flat({.threads = {"t2"}}), ElementsAre("200 200 1 0 job"));
  EXPECT_THAT(flat({.threads = {"102"}}), ElementsAre("200 200 1 0 job"));
  EXPECT_THAT(flat({.slowest_frames = 1}),
              ElementsAre("200 200 1 0 leaf", "60 300 1 0 tick", "40 240 2 0 b", "0 300 1 0 main"));
  EXPECT_THAT(flat({.threads = {"t2"}, .frame_ids = {{1, 2}}}), ElementsAre("110 110 1 0 job"));
  EXPECT_THAT(flat({.threads = {"t1"}, .from_ns = 130, .to_ns = 155}),
              ElementsAre("20 20 1 0 leaf", "5 25 1 0 a", "0 25 1 0 main", "0 25 1 0 tick"));
  EXPECT_THAT(ErrorOf([&] { flat({.threads = {"render"}}); }), HasSubstr("no thread matches"));
  EXPECT_THAT(ErrorOf([&] { flat({.frame_ids = {{3, 3}}}); }), HasSubstr("has frames 1 to 2"));
  EXPECT_THAT(ErrorOf([&] { flat({.from_ns = 5000}); }), HasSubstr("lasts only"));
  EXPECT_THAT(ErrorOf([&] { Show({.view = "callers"}); }), HasSubstr("needs a function"));
  EXPECT_THAT(ErrorOf([&] { Show({.function = "leef"}); }), HasSubstr("did you mean 'leaf'"));
}

TEST_F(Views, AZoneOverSixtyFramesCountsOnceAndItsTimeIsSplit) {
  trace_.Calls(1, "tick", std::vector<int64_t>(62, 100));
  trace_.Block(2, "150 load{ 6050 }");
  const std::vector rows = Show({.view = "frames", .scope = {.threads = {"t2"}}});
  ASSERT_EQ(rows.size(), 60);
  EXPECT_EQ(rows.front(), "2 100 50 50 1 load");
  EXPECT_EQ(rows[30], "32 100 100 100 0 load");
  EXPECT_EQ(rows.back(), "61 100 50 50 0 load");
  EXPECT_THAT(Show({.scope = {.threads = {"t2"}, .frame_ids = {{10, 19}, {30, 30}}}}),
              ElementsAre("1100 1100 1 0 load"));
}

TEST_F(Views, LocksAndMemory) {
  using enum format::NoteKind;
  TwoFrames();
  Note(kLockWait, 2, 150, 7);
  Note(kLockHeld, 2, 160, 7);
  Note(kLockWait, 1, 170, 7);
  Note(kLockRelease, 2, 200, 7);
  Note(kLockHeld, 1, 200, 7);
  Note(kLockRelease, 1, 210, 7);
  Note(kAlloc, 1, 130, 1, 100);
  Note(kAlloc, 2, 200, 2, 50);
  Note(kFree, 2, 300, 1);
  Note(kAlloc, 1, 400, 1, 70);
  EXPECT_THAT(Show({.view = "locks"}), ElementsAre("40 30 50 40 2 1 t2 queue"));
  EXPECT_THAT(Show({.view = "memory"}), ElementsAre("150 200 3 220 2 120 heap"));
  EXPECT_THAT(Show({.view = "allocations"}), ElementsAre("170 2 heap leaf", "50 1 heap job"));
  EXPECT_THAT(Show({.view = "leaks", .scope = {.threads = {"t1"}}}), ElementsAre("70 1 heap leaf"));
}

TEST_F(Views, ACaptureWithoutLocksSaysHowToGetThem) {
  TwoFrames();
  EXPECT_THAT(ErrorOf([&] { Show({.view = "locks"}); }), HasSubstr("HOOKLINE_MUTEX_LOCK"));
}

// Blocks of random length, so that calls and windows cross chunks.
TEST_F(Views, RandomWindowsAndLongestCallsAgreeWithPlainSql) {
  std::mt19937 random(5);  // NOLINT(*-random-generator-seed,cert-*): a failure must repeat.
  int64_t now = 0;
  for (int block = 0, depth = 0; block < 60; ++block) {
    std::string script;
    for (int event = static_cast<int>(random() % 300); event > 0; --event) {
      const bool enters = depth == 0 || (depth < 12 && random() % 2 == 0);
      depth += enters ? 1 : -1;
      now += 10 * static_cast<int64_t>(random() % 4);
      script += fmt::format("{} {} ", now, enters ? fmt::format("f{}{{", random() % 5) : "}");
    }
    trace_.Block(1, script);
  }
  Show({});
  for (int round = 0; round < 50; ++round) {
    const auto from = static_cast<int64_t>(random() % now);
    const int64_t to = from + 1 + static_cast<int64_t>(random() % 9000);
    std::vector<std::string> expected = Select(*database_, fmt::format(R"(
      WITH part AS MATERIALIZED (SELECT *, min(ts + dur, {1}) - max(ts, {0}) AS inside FROM zone
                                 WHERE ts < {1} AND (ts >= {0} OR ts + dur > {0}))
      SELECT sum(inside - (SELECT coalesce(sum(inside), 0) FROM part WHERE parent_id = z.id)), count(*), name
      FROM part AS z GROUP BY name)",
                                                                       from, to));
    std::vector<std::string> found;
    Table table = View(*database_, {.scope = {.from_ns = from, .to_ns = to}});
    for (std::vector<Value> row; table.next(row);) {
      found.push_back(fmt::format("{} {} {}", std::get<int64_t>(row[0]), std::get<int64_t>(row[2]),
                                  std::get<std::string>(row[4])));
    }
    EXPECT_THAT(found, ::testing::UnorderedElementsAreArray(expected)) << from << " to " << to;
  }
  for (const char* condition :
       {"1", "name = 'f1'", "name = 'f2' AND depth > 3", "name GLOB 'f[34]' AND ts > 9000",
        "name IN ('f0', 'f1')", "dur < 50", "name = 'f3' AND dur >= 100"}) {
    for (const char* limit : {"1", "100", "128", "129", "2000", "10 OFFSET 300"}) {
      const auto longest = [&](const char* column) {
        return Select(*database_,
                      fmt::format("SELECT * FROM zone WHERE {} ORDER BY {} DESC, id LIMIT {}",
                                  condition, column, limit));
      };
      EXPECT_EQ(longest("dur"), longest("+dur")) << condition << " LIMIT " << limit;
    }
  }
  EXPECT_THAT(
      Select(*database_,
             "EXPLAIN QUERY PLAN SELECT * FROM zone WHERE name = 'f1' ORDER BY dur DESC LIMIT 5"),
      ElementsAre(HasSubstr("INDEX 1:")));
  EXPECT_EQ(
      Select(*database_, "SELECT function_id, sum(calls), sum(self_dur) FROM call_tree GROUP BY 1"),
      Select(*database_, "SELECT function_id, calls, self_dur FROM function_stats"));
}

TEST(CallTreeBuilder, AFullTreeKeepsEveryCallersTotal) {
  core::CallTreeBuilder builder(1);
  const auto outer = builder.Child(core::CallTreeBuilder::kRoot, 7);
  builder.Count(outer, 1, 100);
  for (const uint32_t function_id : {8, 9}) {
    const auto inner = builder.Child(outer, function_id);
    builder.Count(inner, 1, 30);
    builder.Count(builder.Child(inner, 7), 1, 10);
  }
  const core::CallTree tree = builder.Finish();
  ASSERT_EQ(tree.size(), 3);
  EXPECT_THAT(tree[1], ::testing::FieldsAre(0, 7, 1, 100, 40));
  EXPECT_THAT(tree[2], ::testing::FieldsAre(1, core::kOtherPaths, 2, 60, 60));
}

}  // namespace
}  // namespace hookline::db
