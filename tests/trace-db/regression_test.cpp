#include "hookline/core/regression.h"

#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "hookline/db/check.h"
#include "hookline/db/diff.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::ScriptedTrace;
using Paths = std::vector<std::filesystem::path>;

class Regression : public ::testing::Test {
 protected:
  // 200 frames. No two runs begin at the same time.
  ScriptedTrace& Record(const std::string& script,
                        format::FrameMode mode = format::FrameMode::kCall,
                        const std::string& selector = "tick") {
    ScriptedTrace& trace = traces_.emplace_back(mode, selector);
    for (int64_t i = 0; i < 200; ++i) trace.Steps(1, (i + std::ssize(traces_)) * 1'000'000, script);
    return trace;
  }
  // A run for each number: the microseconds of `solve`, after 100 of `draw`.
  Paths Runs(const std::vector<int>& solve_us, uint64_t lost_events = 0) {
    Paths paths;
    for (const int us : solve_us) {
      ScriptedTrace& trace = Record(fmt::format("tick{{ draw{{ +100 }} solve{{ +{} }} }}", us));
      if (lost_events != 0) trace.Write(format::Loss{.track = 1, .events = lost_events});
      paths.emplace_back(trace.End());
    }
    return paths;
  }
  Paths Saved(const Paths& runs) {
    SaveBaseline(runs, {rule_}, dir_ / "base.json");
    return {dir_ / "base.json"};
  }
  Finding Judge(const Paths& before, const Paths& after) {
    return Check(after, {{rule_}, before}).at(0);
  }

  CheckRule rule_ = {.max_regression = 0.05};
  testing::ScratchDir dir_;
  std::deque<ScriptedTrace> traces_;
};

TEST_F(Regression, AFailureNamesTheFunction) {
  const Finding finding = Judge(Runs({99, 100, 101}), Runs({139, 140, 141}));
  EXPECT_EQ(finding.verdict, Verdict::kRegressed);
  EXPECT_THAT(finding.Figures(), HasSubstr("P99 went from 200.0 µs to 240.0 µs: +20.0%"));
  ASSERT_EQ(finding.causes.size(), 1);
  EXPECT_THAT(finding.causes[0].Describe(), HasSubstr("solve +40.00 µs (slower calls"));
}

TEST_F(Regression, AFunctionThatOnlyTheNewBuildHasIsNamedHoweverManyRunsThereAre) {
  Paths after;
  for (int i = 0; i < 5; ++i)
    after.emplace_back(Record("tick{ draw{ +100 } solve{ +100 audit{ +50 } } }").End());
  EXPECT_THAT(Judge(Runs({99, 100, 101}), after).causes.at(0).Describe(),
              HasSubstr("mostly in audit"));
}

TEST_F(Regression, OneRunASideJudgesOnlyClearCases) {
  const Paths before = Runs({100});
  EXPECT_EQ(Judge(before, before).verdict, Verdict::kPass);
  EXPECT_EQ(Judge(before, Runs({50})).verdict, Verdict::kPass);
  EXPECT_THAT(Judge(before, Runs({111})).reason, HasSubstr("noise hides the threshold"));
  EXPECT_EQ(Judge(before, Runs({140})).verdict, Verdict::kRegressed);
}

TEST_F(Regression, OneDisturbedRunInFiveChangesNothing) {
  const Paths before = Runs({99, 100, 100, 101, 700});
  EXPECT_EQ(Judge(before, Runs({99, 100, 101, 102, 800})).verdict, Verdict::kPass);
  EXPECT_EQ(Judge(before, Runs({139, 140, 140, 141, 142})).verdict, Verdict::kRegressed);
}

TEST_F(Regression, NoisyRunsOrLostFramesCannotBeJudged) {
  EXPECT_THAT(Judge(Runs({50, 100, 150}), Runs({70, 130, 190})).reason, HasSubstr("more runs"));
  EXPECT_THAT(Judge(Runs({100}), Runs({100}, 50)).reason, HasSubstr("51 frames are missing"));
}

