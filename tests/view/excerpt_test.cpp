#include "hookline/db/excerpt.h"

#include <bit>

#include "hookline/db/why.h"
#include "view_test.h"

namespace hookline::testing {
namespace {

using db::Database;
using enum format::NoteKind;

constexpr const char* kZonesSql =
    "SELECT thread_id, name, ts, dur, depth, unfinished FROM zone ORDER BY thread_id, id";
constexpr const char* kFramesSql = R"(
  SELECT frame.id, frame.name, frame.ts, frame.dur, overhead_dur, settling, zone.name, zone.ts
  FROM frame LEFT JOIN zone ON zone.id = zone_id)";

void Note(ScriptedTrace& trace, format::NoteKind kind, format::TrackId track, int64_t ts_ns,
          const std::string& text, uint64_t key = 0) {
  trace.Write(format::Notes{{{kind, track, ts_ns, text, key, std::bit_cast<uint64_t>(1.0), text}}});
}

// Three frames, in a call that outlasts them, and a worker.
class SmallExcerptTest : public ::testing::Test {
 protected:
  SmallExcerptTest() {
    trace_.Block(
        1,
        "500 main{ 1000 tick{ 1100 load{ 1200 } 1900 } 2000 tick{ 2100 draw{ 2200 } 2900 } "
        "2950 sync{ 2960 } 3000 tick{ 3900 } 5000 }");
    trace_.Block(2, "1500 job{ 1600 step{ 2300 } 2400 step{ 2500 } 2600 } 3800 job{ 4500 }");
  }
  Database Excerpt(const db::Scope& scope) {
    if (!whole_) whole_.emplace(Database::Open(trace_.End()));
    return db::Excerpt(*whole_, scope);
  }

