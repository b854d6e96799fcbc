#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "hookline/format/system_records.h"
#include "hookline/testing/child.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::cli {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// 200 calls of `tick`: 196 of 1 ms, three of 5 ms and one of 40 ms. No frames were chosen.
class Commands : public ::testing::Test {
 protected:
  Commands() {
    std::vector<int64_t> durs(196, 1'000'000);
    durs.insert(durs.begin() + 9, {40'000'000, 5'000'000, 5'000'000, 5'000'000});
    trace_.Calls(1, "tick", durs);
    trace_.Declare("=evil\x1b[2J\xff", /*has_unguarded_copies=*/true);
    trace_.Calls(2, "=evil\x1b[2J\xff", {500});
    trace_.Write(format::Loss{1, 0, 2000, 0, format::LossReason::kStall});
    trace_.End();
  }

  testing::Outcome Hookline(std::vector<std::string> words) const {
    words.insert(words.begin(), HOOKLINE_EXECUTABLE);
    return testing::RunCommand(words, trace_.dir().path());
  }

  testing::ScriptedTrace trace_;
};

TEST_F(Commands, ImportThenReport) {
  EXPECT_THAT(Hookline({"import", "run.hlt", "--frame", "tick"}).err,
              HasSubstr("wrote 201 zones and 200 frames to run.db"));
  const auto [status, out, err] = Hookline({"report", "run.db"});
  EXPECT_EQ(status, 0);
  EXPECT_EQ(err, "");
  EXPECT_THAT(out, AllOf(HasSubstr("200 frames  each a call of tick"),
                         HasSubstr("1.00 ms  1.00 ms  5.00 ms  40.00 ms  40.00 ms"),
                         ContainsRegex("1.00 ms +1.36 ms +196  █"),
                         ContainsRegex("10 +40.00 ms +40.0 +9.00 ms  t1 \\(101\\)"),
                         HasSubstr("=evil\\x1b[2J\\xff (partial)"), Not(HasSubstr("\x1b")),
                         ContainsRegex("stall +1 +0 +2.00 µs")));
}

TEST_F(Commands, ReportWithoutFramesSaysHowToGetThem) {
  EXPECT_THAT(
      Hookline({"report", "run.hlt"}).out,
      AllOf(HasSubstr("give --frame FUNC"), ContainsRegex("251.0 ms +100.0% +200 .* tick")));
}

TEST_F(Commands, NearNamesAreOfTheSelectorsKind) {
  for (const char* option : {"--function", "--frame"}) {
    const auto error = [&](const char* selector) {
      return Hookline({"profile", "run.hlt", option, selector}).err;
    };
    EXPECT_THAT(error("file:tick"),
                AllOf(HasSubstr("matches no function"), Not(HasSubstr("did you mean"))));
    EXPECT_THAT(error("file:gane.cpp"), HasSubstr("did you mean 'src/game.cpp'"));
    EXPECT_THAT(error("module:gane"), HasSubstr("did you mean 'game'"));
  }
}

TEST_F(Commands, SourceTextComesOnlyFromSourceFiles) {
  const auto listing = [this](const char* name) {
    const std::string path = trace_.dir().Write(name, "the first line\n");
    testing::ScriptedTrace trace;
    trace.Block(1, "100 main{ 2000 }");
    trace.Write(format::Samples{{{1, 300, 1000, format::kUserEvent, 1, {1}}}});
    trace.Write(format::Locations{{{1, "game", 0x10, {{"main", "main", path, 1}}}}});
    return Hookline({"profile", trace.End(), "--by", "source", "--function", "main"}).out;
  };
  EXPECT_THAT(listing("game.cpp"), HasSubstr("the first line"));
  EXPECT_THAT(listing("id_rsa"), AllOf(HasSubstr("id_rsa"), Not(HasSubstr("the first line"))));
}

TEST_F(Commands, ACompilersFailureIsSeenThoughChildrenAreIgnored) {
  EXPECT_THAT(testing::RunCommand({"env", "--ignore-signal=CHLD", HOOKLINE_EXECUTABLE, "flags",
                                   "--compiler", "false"})
                  .err,
              HasSubstr("the compiler false failed"));
}

TEST_F(Commands, ReportAsData) {
  const json report = json::parse(
      Hookline({"report", "run.hlt", "--frame-between", "tick", "--top=1", "--format", "JSON"})
          .out);
  EXPECT_EQ(report["frames"]["count"], 199);
  EXPECT_EQ(report["frames"]["p99_dur"], 5'000'000);
  EXPECT_EQ(report["slowest_frames"].size(), 1);
  int frames_in_bins = 0;
  for (const json& bin : report["histogram"]) frames_in_bins += bin["frames"].get<int>();
  EXPECT_EQ(frames_in_bins, 199);
  EXPECT_THAT(Hookline({"report", "run.hlt", "--format", "csv"}).out,
              AllOf(StartsWith("section,row,column,value\n"), HasSubstr("\nframes,1,p99_dur,\n"),
                    HasSubstr("\nfunctions_by_self,1,calls,200\n")));
}

