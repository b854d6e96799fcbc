#include <gmock/gmock.h>

#include <cmath>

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
