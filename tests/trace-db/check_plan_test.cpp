#include <gmock/gmock.h>

#include "hookline/db/check.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

class CheckPlanTest : public ::testing::Test {
 protected:
  CheckPlan Plan(const std::string& toml, CheckFlags flags = {}) {
    flags.config = dir_.Write("check.toml", toml);
    return PlanCheck(flags);
  }

  testing::ScratchDir dir_;
};

TEST_F(CheckPlanTest, RulesComeFromAFileAsPeopleSaveIt) {
  const CheckPlan plan = Plan(
      "\xef\xbb\xbfWarm-Up = 60\r\nbaseline = 'old.json'\r\n[[rule]]\r\nlimit = ' 16,6 MS'\r\n"
      "[[Rule]]\r\nfunction = 'solve'\r\npercentile = 'P99.9'\r\nmax_regression = '5 %'\r\n");
  EXPECT_THAT(plan.baselines, ElementsAre(dir_ / "old.json"));
  EXPECT_THAT(plan.rules,
              ElementsAre(FieldsAre(Subject{.skipped_count = 60}, 99, 16'600'000, std::nullopt),
                          FieldsAre(Subject{"", "solve", 60}, 99.9, std::nullopt, 0.05)));
}

TEST_F(CheckPlanTest, MistakesNameTheirLineAndCause) {
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"\nlimit = 16.6", ":2: limit: '16.6' has no unit"},
           {"limit = 16.6ms", "looks like"},
           {"limt = '1ms'", "did you mean 'limit'"},
           {"max_regression = 0.05", "such as 5%"},
           {"percentile = 0.99", "such as 99"},
           {"limit = '1ms'\nfunction = ''", ":2: the value is empty"},
           {"warm_up = 60", "needs a limit"},
           {"[[rule]]\nfunction = 'a'", ":1: a rule needs limit"}}) {
    EXPECT_THAT(testing::ErrorOf([&] { Plan(mistake.first); }), HasSubstr(mistake.second));
  }
}

TEST_F(CheckPlanTest, LimitsFromFlagsInheritTheCommonSettings) {
  const Subject subject = {"", "solve", 60};
  EXPECT_THAT(Plan("function = 'solve'\nwarm_up = 60\npercentile = 90",
                   {.limit_ns = 7, .other_limits_ns = {{50, 5}}})
                  .rules,
              ElementsAre(FieldsAre(subject, 50, 5, std::nullopt),
                          FieldsAre(subject, 90, 7, std::nullopt)));
}

TEST_F(CheckPlanTest, ABaselineOrARegressionAppliesToTheFilesRules) {
  const std::string rule = "[[rule]]\nfunction = 'solve'\npercentile = 50\nlimit = '9ns'\n";
  EXPECT_THAT(Plan(rule, {.baselines = {"old.json"}}).rules,
              ElementsAre(FieldsAre(Subject{"", "solve"}, 50, 9, 0.05)));
  EXPECT_THAT(Plan(rule + "max_regression = '1%'", {.max_regression = 0.5}).rules,
              ElementsAre(FieldsAre(Subject{"", "solve"}, 50, 9, 0.5)));
}

TEST_F(CheckPlanTest, FlagsWinOverCommonSettingsAndAWarmUpOverAll) {
  EXPECT_THAT(Plan("function = 'a'\npercentile = 90\nlimit = '9ns'\nwarm_up = 60\n[[rule]]\n"
                   "[[rule]]\nfunction = 'b'\npercentile = 50\nwarm_up = '1s'",
                   {.subject = {.frame_set = "audio"}, .has_warm_up = true, .percentile = 95})
                  .rules,
              ElementsAre(FieldsAre(Subject{"audio"}, 95, 9, std::nullopt),
                          FieldsAre(Subject{"", "b"}, 50, 9, std::nullopt)));
}

TEST_F(CheckPlanTest, AClockOnTheCommandLineWinsOverAll) {
  const std::string toml = "clock = 'quiet'\nlimit = '9ns'\n[[rule]]\n[[rule]]\nclock = 'cpu'";
  EXPECT_EQ(Plan(toml).rules.at(0).subject.clock, Clock::kQuiet);
  EXPECT_EQ(Plan(toml).rules.at(1).subject.clock, Clock::kCpu);
  EXPECT_EQ(Plan(toml, {.has_clock = true}).rules.at(1).subject.clock, Clock::kWall);
}

}  // namespace
}  // namespace hookline::db