TEST_F(Commands, QueryInEachFormat) {
  const auto query = [&](const char* format) {
    return Hookline({"query", "run.hlt", "SELECT name, -calls AS n, NULL AS n FROM function_stats",
                     "--format", format})
        .out;
  };
  EXPECT_EQ(query("table"),
            "name                 n  n\n"
            "tick              -200\n"
            "=evil\\x1b[2J\\xff    -1\n");
  EXPECT_EQ(query("csv"), "name,n,n\ntick,-200,\n'=evil\\x1b[2J\\xff,-1,\n");
  EXPECT_EQ(json::parse(query("json")), json::parse(R"([
      {"name": "tick", "n": -200, "n:1": null},
      {"name": "=evil\u001b[2J\ufffd", "n": -1, "n:1": null}])"));
  EXPECT_EQ(Hookline({"query", "run.hlt", "SELECT 1 WHERE 0", "--format=json"}).out, "[]\n");
}

TEST_F(Commands, CheckExitsByItsVerdict) {
  Hookline({"import", "run.hlt", "--frame", "tick"});
  const testing::Outcome pass = Hookline({"check", "run.db", "--p99", "5ms"});
  EXPECT_EQ(pass.status, 0);
  EXPECT_EQ(pass.out,
            "run.db: pass: P99 is 5.00 ms and the limit 5.00 ms; 1 of 200 frames over it\n");
  EXPECT_EQ(Hookline({"check", "run.db", "run.hlt", "--p99", "5ms"}).status, 2);

  const testing::Outcome over =
      Hookline({"check", "--p99", "4.9ms", "run.hlt", "run.db", "--format", "json"});
  EXPECT_EQ(over.status, 1);
  EXPECT_EQ(json::parse(over.out)[0]["verdict"], "cannot judge");
  EXPECT_EQ(json::parse(over.out)[1]["frames_over"], 4);
}

TEST_F(Commands, CheckComparesWithASavedBaselineAndARuleFile) {
  Hookline({"import", "run.hlt", "--frame", "tick"});
  EXPECT_EQ(
      Hookline({"check", "run.db", "--percentile", "50", "--save-baseline", "old.json"}).status, 0);
  EXPECT_THAT(Hookline({"check", "run.db", "--percentile", "50", "--baseline", "old.json"}).out,
              AllOf(HasSubstr("pass: P50 went from"), HasSubstr("where 5% is allowed")));
  trace_.dir().Write("check.toml",
                     "baseline = 'old.json'\n[[rule]]\npercentile = 50\nmax_regression = '9%'\n"
                     "[[rule]]\nlimit = '2ms'\n");
  const testing::Outcome both =
      Hookline({"check", "run.db", "--config", "check.toml", "--format", "json"});
  EXPECT_EQ(both.status, 1);
  EXPECT_EQ(json::parse(both.out)[0]["verdict"], "over");
  EXPECT_EQ(json::parse(both.out)[1]["max_regression"], 0.09);
}

TEST_F(Commands, EveryFileAfterBaselineIsABaseline) {
  for (int64_t number = 1; const char* name : {"a", "b", "x", "y"}) {
    testing::ScriptedTrace run(format::FrameMode::kCall, "tick");
    run.Calls(1, "tick", std::vector<int64_t>(100, 1'000'000 + (10 * number++)));
    trace_.dir().Write(name, ReadWholeFile(run.End()));
  }
  const auto runs_of = [this](std::vector<std::string> words) {
    words.insert(words.begin(), {"check", "--format", "json"});
    const testing::Outcome outcome = Hookline(words);
    return outcome.out.empty() ? outcome.err
                               : json::parse(outcome.out)[0]["file"].get<std::string>();
  };
  EXPECT_EQ(runs_of({"a", "--baseline", "x", "y"}), "a");
  EXPECT_EQ(runs_of({"a", "b", "--baseline", "x", "--baseline", "y"}), "a b");
  EXPECT_EQ(runs_of({"--baseline", "x", "y", "--p99", "1s", "a"}), "a");
  EXPECT_EQ(runs_of({"--baseline", "x", "a"}), "a");
  EXPECT_THAT(runs_of({"--baseline", "x", "y", "a"}), HasSubstr("give the runs to check first"));
  EXPECT_THAT(runs_of({"--baseline", "x", "--baseline", "y"}), HasSubstr("to check first"));
}

TEST_F(Commands, TheHelpOfQueryNamesEveryTableButTheStorage) {
  const std::string help = Hookline({"query", "--help"}).out;
  const std::vector tables = testing::Select(db::Database::Open(trace_.dir() / "run.hlt"), R"(
    SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'
      AND name NOT GLOB 'zone_chunk*' AND name NOT IN ('zone_late_end', 'frame_chunk')
      AND name NOT GLOB 'track*')");
  ASSERT_GT(tables.size(), 10);
  for (const std::string& table : tables) EXPECT_THAT(help, ContainsRegex(" " + table + "[(,.]"));
}

