#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>

#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::ElementsAre;
using testing::ScriptedTrace;
using testing::Select;

// Random call trees, as a trace and as the rows that a naive reading of them gives.
class RandomCapture : public ::testing::TestWithParam<int> {
 protected:
  struct Zone {
    int64_t id, thread, function, ts, dur, depth, parent, unfinished;
  };

  RandomCapture() : random_(GetParam()), trace_(format::FrameMode::kCall, "f1") {
    for (int function = 1; function <= 200; ++function)
      trace_.Declare(fmt::format("f{}", function));
    for (int block = 0; block < 40; ++block) AddBlock(1 + Below(3));
    for (auto& [thread, stack] : stacks_) {
      trace_.EndTrack(thread, now_[thread] += 7);
      for (const size_t row : stack) zones_[row].dur = now_[thread] - zones_[row].ts;
    }
    path_ = trace_.End();
  }

  int64_t Below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  void AddBlock(int64_t thread) {
    std::vector<size_t>& stack = stacks_[thread];
    int64_t& now = now_[thread];
    std::string script;
    for (int64_t events = Below(80); events > 0; --events) {
      now += 10 * Below(int64_t{1} << Below(Below(2) == 0 ? 3 : 28));
      if (!stack.empty() && Below(2) == 0) {
        Zone& zone = zones_[stack.back()];
        zone.dur = now - zone.ts;
        zone.unfinished = 0;
        stack.pop_back();
        script += fmt::format("{} }} ", now);
        continue;
      }
      zones_.push_back({std::ssize(zones_) + 1, thread, 1 + Below(Below(4) == 0 ? 200 : 4), now, 0,
                        std::ssize(stack), stack.empty() ? 0 : zones_[stack.back()].id, 1});
      stack.push_back(zones_.size() - 1);
      script += fmt::format("{} f{}{{ ", now, zones_.back().function);
    }
    trace_.Block(thread, script);
  }

  int64_t SelfDur(const Zone& zone) const {
    int64_t self = zone.dur;
    for (const Zone& child : zones_) self -= child.parent == zone.id ? child.dur : 0;
    return self;
  }

  bool IsOutermost(const Zone& zone) const {
    for (int64_t up = zone.parent; up != 0; up = zones_[up - 1].parent) {
      if (zones_[up - 1].function == zone.function) return false;
    }
    return true;
  }

  // One comparison, with values that occur, in each type that SQL would convert.
  std::string RandomCondition() {
    const Zone& zone = zones_[Below(std::ssize(zones_))];
    const std::vector<std::pair<std::string, int64_t>> columns = {{"id", zone.id},
                                                                  {"rowid", zone.id},
                                                                  {"thread_id", zone.thread},
                                                                  {"ts", zone.ts},
                                                                  {"dur", zone.dur},
                                                                  {"parent_id", zone.parent},
                                                                  {"function_id", zone.function}};
    const auto& [column, value] = columns[Below(std::ssize(columns))];
    const std::vector<std::string_view> forms = {"{0} = {1}",
                                                 "{0} > {1}",
                                                 "{0} <= {1}",
                                                 "{0} >= {1}",
                                                 "{0} < {1}.5",
                                                 "{0} = {1}.0",
                                                 "{0} = '{1}'",
                                                 "{0} < 'x'",
                                                 "{0} IN ({1}, 2, 1)",
                                                 "{0} > -1e300",
                                                 "{0} IS NULL",
                                                 "{0} > {1} - 0.5",
                                                 "{0} BETWEEN {1} AND {1} * 1.2",
                                                 "({0} = {1} OR id = 3)",
                                                 "name = 'f{2}'",
                                                 "name = 'F{2}' COLLATE NOCASE",
                                                 "name LIKE 'F{2}%'",
                                                 "name GLOB '*{2}'"};
    return fmt::format(fmt::runtime(forms[Below(std::ssize(forms))]), column, value, zone.function);
  }