  ScriptedTrace trace_{format::FrameMode::kCall, "tick"};
  std::optional<Database> whole_;
};

TEST_F(SmallExcerptTest, CutsZonesAtItsEdgesOnEveryThread) {
  const Database part = Excerpt({.last_frames = 2});
  EXPECT_THAT(Select(part, kZonesSql),
              ElementsAre("1 main 1990 1920 0 1", "1 tick 2000 900 1 0", "1 draw 2100 100 2 0",
                          "1 sync 2950 10 1 0", "1 tick 3000 900 1 0", "2 job 1990 610 0 1",
                          "2 step 1990 310 1 1", "2 step 2400 100 1 0", "2 job 3800 110 0 1"));
  EXPECT_EQ(Select(part, kFramesSql),
            Select(*whole_, std::string(kFramesSql) + " WHERE frame.id > 1"));
  EXPECT_THAT(Select(part,
                     "SELECT ts, dur, zones, frame_mode, frame_selector, is_excerpt, "
                     "unix_time_ns % 10000 FROM capture"),
              ElementsAre("1990 1920 9 call tick 1 1990"));
  EXPECT_THAT(Select(part, "SELECT * FROM loss"), IsEmpty());
  EXPECT_THAT(
      Select(part, "SELECT name, calls, max_dur FROM function_stats ORDER BY 1"),
      ElementsAre("draw 1 100", "job 2 -", "main 1 -", "step 2 100", "sync 1 10", "tick 2 900"));
  EXPECT_EQ(Select(part, "SELECT * FROM process"), Select(*whole_, "SELECT * FROM process"));
  EXPECT_THAT(Select(db::Excerpt(part, {.last_frames = 1}), "SELECT id FROM frame"),
              ElementsAre("3"));
  EXPECT_THAT(ErrorOf([&] { db::Why(part, {.frame_ids = {{1, 1}}}); }), HasSubstr("no frame 1 in"));
}

TEST_F(SmallExcerptTest, TakesThreadsAndTimes) {
  const Database worker = Excerpt({.threads = {"t2"}});
  EXPECT_EQ(Select(worker, kZonesSql),
            Select(*whole_, "SELECT * FROM (" + std::string(kZonesSql) + ") WHERE thread_id = 2"));
  EXPECT_THAT(Select(worker, "SELECT name, tid FROM thread"), ElementsAre("t2 102"));
  EXPECT_THAT(Select(worker, "SELECT name FROM function"), ElementsAre("job", "step"));
  EXPECT_THAT(Select(worker, kFramesSql), IsEmpty());
  EXPECT_THAT(Select(Excerpt({.from_ns = 1500, .to_ns = 3500}), "SELECT id FROM frame"),
              ElementsAre("2"));
  EXPECT_THAT(ErrorOf([&] { Excerpt({.last_frames = 1, .to_ns = 2000}); }), HasSubstr("no frame"));
}

TEST_F(SmallExcerptTest, KeepsWhatTheProgramSaidInThatTime) {
  for (const int64_t ts : {1500, 2500}) {
    for (const auto kind : {kMessage, kCounter, kFlow}) Note(trace_, kind, 2, ts, "said");
    Note(trace_, kSpanBegin, 1, ts, "span", ts);
    Note(trace_, kSpanEnd, 2, ts + 10, "span", ts);
    Note(trace_, kAlloc, 1, ts, "heap", ts);
    trace_.Write(format::Loss{1, ts, 10, 0, format::LossReason::kStall});
  }
  Note(trace_, kZoneText, 1, 1100, "early", trace_.Declare("load"));
  Note(trace_, kZoneText, 1, 2100, "late", trace_.Declare("draw"));
  for (const auto& [kind, track, ts] : {std::tuple(kLockWait, 2, 1700),
                                        {kLockHeld, 2, 1700},
                                        {kLockWait, 1, 2110},
                                        {kLockRelease, 2, 2150},
                                        {kLockHeld, 1, 2150},
                                        {kLockRelease, 1, 2160}}) {
    Note(trace_, kind, track, ts, "mutex", 7);
  }
  const Database part = Excerpt({.last_frames = 2});
  for (const std::string table :
       {"message", "counter", "flow", "async_span", "allocation", "loss"}) {
    const Words rows = Select(part, "SELECT * FROM " + table);
    EXPECT_EQ(rows.size(), 1) << table;
    EXPECT_EQ(rows, Select(*whole_, "SELECT * FROM " + table + " WHERE ts > 2000"));
  }
  EXPECT_THAT(Select(part, "SELECT ts, wait_dur, holder_thread_id FROM lock"),
              ElementsAre("1700 0 -", "2110 40 2"));
  EXPECT_THAT(Select(part, "SELECT name, text FROM zone_note LEFT JOIN zone ON id = zone_id"),
              ElementsAre("draw late"));
}

TEST_F(SmallExcerptTest, StatesEachFunctionsSwitchAtItsStart) {
  const format::FunctionId draw = trace_.Declare("draw");
  const format::FunctionId load = trace_.Declare("load");
  trace_.Write(format::Switch{1, 0, false, {draw, trace_.Declare("unused")}});
  trace_.Write(format::Switch{1, 1000, true, {draw, load}});
  trace_.Write(format::Switch{1, 1300, false, {load}, /*by_budget=*/true});
  trace_.Write(format::Switch{1, 3500, false, {draw}});
  trace_.Write(format::Switch{1, 4500, true, {draw}});
  EXPECT_THAT(Select(Excerpt({.last_frames = 2}), R"(
                SELECT name, ts, enabled, by_budget, was_off
                FROM function_switch LEFT JOIN function ON id = function_id)"),
              ElementsAre("load 1990 0 1 1", "draw 1990 1 0 1", "draw 3500 0 0 1"));
}

// 400 frames of 1 ms, in which the main thread waits for a job. Every hundredth job is slow, and a
// third thread is always as busy.
Database Game(ScriptedTrace& trace) {
  int64_t now_ns = 1000;
  for (int frame = 1; frame <= 400; ++frame) {
    const int job_us = frame % 100 == 50 ? 5000 : 500 + (frame * 37 % 100);
    trace.Steps(1, now_ns, fmt::format("tick{{ +100 wait{{ +{} }} +100 }}", job_us + 20));
    trace.Steps(2, now_ns,
                fmt::format("{} +110 }} job{{ +{} }} idle{{", frame == 1 ? "idle{" : "", job_us));
    Note(trace, kFrameMark, 1, now_ns, "marked");
    now_ns += 1000 * (job_us + 220);
  }
  std::string mixing;
  for (int64_t ts = 0; ts < now_ns; ts += 100'000) mixing += "mix{ +100 } ";
  trace.Steps(3, 1000, mixing);
  return Database::Open(trace.End());
}

class SlowestExcerptTest : public ::testing::TestWithParam<format::FrameMode> {};
INSTANTIATE_TEST_SUITE_P(Frames, SlowestExcerptTest,
                         ::testing::Values(format::FrameMode::kNone, format::FrameMode::kCall,
                                           format::FrameMode::kBetweenCalls));

TEST_P(SlowestExcerptTest, KeepsTrueFramesAndTheirCause) {
  ScriptedTrace trace(GetParam(), GetParam() == format::FrameMode::kNone ? "" : "tick");
  const Database whole = Game(trace);
  const Database part = db::Excerpt(whole, {.slowest_frames = 4});
  const Words frames = Select(part, kFramesSql);
  EXPECT_EQ(frames.size(), 24);
  EXPECT_THAT(frames, ::testing::IsSubsetOf(Select(whole, kFramesSql)));
  EXPECT_THAT(Select(part, "SELECT id FROM frame WHERE dur > 2000000"),
              ElementsAre("50", "150", "250", "350"));
  EXPECT_THAT(Select(part, "SELECT count(*) FROM marked_frame"), ElementsAre("24"));
  EXPECT_THAT(Select(part, "SELECT DISTINCT reason FROM loss"), ElementsAre("left_out"));
  EXPECT_THAT(
      Select(
          part,
          "SELECT 1 FROM loss AS l, zone AS z WHERE z.ts < l.ts + l.dur AND l.ts < z.ts + z.dur"),
      IsEmpty());
  EXPECT_THAT(Select(part, "SELECT kind, summary FROM problem"),
              ElementsAre(HasSubstr("periodic 4 slow frames, one every 100 frames")));

  const auto causes = [](const Database& database) {
    Words names;
    for (const db::Cause& cause : db::Why(database, {.frame_ids = {{150, 150}}}).causes) {
      if (cause.extra_dur > 100'000) names.push_back(cause.Function() + " on " + cause.thread);
    }
    return names;
  };
  EXPECT_THAT(causes(whole), ElementsAre("job on t2 (102)"));
  EXPECT_EQ(causes(part), causes(whole));
  EXPECT_EQ(causes(db::Excerpt(whole, {.frame_ids = {{150, 150}}})), causes(whole));
}

TEST(ExcerptTest, AllOfACaptureIsTheSameCapture) {
  const Database whole = Database::Open(HOOKLINE_SOURCE_DIR "/tests/fixtures/format-4.db");
  const Database part = db::Excerpt(whole, {.threads = {"*"}});
  for (const char* sql : {kZonesSql, kFramesSql, "SELECT * FROM function_stats",
                          "SELECT * FROM loss", "SELECT ts, dur FROM capture"}) {
    EXPECT_EQ(Select(part, sql), Select(whole, sql)) << sql;
  }
}

TEST(ExcerptTest, KeepsAFlightRecordersOddStartAndLongRuns) {
  ScriptedTrace trace(format::FrameMode::kCall, "tick");
  trace.Block(1, "1000 main{ 2000 }");
  trace.EndTrack(1, 2003);
  std::string script = "2000 main{ +10";
  for (int i = 0; i < 40'000; ++i) script += " tick{ +1 }";
  trace.Steps(1, 2000, script);
  const Database whole = Database::Open(trace.End());
  const Database part = db::Excerpt(whole, {.from_ns = 2003});
  EXPECT_TRUE(Select(part, kFramesSql) == Select(whole, kFramesSql));
  EXPECT_EQ(Select(part, "SELECT ts, dur FROM zone WHERE depth = 0"),
            Select(whole, "SELECT ts, dur FROM zone WHERE depth = 0 AND ts > 2000"));
}

TEST(ExcerptTest, ItsLeastSizeCountsOnlyItsChunks) {
  ScriptedTrace trace(format::FrameMode::kCall, "tick");
  const Database whole = Game(trace);
  const uint64_t all_bytes = db::LeastExcerptBytes(whole, {.threads = {"*"}});
  EXPECT_LT(all_bytes, std::filesystem::file_size(trace.dir() / "run.hlt.db"));
  EXPECT_GT(all_bytes, 10 * db::LeastExcerptBytes(whole, {.last_frames = 10}));
}

}  // namespace
}  // namespace hookline::testing