TEST_F(Regression, ASavedBaselineGivesTheSameFinding) {
  const Paths before = Runs({99, 100, 101});
  const Paths after = Runs({139, 140, 141});
  SaveBaseline(before, {rule_}, dir_ / "base.json");
  const Finding saved = Judge({dir_ / "base.json"}, after);
  EXPECT_EQ(saved.Figures(), Judge(before, after).Figures());
  EXPECT_THAT(saved.causes.at(0).Describe(), HasSubstr("solve +40.00 µs"));

  EXPECT_THAT(ErrorOf([&] { SaveBaseline(before, {rule_}, after[0]); }),
              HasSubstr("will not overwrite"));
  const auto cut = dir_.Write("cut.json", ReadWholeFile(dir_ / "base.json").substr(0, 200));
  EXPECT_THAT(ErrorOf([&] { Judge({cut}, after); }), HasSubstr("cannot read the baseline"));
  std::string text = ReadWholeFile(dir_ / "base.json");
  const auto odd = dir_.Write("odd.json", text.replace(text.find(R"("call")"), 6, R"("CALL")"));
  EXPECT_THAT(ErrorOf([&] { Judge({odd}, after); }), HasSubstr("'CALL' is no mode"));
  EXPECT_THAT(ErrorOf([&] { Judge(after, {dir_ / "base.json"}); }), HasSubstr("after --baseline"));
  rule_.percentile = 90;
  EXPECT_THAT(ErrorOf([&] { Judge({dir_ / "base.json"}, after); }), HasSubstr("lacks the P90"));
}

TEST_F(Regression, BaselineFormat1Opens) {
  const Finding finding = Judge({HOOKLINE_FIXTURES "/baseline-1.json"}, Runs({139, 140, 141}));
  EXPECT_THAT(finding.Figures(), HasSubstr("from 200.0 µs"));
  EXPECT_THAT(finding.causes.at(0).Describe(), HasSubstr("solve +40.00 µs"));
}

TEST_F(Regression, ABaselineMayHaveItsKeysInAnyOrder) {
  const std::string text = ReadWholeFile(Saved(Runs({100}))[0]);
  const size_t list = text.find(R"("measurements")");
  const auto moved = dir_.Write("moved.json", "{" + text.substr(list, text.rfind('}') - list) +
                                                  R"(, "hookline_baseline": 1})");
  EXPECT_EQ(Judge({moved}, Runs({140})).verdict, Verdict::kRegressed);

  const auto other = dir_.Write(
      "other.json",
      R"({"traceEvents": [{"ph": "X", "ts": 0, "dur": 1, "pid": 1, "tid": 1, "name": "hookline_baseline"}]})");
  EXPECT_THAT(ErrorOf([&] { SaveBaseline(Runs({100}), {rule_}, other); }),
              HasSubstr("will not overwrite"));
}

TEST_F(Regression, ARunCountsOnceOnEachSide) {
  const Paths run = Runs({100});
  Import(run[0], dir_ / "run.db");
  const Paths twice = {run[0], dir_ / "run.db"};
  EXPECT_THAT(ErrorOf([&] { Judge(twice, run); }), HasSubstr("the same run"));
  EXPECT_THAT(ErrorOf([&] { Judge(run, twice); }), HasSubstr("the same run"));
  EXPECT_THAT(ErrorOf([&] { Saved(twice); }), HasSubstr("the same run"));
  EXPECT_THAT(ErrorOf([&] { Judge({Saved(run)[0], run[0]}, run); }), HasSubstr("the same run"));

  Import(run[0], dir_ / "run.db", {.frames = {format::FrameMode::kCall, "tick"}});
  EXPECT_THAT(ErrorOf([&] { Judge(run, twice); }), HasSubstr("the same run"));
}

