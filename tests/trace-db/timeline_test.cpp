#include "hookline/db/timeline.h"

#include <gmock/gmock.h>
#include <sqlite3.h>

#include <bit>
#include <random>

#include "hookline/testing/all_zones.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using core::Span;
using format::NoteKind;
using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::ScriptedTrace;
using testing::Select;

int64_t TrackId(const Database& database, const std::string& condition) {
  return std::stoll(Select(database, "SELECT id FROM track WHERE " + condition).at(0));
}

// Blocks of all sizes, whose zones last from nothing to many blocks.
std::string RandomTrace(ScriptedTrace& trace, int seed, int most_depth) {
  std::mt19937_64 random(seed);
  int64_t now = 0;
  int depth = 0;
  for (int block = 0; block < 40; ++block) {
    std::string script;
    for (uint64_t events = 1 + (random() % (block % 3 == 0 ? 50 : 70'000)); events > 0; --events) {
      now += static_cast<int64_t>(10 * (random() % (random() % 5000 == 0 ? 1'000'000 : 20)));
      const bool enters =
          depth == 0 || (depth < most_depth && random() % 8 < (depth < 3 ? 7U : 4U));
      script += enters ? fmt::format("{} f{}{{ ", now, random() % 9) : fmt::format("{} }} ", now);
      depth += enters ? 1 : -1;
    }
    trace.Block(1, script);
  }
  return trace.End();
}

// Spans that the view's edges cut may have merged with others outside it.
std::vector<Span> WellInside(std::vector<Span> spans, const TimelineView& view) {
  const int64_t margin = int64_t{4} << view.shift;
  std::erase_if(spans, [&](const Span& span) {
    return span.end_ts < view.ts.min + margin || span.ts > view.ts.max - margin;
  });
  return spans;
}

TEST(Timeline, AnyViewEqualsMergingEveryZone) {
  ScriptedTrace trace;
  const Database database = Database::Open(RandomTrace(trace, 1, 12));
  ASSERT_THAT(Select(database, "SELECT count(*) > 2 FROM track_node"), ElementsAre("1"));
  const core::ZoneColumns zones = testing::AllZones(database);
  const int64_t dur = zones.ts.back();
  Timeline timeline(database);
  std::mt19937_64 random(2);
  for (int round = 0; round < 60; ++round) {
    const int64_t width = dur >> (round % 15);
    const auto from = static_cast<int64_t>(random() % (dur - width + 1));
    const TimelineView view = {TrackId(database, "kind = 'zone'"),
                               {from, from + width},
                               {round % 3, 20 - (round % 17)},
                               core::SpanMerger::ShiftFor(width, 16 << (round % 7))};
    core::SpanMerger expected(view.shift);
    for (size_t i = 0; i < zones.size(); ++i) {
      if (!view.lanes.Contains(zones.depth[i])) continue;
      expected.AddZone(zones.depth[i], zones.ts[i], zones.dur[i], zones.id[i],
                       zones.function_id[i]);
    }
    ASSERT_TRUE(WellInside(timeline.Spans(view), view) == WellInside(expected.spans(), view))
        << "round " << round;
  }
}

TEST(Timeline, DeepTrackKeepsEveryZoneAndTheLongestOfEachLane) {
  ScriptedTrace trace;
  const Database database = Database::Open(RandomTrace(trace, 3, 3000));
  const std::vector<Span> spans =
      Timeline(database).Spans({.track_id = TrackId(database, "lanes > 100"), .shift = 20});
  int64_t count = 0;
  int64_t longest = 0;
  for (const Span& span : spans) {
    count += span.count;
    if (span.lane == 90) longest = std::max(longest, span.peak_dur);
  }
  EXPECT_THAT(Select(database, "SELECT count(*), max(dur * (depth = 90)) FROM zone"),
              ElementsAre(fmt::format("{} {}", count, longest)));
}

TEST(Timeline, OneSlowFrameAndOneHighValueShowAmongManyThousands) {
  ScriptedTrace trace(format::FrameMode::kCall, "tick");
  std::vector<int64_t> durs(50'000, 1000);
  durs[31'337] = 1500;
  trace.Calls(1, "tick", durs);
  format::Notes notes;
  for (int i = 0; i < 50'000; ++i) {
    const double value = i == 777 ? 1e9 + 0.5 : -(i % 10);
    notes.notes.push_back(
        {NoteKind::kCounter, 1, i * 1000, "load", 0, std::bit_cast<uint64_t>(value)});
    if (notes.notes.size() == 1000) trace.Write(std::exchange(notes, {}));
  }
  const Database database = Database::Open(trace.End());
  Timeline timeline(database);
  const auto whole = [&](const std::string& kind) {
    return timeline.Spans({.track_id = TrackId(database, "kind = '" + kind + "'"), .shift = 40})
        .at(0);
  };
  EXPECT_THAT(whole("frame"),
              ::testing::FieldsAre(0, 50'000'500, 1500, 31'338, 0, 0, 50'000, 0, 0, 0));
  const Span counter = whole("counter");
  EXPECT_THAT((std::array{counter.low, counter.high, counter.last}),
              ElementsAre(-9, 1e9 + 0.5, -9));
}

TEST(Timeline, EachKindOfEventHasItsTracks) {
  ScriptedTrace trace;
  trace.Block(1, "0 main{ 1000 }");
  trace.Block(2, "0 work{ 1000 }");
  trace.Write(format::Notes{{{NoteKind::kSpanBegin, 1, 10, "load", 1},
                             {NoteKind::kSpanBegin, 1, 20, "load", 2},
                             {NoteKind::kSpanEnd, 2, 50, "load", 1},
                             {NoteKind::kMessage, 2, 60, "", 0, 0, "hello"},
                             {NoteKind::kFlow, 1, 70, "job", 1},
                             {NoteKind::kLockWait, 1, 100, "", 8, 0, "table"},
                             {NoteKind::kLockHeld, 1, 110, "", 8},
                             {NoteKind::kLockWait, 2, 120, "", 8, 0, "table"},
                             {NoteKind::kLockRelease, 1, 200, "", 8},
                             {NoteKind::kLockHeld, 2, 210, "", 8},
                             {NoteKind::kLockRelease, 2, 250, "", 8}}});
  trace.Write(format::Loss{.track = 2, .ts_ns = 300, .duration_ns = 40});
  EXPECT_THAT(
      Select(Database::Open(trace.End()),
             "SELECT kind, thread_id, name, ts, dur, items, lanes FROM track"),
      ElementsAre("zone 1 - 0 1000 1 1", "zone 2 - 0 1000 1 1", "async_span - load 10 990 2 2",
                  "message 2 - 60 0 1 1", "flow 1 - 70 0 1 1", "lock_hold 1 - 110 90 1 1",
                  "lock_hold 2 - 210 40 1 1", "lock_wait 2 - 120 90 1 1", "loss 2 - 300 40 1 1"));
}

TEST(Timeline, FindsZonesInOrderOfTimeAcrossThreads) {
  ScriptedTrace trace;
  const format::FunctionId wanted = trace.Declare("wanted");
  trace.Block(1, "0 wanted{ 0 wanted{ 10 } 10 } 20 other{ 30 } 90 wanted{ 100 }");
  trace.Block(2, "50 wanted{ 60 }");
  const Database database = Database::Open(trace.End());
  Timeline timeline(database);
  EXPECT_EQ(timeline.FindZone({wanted}, 0, 0, false), 1);
  EXPECT_EQ(timeline.FindZone({wanted}, 0, 1, false), 2);
  EXPECT_EQ(timeline.FindZone({wanted}, 0, 2, false), 5);
  EXPECT_EQ(timeline.FindZone({wanted}, 90, 4, false), 0);
  EXPECT_EQ(timeline.FindZone({wanted}, 90, 4, true), 5);
  EXPECT_EQ(timeline.FindZone({wanted}, 50, 5, true), 2);
}

TEST(Timeline, DamagedSummariesAreRefused) {
  for (const char* damage :
       {"UPDATE track_node SET spans = x'80', shift = 0", "UPDATE track_node SET shift = 70",
        "DELETE FROM track_node", "UPDATE track_node SET shift = 9, over_chunks = 0"}) {
    ScriptedTrace trace;
    trace.Block(1, "0 main{ 1000 }");
    const std::string path = trace.dir() / "run.db";
    Import(trace.End(), path);
    sqlite3* handle = nullptr;
    sqlite3_open(path.c_str(), &handle);
    ASSERT_EQ(sqlite3_exec(handle, damage, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(handle);
    const Database database = Database::Open(path);
    EXPECT_THAT(ErrorOf([&] { Timeline(database).Spans({.track_id = 1}); }),
                HasSubstr("is damaged"))
        << damage;
  }
}

}  // namespace
}  // namespace hookline::db
