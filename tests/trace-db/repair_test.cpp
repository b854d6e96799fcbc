#include <gmock/gmock.h>

#include <random>

#include "hookline/db/summary.h"
#include "hookline/format/zone_stream.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::ScriptedTrace;
using testing::Select;

constexpr const char* kZones = "SELECT name, ts, dur, depth, unfinished FROM zone";
constexpr const char* kLosses = "SELECT thread_id, ts, dur, events, reason FROM loss";

// What holds whatever the input was.
void ExpectConsistent(const Database& db) {
  EXPECT_THAT(Select(db, R"(
    SELECT z.id FROM zone z LEFT JOIN zone p ON p.id = z.parent_id
    LEFT JOIN thread t ON t.id = z.thread_id LEFT JOIN process ON process.id = t.process_id
    WHERE z.self_dur NOT BETWEEN 0 AND z.dur OR z.name = '' OR process.id IS NULL
       OR z.depth != coalesce(p.depth + 1, 0) OR z.ts < p.ts OR z.ts + z.dur > p.ts + p.dur)"),
              IsEmpty());
  EXPECT_EQ(Select(db, "SELECT count(*) FROM zone"),
            Select(db, "SELECT coalesce(sum(calls), 0) FROM function_stats"));
  EXPECT_EQ(Select(db, "SELECT coalesce(sum(calls), 0) FROM call_tree"),
            Select(db, "SELECT count(*) FROM zone"));
  EXPECT_EQ(Summarize(db, 3).frames.count, std::ssize(Select(db, "SELECT id FROM frame")));
}

TEST(Repair, ACutEndsOpenZonesAtTheirThreadsLastEvent) {
  ScriptedTrace trace;
  trace.Block(1, "0 main{ 10 load{ 40 }");
  trace.Block(2, "0 job{ 90 }");
  const Database db = Database::Open(trace.Cut());

  EXPECT_THAT(Select(db, kZones), ElementsAre("main 0 40 0 1", "load 10 30 1 0", "job 0 90 0 0"));
  EXPECT_THAT(Select(db, kLosses), ElementsAre("- 90 0 - cut"));
}

TEST(Repair, TheNextBlockRestoresTheStackAfterDamage) {
  ScriptedTrace trace;
  trace.Block(1, "0 main{ 10 tick{ 20 ai{ 30 }");
  trace.DamagedBlock(1, "40 } 50 tick{ 60 draw{");
  trace.Block(1, "70 } 80 } 90 }");
  const Database db = Database::Open(trace.End());

  EXPECT_THAT(Select(db, kZones), ElementsAre("main 0 90 0 0", "tick 10 20 1 1", "ai 20 10 2 0",
                                              "tick 50 30 1 0", "draw 60 10 2 0"));
  EXPECT_THAT(Select(db, kLosses), ElementsAre("- 30 0 - damaged", "1 30 40 3 unpaired"));
}

TEST(Repair, AZoneWhoseExitMayBeInTheDamageIsNotStretched) {
  ScriptedTrace trace;
  trace.Block(1, "0 load{ 10 read{ 20 }");
  trace.DamagedBlock(1, "30 }");
  trace.EndTrack(1, 5000);

  EXPECT_THAT(Select(Database::Open(trace.End()), kZones),
              ElementsAre("load 0 20 0 1", "read 10 10 1 0"));
}

TEST(Repair, AZoneStatedAgainAfterItsTrackEndedIsNotCountedTwiceInTime) {
  ScriptedTrace trace;
  trace.Block(1, "0 main{");
  trace.Write(format::TrackEnd{.track = 1, .ts_ns = 50});
  trace.Block(1, "70 f{ 80 }");
  trace.Block(1, "90 }");

  EXPECT_THAT(Select(Database::Open(trace.End()), kZones),
              ElementsAre("main 0 50 0 1", "main 50 40 0 1", "f 70 10 1 0"));
}

TEST(Repair, LostNamesGetPlaceholders) {
  ScriptedTrace trace;
  trace.Block(1, "");
  trace.DamageLast();
  trace.Declare("main");
  trace.DamageLast();
  trace.Block(1, "0 main{ 10 }");

  EXPECT_THAT(Select(Database::Open(trace.End()), R"(
                SELECT z.name, t.name, p.name FROM zone z
                JOIN thread t ON t.id = thread_id JOIN process p ON p.id = process_id)"),
              ElementsAre("(unknown function 1) (unknown thread 1) (unknown process)"));
}

