#include "hookline/core/regression.h"

#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "hookline/db/check.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::ScriptedTrace;
using Paths = std::vector<std::filesystem::path>;

class Regression : public ::testing::Test {
 protected:
  // A run for each number: the microseconds of `solve`, after 100 of `draw`.
  Paths Runs(const std::vector<int>& solve_us, uint64_t lost_events = 0) {
    Paths paths;
    for (const int us : solve_us) {
      ScriptedTrace& trace = traces_.emplace_back(format::FrameMode::kCall, "tick");
      for (int64_t i = 0; i < 200; ++i) {
        trace.Steps(1, i * 1'000'000, fmt::format("tick{{ draw{{ +100 }} solve{{ +{} }} }}", us));
      }
      if (lost_events != 0) trace.Write(format::Loss{.track = 1, .events = lost_events});
      paths.emplace_back(trace.End());
    }
    return paths;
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
  EXPECT_THAT(ReadWholeFile(dir_ / "base.json"),
              HasSubstr(R"("selection":["draw","solve","tick"])"));

  EXPECT_THAT(ErrorOf([&] { SaveBaseline(before, {rule_}, after[0]); }),
              HasSubstr("will not overwrite"));
  const auto cut = dir_.Write("cut.json", ReadWholeFile(dir_ / "base.json").substr(0, 200));
  EXPECT_THAT(ErrorOf([&] { Judge({cut}, after); }), HasSubstr("cannot read the baseline"));
  rule_.percentile = 90;
  EXPECT_THAT(ErrorOf([&] { Judge({dir_ / "base.json"}, after); }), HasSubstr("lacks the P90"));
}

TEST_F(Regression, BaselineFormat1Opens) {
  const Finding finding = Judge({HOOKLINE_FIXTURES "/baseline-1.json"}, Runs({139, 140, 141}));
  EXPECT_THAT(finding.Figures(), HasSubstr("from 200.0 µs"));
  EXPECT_THAT(finding.causes.at(0).Describe(), HasSubstr("solve +40.00 µs"));
}

TEST_F(Regression, RulesComeFromAFileAsPeopleSaveIt) {
  CheckPlan plan;
  ReadCheckFile(
      dir_.Write(
          "check.toml",
          "\xef\xbb\xbfWarm-Up = 60\r\nbaseline = 'old.json'\r\n[[rule]]\r\nlimit = ' 16,6 MS'\r\n"
          "[[Rule]]\r\nfunction = 'solve'\r\npercentile = 'P99.9'\r\nmax_regression = '5 %'\r\n"),
      {}, plan);
  EXPECT_THAT(plan.baselines, ::testing::ElementsAre(dir_ / "old.json"));
  ASSERT_EQ(plan.rules.size(), 2);
  EXPECT_THAT(plan.rules[0],
              ::testing::FieldsAre(Subject{.skipped_count = 60}, 99, 16'600'000, std::nullopt));
  EXPECT_THAT(plan.rules[1],
              ::testing::FieldsAre(Subject{"", "solve", 60}, 99.9, std::nullopt, 0.05));

  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"\nlimit = 16.6", ":2: limit: '16.6' has no unit"},
           {"limit = 16.6ms", "looks like"},
           {"limt = '1ms'", "did you mean 'limit'"},
           {"max_regression = 0.05", "such as 5%"},
           {"percentile = 0.99", "such as 99"},
           {"[[rule]]\nfunction = 'a'", ":1: a rule needs limit"}}) {
    const auto path = dir_.Write("bad.toml", text);
    EXPECT_THAT(ErrorOf([&] { ReadCheckFile(path, {}, plan); }), HasSubstr(message));
  }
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
