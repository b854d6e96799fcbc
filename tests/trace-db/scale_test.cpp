#include <gmock/gmock.h>

#include <cmath>

#include "hookline/db/summary.h"
#include "hookline/db/views.h"
#include "hookline/db/why.h"
#include "hookline/format/zone_stream.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::ElementsAre;
using testing::ScriptedTrace;
using testing::Select;

// More buckets than the importer holds at once, so that it has to spill and merge them.
TEST(Scale, PercentilesSurviveManyFunctionsWithManyDurations) {
  constexpr format::FunctionId kFunctions = 25'000;
  const auto units_of = [](int round) { return std::llround(100 * std::pow(1.05, round)); };
  ScriptedTrace trace;
  int64_t now = 0;
  for (int round = 1; round <= 100; ++round) {
    format::ZoneEncoder encoder(1, now, {});
    std::vector<format::FunctionId> codes;
    std::vector<int64_t> times;
    for (format::FunctionId id = 1; id <= kFunctions; ++id) {
      codes.insert(codes.end(), {id, format::kExitCode});
      times.insert(times.end(), {now, now + units_of(round)});
      now = times.back();
    }
    encoder.Append(codes, times);
    trace.Write(std::move(encoder).Finish());
  }

  EXPECT_THAT(
      Select(Database::Open(trace.End()), fmt::format(R"(
                SELECT count(*) FROM function_stats WHERE calls = 100
                AND abs(p50_dur - {0}) * 100 <= {0} AND abs(p99_dur - {1}) * 100 <= {1})",
                                                      units_of(50) * 10, units_of(99) * 10)),
      ElementsAre("25000"));
}

// Short calls of a busy function are counted in another way than its first and its long ones.
TEST(Scale, PercentilesOfABusyFunctionCountEveryCall) {
  ScriptedTrace trace;
  std::vector<int64_t> durs;
  durs.reserve(30'000);
  for (int64_t i = 0; i < 30'000; ++i) durs.push_back(10 * (1 + (i * 7 % 200)));
  trace.Calls(1, "step", durs);
  const Database db = Database::Open(trace.End());

  EXPECT_THAT(Select(db, R"(SELECT calls, min_dur, max_dur, p50_dur, abs(p99_dur - 1980) <= 19
                            FROM function_stats)"),
              ElementsAre("30000 10 2000 1000 1"));
  EXPECT_THAT(testing::LinesOf(View(db, {.view = "percentiles"}).next),
              ElementsAre("30000 10 1000 1800 1980 2000 2000 step"));
}

// So many are read from their packed copy, and a spread stands for the typical ones.
TEST(Scale, ManyFramesGiveTheSameAnswersAsTheirRows) {
  constexpr int kFramesOnAThread = 40'000;
  ScriptedTrace trace(format::FrameMode::kCall, "serve");
  for (const format::TrackId thread : {1, 2}) {
    for (int first = 0; first < kFramesOnAThread; first += 1000) {
      std::string script = "serve{ +1 look{ +50 } }";
      for (int i = 1; i < 1000; ++i) script += fmt::format(" serve{{ +{} }}", 1 + (i % 2));
      trace.Steps(thread, (int64_t{first} * 10'000) + (int64_t{thread} * 10), script);
    }
  }
  const Database db = Database::Open(trace.End());
  ASSERT_THAT(Select(db, "SELECT count(*) FROM frame_chunk"), ElementsAre("20"));

  const FrameSummary frames = Summarize(db, 1).frames;
  EXPECT_EQ(frames.count, 80'000);
  EXPECT_EQ(frames.p50_dur, 2000);
  EXPECT_EQ(frames.p50_dur, db.FramePercentile(50));
  EXPECT_EQ(frames.max_dur, 51'000);

  const Explanation why = Why(db, {.percentile = 99.9});
  EXPECT_EQ(why.slow.frames, 80);
  EXPECT_EQ(why.slow.mean_dur, 51'000);
  EXPECT_EQ(why.typical.frames, 40'001);
  EXPECT_NEAR(why.typical.mean_dur, 1502, 10);
  ASSERT_FALSE(why.causes.empty());
  EXPECT_EQ(why.causes.front().Function(), "look");
  EXPECT_EQ(why.causes.front().extra_dur, 50'000);
}

TEST(Scale, ThousandsOfLiveThreadsStayApart) {
  constexpr format::TrackId kThreads = 2000;
  ScriptedTrace trace(format::FrameMode::kCall, "request");
  for (format::TrackId id = 1; id <= kThreads; ++id) trace.Block(id, "0 request{");
  for (format::TrackId id = 1; id <= kThreads; ++id)
    trace.Block(id, fmt::format("{}0 read{{ }} }}", id));

  EXPECT_THAT(Select(Database::Open(trace.End()), R"(
                SELECT count(*) FROM frame f JOIN zone z ON z.parent_id = f.zone_id
                WHERE z.thread_id = f.thread_id AND f.dur = f.thread_id * 10)"),
              ElementsAre("2000"));
}

// More than the sorter holds in memory, from threads whose blocks are far out of order.
TEST(Scale, MarkedFramesArePairedAcrossSortedRuns) {
  using enum format::NoteKind;
  constexpr int64_t kFrames = 150'000;
  testing::ScriptedTrace trace;
  for (const format::NoteKind kind : {kFrameEnd, kFrameBegin}) {
    format::Notes block;
    for (int64_t i = 0; i < kFrames; ++i) {
      const int64_t ts = (100 * i) + (kind == kFrameEnd ? 1 + (i % 1000) : 0);
      const auto key = static_cast<uint64_t>(i * 7919 % 50);
      block.notes.push_back(
          {kind, kind == kFrameEnd ? 2U : 1U, ts, fmt::format("f{}", i % 2 * (i % 601)), key});
      if (block.notes.size() == 1000) trace.Write(std::exchange(block, {}));
    }
  }
  const Database db = Database::Open(trace.End());
  EXPECT_EQ(testing::Select(db,
                            "SELECT count(*), sum(dur = 1 + ts / 100 % 1000 AND rowid = 1 + ts / "
                            "100) FROM marked_frame"),
            std::vector<std::string>{"150000 150000"});
  EXPECT_EQ(testing::Select(db, "SELECT name, count(*) FROM frame"),
            std::vector<std::string>{"f0 75125"});
}

}  // namespace
}  // namespace hookline::db
