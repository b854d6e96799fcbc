#include <gmock/gmock.h>

#include "hookline/db/check.h"
#include "hookline/db/diff.h"
#include "hookline/db/views.h"
#include "hookline/db/why.h"
#include "hookline/format/system_records.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The first thread runs between its pauses, from one time until another.
format::ThreadStates WithRunning(const format::ThreadStates& pauses, int64_t ts, int64_t end_ts) {
  format::ThreadStates states;
  for (const format::ThreadState& pause : pauses.items) {
    states.items.insert(states.items.end(), {{1, ts, pause.ts_ns - ts}, pause});
    ts = pause.ts_ns + pause.duration_ns;
  }
  states.items.push_back({1, ts, end_ts - ts});
  return states;
}

// 400 frames of 20 µs. In four each, `draw` loses its core to many rivals for 500 µs, `load` sleeps
// for 200, or `plan` works for 100 and loses its core for 50 more.
class ClockTest : public ::testing::Test {
 protected:
  ClockTest() {
    format::ThreadStates states;
    for (int frame = 1; frame <= 400; ++frame) {
      const int64_t ts = frame * int64_t{1'000'000};
      std::string rest = "draw{ +10 }";
      if (frame % 100 == 10) {
        rest = "draw{ +510 }";
        for (int64_t i = 0; i < 20; ++i) {
          states.items.push_back({.track = 1,
                                  .ts_ns = ts + 12'000 + (i * 25'000),
                                  .duration_ns = 25'000,
                                  .state = format::RunState::kRunnable,
                                  .cause = fmt::format("rival {}", i)});
        }
      } else if (frame % 100 == 20) {
        rest = "load{ +200 } draw{ +10 }";
        states.items.push_back({1, ts + 10'000, 200'000, format::RunState::kSleeping});
      } else if (frame % 100 == 30) {
        rest = "plan{ +150 } draw{ +10 }";
        states.items.push_back({1, ts + 12'000, 50'000, format::RunState::kRunnable});
      }
      trace_.Steps(1, ts, "tick{ +10 " + rest + " }");
    }
    trace_.Write(WithRunning(states, 1'000'000, 400'020'000));
    path_ = trace_.End();
  }

  Explanation WhyBy(Clock clock, std::vector<Range> ids = {}) {
    return Why(Database::Open(path_), {.subject = {.clock = clock}, .frame_ids = std::move(ids)});
  }

  static std::vector<std::string> CausesIn(const Explanation& why) {
    std::vector<std::string> lines;
    lines.reserve(why.causes.size());
    for (const Cause& cause : why.causes)
      lines.push_back(
          fmt::format("{}: {} {}", cause.Function(), cause.KindName(), cause.extra_dur / 1000));
    return lines;
  }

  testing::ScriptedTrace trace_{format::FrameMode::kCall, "tick"};
  std::string path_;
};

TEST_F(ClockTest, StatesByFrameKeepToTheScope) {
  const Database db = Database::Open(path_);
  const auto slowest = [&db](const Scope& scope) {
    return testing::LinesOf(View(db, {.view = "frame-states", .scope = scope, .top = 1}).next);
  };
  EXPECT_THAT(slowest({}), ElementsAre("520000 20000 500000 0 10"));
  EXPECT_THAT(slowest({.from_ns = 15'000'000, .to_ns = 99'000'000}),
              ElementsAre("220000 20000 0 200000 20"));
  EXPECT_THAT(testing::ErrorOf([&] { slowest({.threads = {"nosuch"}}); }),
              HasSubstr("no thread matches"));
}

TEST_F(ClockTest, EachFindsItsOwnSlowFrames) {
  EXPECT_THAT(CausesIn(WhyBy(Clock::kWall)), ElementsAre("(waiting for a core): runnable 500"));
  EXPECT_THAT(CausesIn(WhyBy(Clock::kQuiet)), ElementsAre("load: blocked 200"));
  EXPECT_THAT(CausesIn(WhyBy(Clock::kCpu)), ElementsAre("plan: new calls 100"));
  EXPECT_THAT(WhyBy(Clock::kCpu).slowest_ids, ElementsAre(330, 230, 130, 30));
}

