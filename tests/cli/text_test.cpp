#include <gmock/gmock.h>

#include "hookline/selector/selector.h"
#include "hookline/support/brief_name.h"
#include "hookline/support/duration.h"
#include "hookline/support/safe_text.h"
#include "hookline/testing/scripted_trace.h"
#include "text_table.h"

namespace hookline::cli {
namespace {

using ::testing::HasSubstr;

TEST(BriefName, DropsTheInnermostArgumentsOfALongNameUntilItFits) {
  const std::string many(60, 'x');
  for (const auto& [name, brief] : std::vector<std::pair<std::string, std::string>>{
           {"Pool<Vehicle, Id<int>>::Get", "Pool<Vehicle, Id<int>>::Get"},
           {"Search<Road<" + many + ">, 2>::Find", "Search<Road<*>, 2>::Find"},
           {"Search<" + many + ">::Find<int>", "Search<*>::Find<*>"},
           {"Box<" + many + ">::operator->", "Box<*>::operator->"},
           {"Box<&A::operator>, " + many + ">::operator<<", "Box<*>::operator<<"},
           {"while " + many + " < 3", "while " + many + " < 3"}}) {
    EXPECT_EQ(BriefName(name), brief);
    EXPECT_TRUE(Selector(brief).Matches(name, "", "", "")) << brief;
  }
}

TEST(BriefName, NamesOfOneTableStayApart) {
  const std::string argument(200, 'x');
  BriefNames brief;
  EXPECT_EQ(brief("Find<" + argument + "1>"), "Find<*>");
  EXPECT_EQ(brief("Find<" + argument + "2>"), "Find<*> #2");
  EXPECT_EQ(brief("Find<" + argument + "1>"), "Find<*>");
}

TEST(BriefName, ALongPathKeepsBothEnds) {
  using Names = std::vector<std::string>;
  const std::string wide(100, 'x');
  EXPECT_EQ(BriefPath(Names{"a", "b", "c"}), "a > b > c");
  EXPECT_EQ(BriefPath(Names{"a", "b", wide, wide, "e"}), "a > … > " + wide + " > e");
}

TEST(Duration, TakesWhatPeopleType) {
  for (const char* text : {"16.6ms", " 16.6 MS ", "16,6ms", "16600us", "16600µs", "16600 μs",
                           ".0166s", "0,0166 sec", "16600000ns"}) {
    EXPECT_EQ(ParseDurationNs(text, "--p99"), 16'600'000) << text;
  }
  EXPECT_EQ(ParseDurationNs("0,500min", "--duration"), 30'000'000'000);
}

TEST(Duration, RefusalsNameTheCause) {
  for (const auto& [text, cause] : {std::pair("16.6", "has no unit"),
                                    {"1,500ms", "decimals or thousands"},
                                    {"1,000,000ns", "not a duration"},
                                    {"5m", "unknown unit 'm'"},
                                    {"ms", "not a duration"},
                                    {"", "not a duration"},
                                    {"-1s", "too short"},
                                    {"0ms", "too short"},
                                    {"99999999999999h", "too long"}}) {
    EXPECT_THAT(testing::ErrorOf([input = text] { ParseDurationNs(input, "--p99"); }),
                HasSubstr(cause));
  }
}

TEST(Duration, PrintsInTheUnitThatFits) {
  EXPECT_EQ(FormatDuration(999), "999 ns");
  EXPECT_EQ(FormatDuration(16'614'000), "16.61 ms");
  EXPECT_EQ(FormatDuration(999'960), "1.00 ms");
  EXPECT_EQ(FormatDuration(7'200'000'000'000), "7200.0 s");
  EXPECT_EQ(FormatCount(123'456'789), "123,456,789");
}

TEST(SafeText, ATerminalGetsNoControls) {
  EXPECT_EQ(ForTerminal("größe 世界 🙂"), "größe 世界 🙂");
  EXPECT_EQ(ForTerminal("\ufffd\ufffe\uffff"), "\ufffd\\xef\\xbf\\xbe\\xef\\xbf\\xbf");
  EXPECT_EQ(ForTerminal("\x1b[2J\r\n"), "\\x1b[2J\\x0d\\x0a");
  EXPECT_EQ(ForTerminal("\xc2\x9b|\xc0\xaf|\xe4\xb8"), "\\xc2\\x9b|\\xc0\\xaf|\\xe4\\xb8");
}

TEST(SafeText, ASpreadsheetGetsNoFormulas) {
  EXPECT_EQ(ForCsv("operator=="), "operator==");
  EXPECT_EQ(ForCsv(" =1+1"), "' =1+1");
  EXPECT_EQ(ForCsv("@f(\"a\",\n1)"), "\"'@f(\"\"a\"\",\n1)\"");
}

}  // namespace
}  // namespace hookline::cli