TEST_F(Commands, NamesStayTextInJunitAndMarkdown) {
  const std::string name = "a<b>&\"|`*@x.db";
  Hookline({"import", "run.hlt", "--frame", "tick", "-o", name});
  trace_.dir().Write("junit.xml",
                     Hookline({"check", name, "--p99", "2ms", "--format", "JUnit"}).out);
  const char* read =
      "import xml.etree.ElementTree as x; case = x.parse('junit.xml').find('.//testcase'); "
      "print(case.get('name'), case[0].tag, case[0].get('type'))";
  EXPECT_EQ(testing::RunCommand({"python3", "-c", read}, trace_.dir().path()).out,
            "P99 in " + name + " failure over\n");
  EXPECT_THAT(Hookline({"check", name, "--p99", "2ms", "--format", "markdown"}).out,
              HasSubstr("| **over** | <code>a&#60;b&#62;&#38;&#34;&#124;&#96;&#42;@x.db</code> |"));
}

TEST_F(Commands, WhyProfileAndDiffPrintForPeopleAndPrograms) {
  Hookline({"import", "run.hlt", "--frame", "tick"});
  const json cause = json::parse(Hookline({"why", "run.db", "--format", "json"}).out)[0];
  EXPECT_THAT(Hookline({"why", "run.db"}).out,
              AllOf(HasSubstr("2 slow frames: "), HasSubstr("(--frame-id "),
                    HasSubstr(cause["kind"].get<std::string>())));
  EXPECT_THAT(Hookline({"profile", "run.db", "--by", "top-down", "--frame-id", "1, 3-4"}).out,
              ::testing::ContainsRegex("total +self +calls +name\n.* 3 +tick\n"));
  EXPECT_THAT(Hookline({"diff", "run.db", "run.db"}).out,
              ::testing::ContainsRegex("P99 +5.00 ms +5.00 ms +\\+0 ns +\\+0.0%"));
  EXPECT_EQ(
      json::parse(Hookline({"diff", "run.db", "run.db", "--format", "json"}).out)[2]["after_dur"],
      5'000'000);
}

TEST_F(Commands, EachErrorIsOneLineAndStatusTwo) {
  Hookline({"import", "run.hlt"});
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"reprot"}, "did you mean 'report'"},
      {{"report"}, "FILE is required"},
      {{"report", "run.hlt", "--fast"}, "--fast"},
      {{"report", "run.hlt", "--top", "0"}, "--top"},
      {{"report", "run.hlt", "--format", "xml"}, "not one of table, csv, json"},
      {{"report", "run.hlt", "--frame", "tik"}, "did you mean 'tick'"},
      {{"report", "run.hlt", "--frame", "tick", "--frame-between", "tick"}, "only one"},
      {{"report", "run.db", "--frame", "tick"}, "chosen at import"},
      {{"query", "run.db", "SELECT nope FROM zone"}, "no such column: nope"},
      {{"check", "run.db"}, "needs a limit"},
      {{"check", "run.db", "--p99", "16.6"}, "has no unit"},
      {{"check", "run.db", "--max-regression", "5%"}, "needs a baseline"},
      {{"check", "--p99", "1ms"}, "FILE is required"},
      {{"check", "run.db", "--p99", "1ms", "--function", ""}, "the name is empty"},
      {{"why", "run.db"}, "there are no frames"},
      {{"why", "run.db", "--warmup", "60"}, "why has no option --warmup; did you mean '--warm-up'"},
      {{"why", "run.db", "more.db"}, "why did not expect 'more.db'"},
      {{"why", "run.db", "--clock", "idle"}, "use wall, quiet or cpu"},
      {{"why", "run.db", "--frame-id", "9-3"}, "a range such as"},
      {{"profile", "run.db", "--by", "size"}, "there is no view"},
      {{"import", "run.db"}, "already a database"},
      {{"import", "run.hlt", "-o", "run.hlt"}, "will not overwrite"}};
  for (const auto& [words, cause] : cases) {
    const auto [status, out, err] = Hookline(words);
    EXPECT_EQ(status, 2) << cause;
    EXPECT_EQ(out, "");
    EXPECT_THAT(err, AllOf(StartsWith("hookline: "), HasSubstr(cause)));
    EXPECT_EQ(std::ranges::count(err, '\n'), 1) << err;
  }
}

TEST_F(Commands, AFullDiskLeavesNothingBehind) {
  const testing::Outcome outcome = testing::RunCommand(
      {"sh", "-c", "trap '' XFSZ; ulimit -f 16; \"$0\" import run.hlt; echo $?; ls -A",
       HOOKLINE_EXECUTABLE},
      trace_.dir().path());
  EXPECT_EQ(outcome.out, "2\nrun.hlt\n");
  EXPECT_THAT(outcome.err, StartsWith("hookline: run.db: "));
}

TEST_F(Commands, HelpShowsOptionsAndAnExample) {
  for (const std::string command : {"import", "report", "query", "check"}) {
    const auto [status, out, err] = Hookline({command, "--help"});
    EXPECT_EQ(status, 0);
    EXPECT_THAT(out, AllOf(HasSubstr("--frame-between FUNC"),
                           HasSubstr("hookline " + command + " run.hlt")));
  }
}

}  // namespace
}  // namespace hookline::cli