TEST(Repair, StrayExitsAndBackwardTimeAreCounted) {
  ScriptedTrace trace;
  trace.Block(1, "100 } } a{ 200 }");
  trace.Block(1, "150 b{ 160 } 210 c{ 220 }");
  const Database db = Database::Open(trace.End());

  EXPECT_THAT(Select(db, kZones), ElementsAre("a 100 100 0 0", "b 200 0 0 0", "c 210 10 0 0"));
  EXPECT_THAT(Select(db, kLosses), ElementsAre("1 100 100 2 unpaired", "1 200 0 2 backwards"));
}

TEST(Repair, CallsBeyondTheDepthLimitAreSkippedWithTheirExits) {
  constexpr size_t kCalls = format::kMaxDepth + 5;
  std::vector<format::FunctionId> codes(kCalls, 1);
  codes.resize((2 * kCalls) - 1, format::kExitCode);
  format::ZoneEncoder encoder(1, 0, {});
  encoder.Append(codes, std::vector<int64_t>(codes.size()));
  ScriptedTrace trace;
  trace.Write(std::move(encoder).Finish());
  const Database db = Database::Open(trace.End());

  EXPECT_THAT(Select(db, "SELECT calls, unfinished_calls FROM function_stats"),
              ElementsAre(fmt::format("{} 1", format::kMaxDepth)));
  EXPECT_THAT(Select(db, kLosses), ElementsAre("1 0 0 10 too_deep"));
}

TEST(Repair, EveryCutAndEveryChangedByteLeavesASoundDatabaseAndALoss) {
  ScriptedTrace trace(format::FrameMode::kCall, "tick");
  trace.Block(1, "0 main{ 10 tick{ 20 ai{ 30 }");
  trace.Block(2, "0 job{ 90 }");
  trace.Block(1, "40 } 50 tick{ 80 } 90 }");
  const std::string whole = ReadWholeFile(trace.End());
  for (size_t at = 12; at < whole.size(); at += 11) {
    std::string changed = whole;
    changed[at] ^= 0x20;
    for (const std::string& bytes : {whole.substr(0, at), changed}) {
      SCOPED_TRACE(at);
      const Database db = Database::Open(trace.dir().Write("run.hlt", bytes));
      ExpectConsistent(db);
      EXPECT_THAT(Select(db, "SELECT count(*) > 0 FROM loss"), ElementsAre("1"));
      EXPECT_THAT(Select(db, "SELECT dur FROM frame WHERE dur != 30"), IsEmpty());
    }
  }
}

TEST(Repair, NonsenseWithValidChecksumsLeavesASoundDatabase) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const auto wild = [&] { return static_cast<int64_t>(random() >> (1 + random() % 63)); };
    const auto id = [&] {
      return static_cast<uint32_t>(random() % 8 != 0 ? random() % 3 : wild());
    };
    const auto time = [&] { return random() % 16 != 0 ? wild() % 1000 : wild(); };
    ScriptedTrace trace(static_cast<format::FrameMode>(seed % 4), "f");
    trace.Declare("f");
    for (int block = 0; block < 40; ++block) {
      std::vector<format::OpenZone> open(random() % 4);
      for (format::OpenZone& zone : open) zone = {id(), time()};
      format::ZoneEncoder encoder(id(), 0, open);
      for (int64_t units = 0; random() % 12 != 0; units += time() / 1000 + random() % 3) {
        encoder.Append(std::array{id()}, std::array{units});
      }
      format::Zones zones = std::move(encoder).Finish();
      zones.base_ns = time();
      trace.Write(zones);
      if (block % 5 == 0) trace.Write(format::TrackEnd{id(), time()});
      trace.Write(format::Switch{id(), time(), false, {id() | 2}});
      trace.Write(format::Loss{id(), time(), wild(), static_cast<uint64_t>(wild()),
                               static_cast<format::LossReason>(id())});
    }
    ExpectConsistent(Database::Open(trace.End()));
  }
}

}  // namespace
}  // namespace hookline::db
