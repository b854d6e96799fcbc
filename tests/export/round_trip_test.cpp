// Chrome JSON out, and in again.

#include <bit>
#include <nlohmann/json.hpp>
#include <random>

#include "export_test.h"

namespace hookline::testing {
namespace {

using format::NoteKind;
using ::testing::IsSupersetOf;

class RoundTrip : public ExportTest {
 protected:
  void RecordEveryKind() {
    trace_.Block(1, "1000 main{ 1100 tick{ 1600 } 2000 tick{ 3000 } 3500 hang{");
    trace_.Block(2, "1300 job{ 2070 }");
    trace_.Block(3, "2500 job{ 2600 }");
    trace_.Write(format::Track{.id = 3, .process = 1, .tid = 102, .name = "same tid"});
    const auto note = [&](NoteKind kind, uint32_t track, int64_t ts, const char* name, uint64_t key,
                          const char* text = "", double value = 0) {
      trace_.Write(
          format::Notes{{{kind, track, ts, name, key, std::bit_cast<uint64_t>(value), text}}});
    };
    note(NoteKind::kCounter, 1, 1101, "bodies", 0, "", 0.1);
    note(NoteKind::kCounter, 1, 2101, "bodies", 0, "", -3e300);
    note(NoteKind::kMessage, 2, 1302, "", 0, "say \"hi\"\n");
    note(NoteKind::kSpanBegin, 1, 1103, "load", ~uint64_t{1});
    note(NoteKind::kSpanEnd, 2, 2004, "load", ~uint64_t{1});
    note(NoteKind::kSpanBegin, 1, 2105, "never ends", 1);
    note(NoteKind::kFlow, 1, 1106, "work", 7);
    note(NoteKind::kFlow, 2, 1307, "work", 7);
    note(NoteKind::kFlow, 1, 2108, "work", 7);
    note(NoteKind::kLockWait, 2, 1309, "", 0xbeef, "queue");
    note(NoteKind::kLockHeld, 2, 1401, "", 0xbeef);
    note(NoteKind::kLockRelease, 2, 1502, "", 0xbeef);
    trace_.Write(format::Loss{2, 1403, 51, 0, format::LossReason::kStall});
    trace_.Write(format::Loss{0, 3001, 0, 4, format::LossReason::kUnfollowed});
    trace_.EndTrack(1, 4007);
    trace_.End();
  }

  // The events other than zones, as `phase name ts`.
  Words Events(const Words& scope = {}) const {
    Words events;
    const nlohmann::json trace = nlohmann::json::parse(Export("perfetto", scope));
    for (const auto& event : trace["traceEvents"]) {
      const std::string phase = event["ph"];
      if (phase == "M" || phase == "B" || phase == "E") continue;
      events.push_back(fmt::format("{} {} {}", phase, event["name"].get<std::string>(),
                                   event["ts"].get<double>()));
    }
    return events;
  }

  void ExpectSameRows(const Words& queries) const {
    Export("perfetto");
    const db::Database before = db::Database::Open(trace_.dir() / "run.hlt");
    const db::Database after = db::Database::Open(trace_.dir() / "out");
    for (const std::string& sql : queries) {
      EXPECT_FALSE(Select(before, sql).empty()) << sql;
      EXPECT_EQ(Select(after, sql), Select(before, sql)) << sql;
    }
  }

  static constexpr const char* kZones = R"(
    SELECT t.name, z.name, ts, dur, self_dur, depth, unfinished
    FROM zone z JOIN thread t ON t.id = thread_id ORDER BY t.name, z.id)";
};

TEST_F(RoundTrip, EveryKindOfEventKeepsItsNanoseconds) {
  RecordEveryKind();
  ExpectSameRows({kZones, "SELECT id, name, thread_id, ts, dur FROM frame", "SELECT * FROM counter",
                  "SELECT * FROM message", "SELECT * FROM flow", "SELECT * FROM loss",
                  "SELECT * FROM async_span WHERE name NOT GLOB '*: queue'",
                  "SELECT pid, name FROM process", "SELECT tid, name FROM thread WHERE id < 3"});
  EXPECT_THAT(Events(), IsSupersetOf({"b wait: queue 1.309", "e wait: queue 1.401",
                                      "b hold: queue 1.401", "e hold: queue 1.502", "s work 1.106",
                                      "t work 1.307", "f work 2.108"}));
}

TEST_F(RoundTrip, AScopeKeepsTheEventsThatReachIntoIt) {
  RecordEveryKind();
  EXPECT_THAT(
      Events({"--frame-id", "2"}),
      ElementsAre("b tick 2", "e tick 3", "b load 1.103", "e load 2.004", "b never ends 2.105",
                  "f work 2.108", "C bodies 2.101", "i loss: unfollowed 3.001"));
}

TEST_F(RoundTrip, APartStaysAnExcerpt) {
  RecordGame();
  ExpectSameRows({"SELECT is_excerpt FROM capture"});
  Export("perfetto", {"--last", "1"});
  Hookline({"export", "out", "--to", "perfetto", "-o", "again"});
  EXPECT_THAT(Hookline({"report", "again"}).out, HasSubstr("an excerpt"));
  EXPECT_EQ(Hookline({"check", "again", "--max", "1s"}).status, 2);
}

// Half of the steps take no time, so that times alone would not give the tree.
TEST_F(RoundTrip, RandomTreesSurvive) {
  std::mt19937 random(7);
  for (const format::TrackId track : {1, 2}) {
    std::string script;
    int64_t now_ns = 9'000'000'000'000'000;
    for (int step = 0, depth = 0; step < 70'000; ++step) {
      now_ns += random() % 2 * (random() % 50) * 10;
      const bool enters = depth == 0 || (depth < 12 && random() % 2 == 0);
      depth += enters ? 1 : -1;
      script +=
          enters ? fmt::format(" {} f{}{{", now_ns, random() % 4) : fmt::format(" {} }}", now_ns);
    }
    trace_.Block(track, script);
  }
  trace_.End();
  ExpectSameRows({kZones, "SELECT count(*) FROM loss"});
}

}  // namespace
}  // namespace hookline::testing