  std::mt19937_64 random_;
  ScriptedTrace trace_;
  std::string path_;
  std::vector<Zone> zones_;
  std::map<int64_t, std::vector<size_t>> stacks_;
  std::map<int64_t, int64_t> now_;
};

TEST_P(RandomCapture, ZonesAndFramesMatchTheModel) {
  std::vector<std::string> zones;
  std::vector<std::string> frames;
  for (const Zone& z : zones_) {
    zones.push_back(fmt::format("{0} {1} {2} f{2} {3} {4} {5} {6} {7} {8}", z.id, z.thread,
                                z.function, z.ts, z.dur, SelfDur(z), z.depth,
                                z.parent == 0 ? "-" : std::to_string(z.parent), z.unfinished));
    if (z.function == 1 && z.unfinished == 0 && IsOutermost(z)) {
      frames.push_back(fmt::format("{} {} {}", z.thread, z.ts, z.dur));
    }
  }
  const Database db = Database::Open(path_);
  EXPECT_EQ(Select(db, "SELECT * FROM zone"), zones);
  EXPECT_EQ(Select(db, "SELECT thread_id, ts, dur FROM frame ORDER BY zone_id"), frames);
}

TEST_P(RandomCapture, StatisticsMatchTheModel) {
  const Database db = Database::Open(path_);
  for (int64_t function = 1; function <= 4; ++function) {
    int64_t calls = 0;
    int64_t total = 0;
    int64_t self = 0;
    std::vector<int64_t> durs;
    for (const Zone& zone : zones_) {
      if (zone.function != function) continue;
      ++calls;
      total += IsOutermost(zone) ? zone.dur : 0;
      self += SelfDur(zone);
      if (zone.unfinished == 0) durs.push_back(zone.dur);
    }
    std::ranges::sort(durs);
    EXPECT_THAT(Select(db, fmt::format(R"(
                  SELECT calls, total_dur, self_dur, min_dur, max_dur,
                         abs(p50_dur - {0}) * 100 <= {0}, abs(p99_dur - {1}) * 100 <= {1}
                  FROM function_stats WHERE function_id = {2})",
                                       durs[(durs.size() - 1) / 2],
                                       durs[((durs.size() * 99) - 1) / 100], function)),
                ElementsAre(fmt::format("{} {} {} {} {} 1 1", calls, total, self, durs.front(),
                                        durs.back())));
  }
}

TEST_P(RandomCapture, PruningNeverChangesAnAnswer) {
  Import(path_, trace_.dir() / "plain.db", {.plain = true});
  const Database plain = Database::Open(trace_.dir() / "plain.db");
  const Database chunked = Database::Open(path_);
  std::vector<std::string> queries = {
      "SELECT c.id, p.name FROM zone c CROSS JOIN zone p ON p.id = c.parent_id ORDER BY 1",
      "SELECT p.id, c.id FROM zone p CROSS JOIN zone c ON c.parent_id = p.id ORDER BY 1, 2",
      "SELECT f.id, z.id FROM frame f JOIN zone z ON z.ts BETWEEN f.ts AND f.ts + f.dur ORDER BY "
      "1, 2",
      R"(SELECT f.id, z.id FROM frame f JOIN zone z
         ON z.thread_id = f.thread_id AND z.ts >= f.ts AND z.ts < f.ts + f.dur ORDER BY 1, 2)"};
  while (queries.size() < 150) {
    std::string condition = RandomCondition();
    while (Below(2) == 0) condition += " AND " + RandomCondition();
    queries.push_back(fmt::format("SELECT id, dur FROM zone WHERE {} ORDER BY id", condition));
  }
  for (const std::string& sql : queries) EXPECT_EQ(Select(chunked, sql), Select(plain, sql)) << sql;
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomCapture, ::testing::Range(1, 7));

}  // namespace
}  // namespace hookline::db