TEST_F(Regression, OnlyTheSameFramesAreCompared) {
  using enum format::FrameMode;
  const std::string script = "tick{ +100 draw{ +100 } }";
  const Paths ticks = {Record(script).End()};
  const Paths draws = {Record(script, kCall, "draw").End()};
  EXPECT_THAT(Judge(ticks, draws).reason,
              ::testing::ContainsRegex("calls of 'tick', .* calls of 'draw'"));
  EXPECT_EQ(Judge(Saved(ticks), draws).verdict, Verdict::kCannotJudge);
  EXPECT_THAT(Judge({Record(script, kBetweenCalls).End()}, ticks).reason,
              HasSubstr("between calls"));
  EXPECT_EQ(Judge(Saved(ticks), {Record(script, kCall, "ti*").End()}).verdict, Verdict::kPass);
  EXPECT_THAT(ErrorOf([&] { Saved({ticks[0], draws[0]}); }), HasSubstr("choose the same"));
  EXPECT_THAT(ErrorOf([&] { Diff(Database::Open(ticks[0]), Database::Open(draws[0])); }),
              HasSubstr("choose the same"));
  rule_.subject.function = "draw";
  EXPECT_EQ(Judge(ticks, draws).verdict, Verdict::kPass);
}

TEST_F(Regression, ABaselineKnowsWhatWasOnThoughNeverCalled) {
  const Paths after = {Record("tick{ draw{ muted{ +100 } } solve{ +100 save{ +50 } } }").End()};
  for (const auto& [on, off] : {std::pair(0, 0), {1500, 0}, {1500, 1500}}) {
    ScriptedTrace& before = Record("tick{ draw{ +100 } solve{ +100 } }");
    before.Declare("save");
    format::Switch muting = {1, 0, false, {before.Declare("muted")}};
    for (int i = 0; i < on + off; ++i) {
      const format::FunctionId id = before.Declare(fmt::format("idle{}", i));
      if (i >= on) muting.functions.push_back(id);
    }
    before.Write(muting);
    const Finding finding = Judge(Saved({before.End()}), after);
    ASSERT_EQ(finding.causes.size(), 1) << on << ' ' << off;
    EXPECT_THAT(finding.causes[0].Describe(), HasSubstr("save +50.00 µs (new calls"));
    EXPECT_LT(std::filesystem::file_size(dir_ / "base.json"), 15'000);
  }
}

TEST_F(Regression, AMutedNamesakeLeavesTheOthers) {
  const auto run = [this](int us) {
    ScriptedTrace& trace = Record(fmt::format("tick{{ solve{{ +{} }} }}", us));
    trace.Write(format::Functions{
        {{.id = 50, .name = "solve", .symbol = "_Z5solvef", .file = "src/game.cpp"},
         {.id = 51, .name = "solve", .symbol = "_Zsolve", .file = "src/ai.cpp"}}});
    trace.Write(format::Switch{1, 0, false, {50, 51}, true});
    return Paths{trace.End()};
  };
  const Paths before = run(100);
  for (const Paths& baseline : {before, Saved(before)})
    EXPECT_THAT(Judge(baseline, run(150)).causes.at(0).Describe(), HasSubstr("solve +50.00 µs"));
}

TEST(PercentileNoise, IsLargerWhenSlowFramesComeTogether) {
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed,cert-*): a failure must repeat.
  std::vector<int64_t> durs(4000);
  for (int64_t& dur : durs) dur = std::llround(1e6 * std::lognormal_distribution(0.0, 0.2)(random));
  // The theory for independent frames gives 0.012.
  const double apart = core::PercentileNoise(durs, 99);
  EXPECT_NEAR(apart, 0.012, 0.006);
  std::ranges::sort(durs);
  EXPECT_GT(core::PercentileNoise(durs, 99), 4 * apart);
}

}  // namespace
}  // namespace hookline::db
