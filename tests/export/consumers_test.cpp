// Each format, as another project's program reads it.

#include "export_test.h"

namespace hookline::testing {
namespace {

using ::testing::IsSupersetOf;
using ::testing::UnorderedElementsAre;

class Consumers : public ExportTest {
 protected:
  // The nth is called once, for n × 100 ns.
  void RecordAwkwardNames() {
    const Words names = {"a;b",     "two\nlines", "(1) x", "=SUM(A1),\"x\"",
                         "bad\xff", "pass 2",     "",      "größe<int>"};
    for (size_t i = 0; i < names.size(); ++i) {
      trace_.Calls(1, std::to_string(i).insert(0, "f"), {100 * static_cast<int64_t>(i + 1)});
      trace_.Write(format::Functions{{{.id = static_cast<uint32_t>(i + 1), .name = names[i]}}});
    }
    trace_.End();
  }

  Words Annotate(const Words& options = {}) const {
    Words command = {"callgrind_annotate", "--auto=no", "--show-percs=no", "--threshold=100",
                     "out"};
    command.insert(command.begin() + 1, options.begin(), options.end());
    return Lines(command);
  }

  // The distribution's Go comes with pprof already built.
  Words Pprof(const Words& options) const {
    Words command = {"env",  "-u",    "GOROOT",          "/usr/bin/go",
                     "tool", "pprof", "-nodefraction=0", "out"};
    command.insert(command.end() - 1, options.begin(), options.end());
    return Lines(command);
  }

  Words Speedscope() const {
    Words lines = Lines({"node", HOOKLINE_SOURCE_DIR "/tests/export/speedscope.cjs",
                         HOOKLINE_BUILD_DIR "/speedscope/dist/release", "out"});
    for (std::string& line : lines) std::ranges::replace(line, '\t', '|');
    return lines;
  }