TEST_F(ClockTest, ChosenFramesAreTimedByItToo) {
  const Explanation why = WhyBy(Clock::kQuiet, {{10, 10}});
  EXPECT_EQ(why.slow.mean_dur, 20'000);
  EXPECT_THAT(why.causes, ElementsAre());
}

TEST_F(ClockTest, ChecksAndDiffsGoByIt) {
  const auto slowest = [&](const Subject& subject) {
    return Check({path_}, {.rules = {{subject, 100, 1}}}).at(0).dur;
  };
  EXPECT_EQ(slowest({}), 520'000);
  EXPECT_EQ(slowest({.clock = Clock::kQuiet}), 220'000);
  EXPECT_EQ(slowest({.clock = Clock::kCpu}), 120'000);
  EXPECT_EQ(slowest({.function = "plan", .clock = Clock::kCpu}), 100'000);
  const Database database = Database::Open(path_);
  const Difference difference = Diff(database, database, {.clock = Clock::kQuiet});
  const auto draw = std::ranges::find(difference.functions, "draw", &core::FunctionChange::name);
  ASSERT_NE(draw, difference.functions.end());
  EXPECT_DOUBLE_EQ(draw->self_dur.after, 10'000);
}

TEST_F(ClockTest, ARegressionSaysIfWaitsForACoreCouldBeAllOfIt) {
  testing::ScriptedTrace before(format::FrameMode::kCall, "tick");
  before.Calls(1, "tick", std::vector<int64_t>(400, 20'000));
  before.Write(format::ThreadStates{{{.track = 1, .duration_ns = 1'000'000'000}}});
  CheckPlan plan = {{{.percentile = 100, .max_regression = 0.05}}, {before.End()}};
  EXPECT_EQ(Check({path_}, plan).at(0).runnable_dur, 500'000);
  plan.rules[0].subject.clock = Clock::kQuiet;
  EXPECT_EQ(Check({path_}, plan).at(0).runnable_dur, 0);
}

TEST(QuietClock, DoesNotBlameAThreadThatOnlyTookTheCore) {
  testing::ScriptedTrace trace(format::FrameMode::kCall, "tick");
  format::ThreadStates states;
  for (int64_t frame = 1; frame <= 200; ++frame) {
    const int64_t ts = frame * 1'000'000;
    trace.Steps(1, ts, frame % 100 == 50 ? "tick{ plan{ +500 } }" : "tick{ plan{ +10 } }");
    if (frame % 100 != 50) continue;
    trace.Steps(2, ts + 50'000, "job{ +390 }");
    states.items.push_back({1, ts + 45'000, 400'000, format::RunState::kRunnable});
  }
  trace.Write(WithRunning(states, 1'000'000, 201'000'000));
  const Explanation why = Why(Database::Open(trace.End()), {.subject = {.clock = Clock::kQuiet}});
  EXPECT_EQ(why.causes.at(0).Function(), "plan");
}

TEST_F(ClockTest, ABaselineSaysWhichRulesItHas) {
  const std::string saved = trace_.dir() / "base.json";
  CheckRule rule = {.subject = {.skipped_count = 5, .clock = Clock::kCpu}, .max_regression = 0.5};
  SaveBaseline({path_}, {rule}, saved);
  const auto check = [&] { return Check({path_}, {.rules = {rule}, .baselines = {saved}}).at(0); };
  EXPECT_THAT(check().Figures(), HasSubstr("P99 by the cpu clock went from 120.0 µs to 120.0 µs"));
  rule.subject = {};
  EXPECT_THAT(testing::ErrorOf(check),
              HasSubstr("lacks the P99 of frames with no warm-up, and has the P99 of frames by the "
                        "cpu clock after a warm-up of 5"));
}

// Each frame sleeps for 99 of its 100 µs, but that is known of only the first three.
TEST(CpuClock, TimeWithoutStatesIsNotTakenForRunning) {
  testing::ScriptedTrace trace(format::FrameMode::kCall, "tick");
  format::ThreadStates sleeps;
  for (int64_t ts = 1'000'000; ts <= 10'000'000; ts += 1'000'000) {
    trace.Steps(1, ts, "tick{ +100 }");
    if (ts <= 3'000'000)
      sleeps.items.push_back({1, ts + 1000, 99'000, format::RunState::kSleeping});
  }
  trace.Write(WithRunning(sleeps, 0, 3'500'000));
  const std::string path = trace.End();
  const auto judge = [&path](int64_t limit_ns) {
    return Check({path}, {.rules = {{{.clock = Clock::kCpu}, 50, limit_ns}}}).at(0);
  };
  EXPECT_EQ(judge(2000).dur, 1000);
  EXPECT_THAT(judge(2000).reason, HasSubstr("states are missing in 7 frames"));
  EXPECT_EQ(judge(100'000).verdict, Verdict::kPass);
  EXPECT_THAT(testing::ErrorOf([&path] {
                Why(Database::Open(path),
                    {.subject = {.clock = Clock::kCpu}, .frame_ids = {{5, 5}}});
              }),
              HasSubstr("lacks for these frames"));
}

TEST(CpuClock, FramesThatEndOnAnotherThreadAreRefused) {
  testing::ScriptedTrace trace;
  trace.Write(format::Notes{{{format::NoteKind::kFrameBegin, 1, 1000, "request"},
                             {format::NoteKind::kFrameEnd, 2, 9000, "request"}}});
  trace.Write(WithRunning({}, 0, 10'000));
  const std::string path = trace.End();
  EXPECT_THAT(
      testing::ErrorOf([&path] { Check({path}, {.rules = {{{.clock = Clock::kCpu}, 100, 1}}}); }),
      HasSubstr("end on another"));
}

TEST_F(ClockTest, ACaptureWithoutStatesIsRefused) {
  testing::ScriptedTrace plain(format::FrameMode::kCall, "tick");
  plain.Calls(1, "tick", {100, 200, 300});
  path_ = plain.End();
  EXPECT_THAT(testing::ErrorOf([&] { WhyBy(Clock::kCpu); }),
              HasSubstr("needs the thread's states"));
}

}  // namespace
}  // namespace hookline::db
