// Other tools' Chrome trace JSON.

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "export_test.h"

namespace hookline::testing {
namespace {

constexpr const char* kZones = "SELECT name, ts, dur, depth, unfinished FROM zone";
constexpr const char* kLosses = "SELECT reason, ts, dur FROM loss ORDER BY ts";

class ChromeJson : public ExportTest {
 protected:
  db::Database Open(const std::string& json) const {
    return db::Database::Open(trace_.dir().Write("trace.json", json));
  }

  // From such as "B a 1, X b 2 3, E - 9": a phase, a name, and times in microseconds.
  db::Database OpenEvents(const std::string& script) const {
    std::string json = "[";
    std::istringstream events(script);
    for (std::string event; std::getline(events, event, ',');) {
      std::string phase, name, ts, dur = "null";
      std::istringstream(event) >> phase >> name >> ts >> dur;
      json += fmt::format(R"({{"ph":"{}","name":"{}","ts":{},"dur":{},"id":1}},)", phase,
                          name == "-" ? "" : name, ts, dur);
    }
    return Open(json);
  }

  std::string Refusal(const std::string& json) const {
    return ErrorOf([&] { Open(json); });
  }
};

TEST_F(ChromeJson, EveryFormOfTheFileGivesTheSameZone) {
  const std::string event = R"({"ph":"X","name":"a","ts":1.5,"dur":2,"args":{"name":[{"ts":9}]}})";
  const Words forms = {
      '[' + event + ']',
      '[' + event,
      '[' + event + ",\n",
      '[' + event + ",\r\n]\r\n",
      "\xef\xbb\xbf \n[" + event + ",{}]",
      R"({"other":{"traceEvents":[{"ph":"X","ts":1}]},"traceEvents":[)" + event + R"(],"x":[1]})",
      R"([{"dur":"2","ts":"15e-1","name":"a","ph":" X "}])"};
  for (const std::string& json : forms) {
    const db::Database db = Open(json);
    EXPECT_THAT(Select(db, kZones), ElementsAre("a 1500 2000 0 0")) << json;
    EXPECT_THAT(Select(db, kLosses), ElementsAre()) << json;
  }
  Lines({"gzip", "trace.json"});
  EXPECT_THAT(Hookline({"import", "trace.json.gz", "--frame", "a", "-o", "x.db"}).err,
              HasSubstr("wrote 1 zone and 1 frame"));
  for (const auto& entry : std::filesystem::directory_iterator(trace_.dir().path())) {
    EXPECT_FALSE(entry.path().filename().string().starts_with('.')) << entry;
  }
}

TEST_F(ChromeJson, ZonesNestWhateverTheirOrderAndKind) {
  EXPECT_THAT(Select(OpenEvents("X c 3 1, E - 9, X d 4 4, X a 0 20, B b 2, X e 9 2"), kZones),
              ElementsAre("a 0 20000 0 0", "b 2000 7000 1 0", "c 3000 1000 2 0", "d 4000 4000 2 0",
                          "e 9000 2000 1 0"));
  EXPECT_THAT(Select(OpenEvents("B b 5, E b 6, B a 5, E a 10"), kZones),
              ElementsAre("a 5000 5000 0 0", "b 5000 1000 1 0"));
}

TEST_F(ChromeJson, EqualZonesNestAsTheToolOrdersTheRest) {
  const char* sql = "SELECT group_concat(name || depth, ' ') FROM zone";
  EXPECT_THAT(Select(OpenEvents("X a 0 9, X b 1 2, X c 1 2"), sql), ElementsAre("a0 b1 c2"));
  EXPECT_THAT(Select(OpenEvents("X c 1 2, X b 1 2, X a 0 9"), sql), ElementsAre("a0 b1 c2"));
}

TEST_F(ChromeJson, WhatDoesNotNestIsALoss) {
  for (const char* script :
       {"X a 0 10, X b 5 10, X c 20 1", "B a 0, B b 5, E a 10, E b 15, B c 20, E c 21"}) {
    const db::Database db = OpenEvents(script);
    EXPECT_THAT(Select(db, kZones), ElementsAre("a 0 10000 0 0", "c 20000 1000 0 0"));
    EXPECT_THAT(Select(db, kLosses), ElementsAre("overlap 5000 10000"));
  }
  const db::Database db = OpenEvents("E - 1, X a 2 5, B b 3, X bad 8 -2, e s 9, X c \"soon\" 1");
  EXPECT_THAT(Select(db, kZones), ElementsAre("a 2000 5000 0 0"));
  EXPECT_THAT(Select(db, kLosses + std::string(", reason")),
              ElementsAre("damaged 1000 0", "unpaired 1000 0", "unpaired 3000 0", "damaged 8000 0",
                          "unpaired 9000 0"));
}

TEST_F(ChromeJson, AnOverlapFromRoundingIsTrimmed) {
  const db::Database db = OpenEvents("X a 0 10, X b 5 6, X c 20 10, X d 29 10");
  EXPECT_THAT(Select(db, kZones), ElementsAre("a 0 10000 0 0", "b 5000 5000 1 0",
                                              "c 20000 10000 0 0", "d 30000 9000 0 0"));
  EXPECT_THAT(Select(db, kLosses), ElementsAre());
}

TEST_F(ChromeJson, OpenZonesAreUnfinishedAndACutIsALoss) {
  EXPECT_THAT(Select(OpenEvents("B a 1, X b 2, X c 3 4"), kZones),
              ElementsAre("a 1000 6000 0 1", "b 2000 5000 1 1", "c 3000 4000 2 0"));
  for (const std::string start : {"[", R"({"traceEvents":[)"}) {
    const db::Database db = Open(start + R"({"ph":"X","name":"a","ts":1,"dur":2},{"ph":"X","na)");
    EXPECT_THAT(Select(db, kZones), ElementsAre("a 1000 2000 0 0"));
    EXPECT_THAT(Select(db, kLosses), ElementsAre("cut 3000 0"));
  }
}

TEST_F(ChromeJson, TimesMayBeNegativeOrSince1970) {
  EXPECT_THAT(Select(OpenEvents("X a -5 7, X b 1 1"), kZones),
              ElementsAre("a 0 7000 0 0", "b 6000 1000 1 0"));
  EXPECT_THAT(Select(OpenEvents("X a 1700000000000000.01 0.02"), kZones),
              ElementsAre("a 1700000000000000010 20 0 0"));
}

TEST_F(ChromeJson, ThreadsAndOtherEvents) {
  const db::Database db = Open(R"([
    {"ph":"X","pid":"GPU","tid":"stream 7","ts":0,"dur":1,"name":"kernel","cat":"cuda,op"},
    {"ph":"I","pid":5,"tid":6,"ts":1,"name":"vsync"},
    {"ph":"C","pid":"5","tid":"6","ts":2,"name":"heap","args":{"used":3.5,"free":"4","unit":"MB"}},
    {"ph":"b","pid":5,"tid":6,"ts":3,"name":"load","id":"0xa"},
    {"ph":"b","pid":5,"tid":6,"ts":4,"name":"load","id":"0xa"},
    {"ph":"e","pid":5,"tid":8,"ts":6,"name":"load","id":"0xa"},
    {"ph":"e","pid":5,"tid":6,"ts":9,"name":"load","id":"0xa"},
    {"ph":"f","pid":5,"tid":8,"ts":8,"name":"post","id":"job-1"},
    {"ph":"s","pid":5,"tid":6,"ts":7,"name":"post","id":"job-1"},
    {"ph":"O","pid":5,"tid":9,"ts":7,"name":"snapshot"},
    {"ph":"M","pid":5,"tid":6,"name":"thread_name","args":{"name":"main"}},
    {"ph":"M","pid":5,"name":"process_name","args":{"name":"app"}}])");
  EXPECT_THAT(
      Select(db, "SELECT p.name, t.name, tid FROM thread t, process p ON p.id = process_id"),
      ElementsAre("GPU stream 7 -", "app main 6", "app thread 8 8"));
  EXPECT_THAT(Select(db, "SELECT name, groups FROM function"), ElementsAre("kernel cuda,op"));
  EXPECT_THAT(Select(db, "SELECT * FROM message"), ElementsAre("2 1000 vsync"));
  EXPECT_THAT(Select(db, "SELECT name, value FROM counter"),
              ElementsAre("heap.used 3.5", "heap.free 4"));
  EXPECT_THAT(Select(db, "SELECT end_thread_id, ts, dur FROM async_span"),
              ElementsAre("2 3000 6000", "3 4000 2000"));
  EXPECT_THAT(Select(db, "SELECT step, thread_id FROM flow"), ElementsAre("1 2", "2 3"));
}

TEST_F(ChromeJson, OtherFilesGetTheirCause) {
  EXPECT_THAT(Refusal("[\n{\"ph\" \"X\"}]"),
              HasSubstr("trace.json is not valid JSON: parse error at line 2"));
  EXPECT_THAT(Refusal(R"([{"ph":"i","ts":1}] [{"ph":"i","ts":2}])"), HasSubstr("not valid JSON"));
  EXPECT_THAT(Refusal(R"([{"ph":"i","ts":1} 2 {"ph":"i","ts":2}])"), HasSubstr("not valid JSON"));
  EXPECT_THAT(Refusal(R"([{"ph":"i","ts":1},] [{"ph":"i","ts":2}])"), HasSubstr("not valid JSON"));
  EXPECT_THAT(Refusal(R"({"name":"package"})"), HasSubstr("no event of Chrome's trace format"));
  EXPECT_THAT(Refusal(R"([{"ph":"i","ts":1.7e18}])"), HasSubstr("is its unit wrong?"));
  EXPECT_THAT(Refusal(std::string(5000, '[')), HasSubstr("nested more than 1000 deep"));
  EXPECT_THAT(Refusal("[\"" + std::string(40 << 20, 'x')), HasSubstr("more than 32 MiB"));
}

TEST_F(ChromeJson, ClangsOwnTimeTraceArrivesWhole) {
  trace_.dir().Write("a.c",
                     "#include <stdio.h>\nint f(int n) { while (n--) puts(\"\"); return n; }");
  Lines({HOOKLINE_CLANG, "-O2", "-c", "-ftime-trace", "-ftime-trace-granularity=0", "a.c"});
  const nlohmann::json json = nlohmann::json::parse(ReadWholeFile(trace_.dir() / "a.json"));
  std::map<std::string, std::pair<int64_t, int64_t>> calls_and_durs;
  int64_t span_us = 0;
  for (const auto& event : json["traceEvents"]) {
    if (event["ph"] == "b") span_us -= event["ts"].get<int64_t>();
    if (event["ph"] == "e") span_us += event["ts"].get<int64_t>();
    if (event["ph"] != "X") continue;
    auto& [calls, dur_us] = calls_and_durs[event["name"]];
    ++calls;
    dur_us += event["dur"].get<int64_t>();
  }
  Words expected;
  for (const auto& [name, sums] : calls_and_durs) {
    expected.push_back(fmt::format("{} {} {}", name, sums.first, sums.second * 1000));
  }
  ASSERT_GT(expected.size(), 50);

  const db::Database db = db::Database::Open(trace_.dir() / "a.json",
                                             {.frames = {format::FrameMode::kCall, "Backend"}});
  EXPECT_EQ(Select(db, "SELECT name, count(*), sum(dur) FROM zone GROUP BY name"), expected);
  EXPECT_THAT(Select(db, "SELECT coalesce(sum(dur), 0) FROM async_span"),
              ElementsAre(std::to_string(span_us * 1000)));
  EXPECT_THAT(Select(db, kLosses), ElementsAre());
  EXPECT_THAT(Select(db, R"(SELECT p.name FROM frame JOIN zone z ON z.id = zone_id
                            JOIN zone p ON p.id = z.parent_id)"),
              ElementsAre("ExecuteCompiler"));
}

}  // namespace
}  // namespace hookline::testing