  Words PythonCsv(const std::string& columns) const {
    constexpr const char* kScript = R"py(if 1:
      import csv, sys
      for row in csv.DictReader(open("out", encoding="utf-8", newline=""), strict=True):
          print("|".join(row[name] for name in sys.argv[1].split()).replace("\n", "(newline)")))py";
    return Lines({"python3", "-c", kScript, columns});
  }
};

TEST_F(Consumers, CallgrindAnnotateHasEachFunctionsTimesAndCalls) {
  RecordGame();
  Export("callgrind");
  EXPECT_THAT(Annotate(),
              IsSupersetOf({"Profiled target: ./game --level 3", "3,770 PROGRAM TOTALS",
                            "1,500 src/game.cpp:main [game]", "1,120 src/game.cpp:draw [game]",
                            "650 src/game.cpp:walk [game]", "500 src/game.cpp:tick [game]"}));
  // draw is both called and outermost, and walk calls itself.
  EXPECT_THAT(Annotate({"--inclusive=yes", "--tree=caller"}),
              IsSupersetOf({"3,000 * src/game.cpp:main [game]", "1,120 * src/game.cpp:draw [game]",
                            "700 * src/game.cpp:walk [game]", "1,500 * src/game.cpp:tick [game]",
                            "1,500 < src/game.cpp:main (2x) [game]"}));
}

TEST_F(Consumers, CallgrindAnnotateKeepsOverloadsApart) {
  trace_.Block(1, "0 draw{ 100 overload{ 400 } 500 }");
  trace_.Write(format::Functions{{{.id = trace_.Declare("overload"),
                                   .name = "draw",
                                   .symbol = "_Z4drawi",
                                   .file = "src/game.cpp",
                                   .module = "game"}}});
  trace_.End();
  Export("callgrind");
  EXPECT_THAT(Annotate({"--inclusive=yes"}),
              IsSupersetOf({"500 src/game.cpp:draw [game]", "300 src/game.cpp:draw #2 [game]"}));
}

TEST_F(Consumers, PprofHasEachFunctionsTimesCallsAndPlace) {
  RecordGame();
  Export("pprof");
  EXPECT_THAT(Pprof({"-top", "-unit=ns"}),
              IsSupersetOf({"Type: wall", "1500ns 39.79% 39.79% 3000ns 79.58% main",
                            "1120ns 29.71% 69.50% 1120ns 29.71% draw",
                            "650ns 17.24% 86.74% 700ns 18.57% walk",
                            "500ns 13.26% 100% 1500ns 39.79% tick"}));
  EXPECT_THAT(Pprof({"-top", "-sample_index=calls", "-lines"}),
              IsSupersetOf({"3 37.50% 37.50% 3 37.50% draw src/game.cpp:30"}));
}

TEST_F(Consumers, SpeedscopeFindsTheSameTreeInFoldedStacksAndChromeJson) {
  RecordGame();
  Export("folded");
  EXPECT_THAT(Speedscope(),
              UnorderedElementsAre("out|main|1500", "out|main|tick|500", "out|main|tick|draw|300",
                                   "out|main|tick|walk|500", "out|main|tick|walk|walk|150",
                                   "out|main|tick|walk|walk|draw|50", "out|draw|770"));
  Export("perfetto");
  const std::string main = "game (pid 100), t1 (tid 101)|main|";
  EXPECT_THAT(Speedscope(),
              UnorderedElementsAre(main + "1500", main + "tick|500", main + "tick|draw|300",
                                   main + "tick|walk|500", main + "tick|walk|walk|150",
                                   main + "tick|walk|walk|draw|50",
                                   "game (pid 100), t2 (tid 102)|draw|770"));
}

TEST_F(Consumers, CsvHasTheRowsOfTheZoneTable) {
  RecordGame();
  Export("csv");
  EXPECT_EQ(PythonCsv("id thread_id thread function_id name ts dur self_dur depth parent_id "
                      "unfinished"),
            Select(db::Database::Open(trace_.dir() / "run.hlt"), R"(
              SELECT printf('%d|%d|t%d|%d|%s|%d|%d|%d|%d|%s|%d', id, thread_id, thread_id,
                            function_id, name, ts, dur, self_dur, depth, parent_id, unfinished)
              FROM zone ORDER BY thread_id, id)"));
}

TEST_F(Consumers, AScopeClipsTreesAndKeepsZonesWhole) {
  RecordGame();
  EXPECT_EQ(Export("folded", {"--frame-id", "1"}), "main;tick 200\nmain;tick;draw 300\n");
  EXPECT_EQ(Export("folded", {"--thread", "t2", "--from", "1500ns", "--until", "2us"}),
            "draw 500\n");
  Export("csv", {"--frame-id", "1,2", "--thread", "*", "--until", "2150ns"});
  EXPECT_THAT(PythonCsv("thread name ts dur"),
              ElementsAre("t1|main|1000|3000", "t1|tick|1100|500", "t1|draw|1200|300",
                          "t1|tick|2000|1000", "t1|walk|2100|700", "t2|draw|1300|770"));
}

TEST_F(Consumers, AScopeHasNoZoneWithoutItsParent) {
  trace_.Block(1, "0 main{ idle{ 100 poll{ } } tick{ 200 } }");
  trace_.End();
  Export("csv", {"--frame-id", "1"});
  EXPECT_THAT(PythonCsv("name"), ElementsAre("main", "tick"));
}

TEST_F(Consumers, NamesStayText) {
  RecordAwkwardNames();
  Export("callgrind");
  EXPECT_THAT(Annotate(), IsSupersetOf({"100 ???:a;b [???]", "200 ???:two\\x0alines [???]",
                                        "300 ???:(1) x [???]", "500 ???:bad\\xff [???]",
                                        "700 ???:(unnamed) [???]", "800 ???:größe<int> [???]"}));
  Export("pprof");
  EXPECT_THAT(Pprof({"-traces", "-unit=ns"}),
              IsSupersetOf({"100ns a;b", "200ns two\\x0alines", "300ns (1) x", "500ns bad\\xff",
                            "700ns (unnamed)", "800ns größe<int>"}));
  Export("folded");
  EXPECT_THAT(Speedscope(), UnorderedElementsAre("out|a\\x3bb|100", "out|two\\x0alines|200",
                                                 "out|(1) x|300", "out|=SUM(A1),\"x\"|400",
                                                 "out|bad\\xff|500", "out|pass\\x202|600",
                                                 "out|(unnamed)|700", "out|größe<int>|800"));
  Export("perfetto");
  const std::string thread = "game (pid 100), t1 (tid 101)|";
  EXPECT_THAT(Speedscope(),
              IsSupersetOf(Words{thread + "a;b|100", thread + "two", "lines|200",
                                 thread + "=SUM(A1),\"x\"|400", thread + "bad\uFFFD|500",
                                 thread + "größe<int>|800"}));
  Export("csv");
  EXPECT_THAT(PythonCsv("name dur"),
              ElementsAre("a;b|100", "two(newline)lines|200", "(1) x|300", "'=SUM(A1),\"x\"|400",
                          "bad\\xff|500", "pass 2|600", "(unnamed)|700", "größe<int>|800"));
}

TEST_F(Consumers, VeryDeepStacksLoseTheirMiddleButNoTime) {
  std::string script = "0";
  for (int depth = 0; depth < 1500; ++depth) script += fmt::format(" dive{{ {}", 10 * (depth + 1));
  trace_.Block(1, script + " floor{ 15070 }");
  trace_.End();
  std::string kept;
  for (int depth = 0; depth < 1000; ++depth) kept += "dive;";
  EXPECT_THAT(Export("folded"), ::testing::EndsWith('\n' + kept + "(deeper calls);floor 70\n"));
  Export("pprof");
  EXPECT_THAT(Pprof({"-top", "-unit=ns"}),
              IsSupersetOf({"15000ns 99.54% 99.54% 15070ns 100% dive"}));
}

}  // namespace
}  // namespace hookline::testing
