// Traces at and past the limits, imported under a cap on memory and on processor time.

#include <gmock/gmock.h>

#include <numeric>

#include "framing.h"
#include "hookline/format/compression.h"
#include "hookline/format/zone_stream.h"
#include "hookline/testing/child.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

#if __has_feature(address_sanitizer)
constexpr const char* kMemoryCap = "--data=unlimited";  // Its shadow memory would count.
constexpr int kSlowdown = 20;
#else
constexpr const char* kMemoryCap = "--data=256000000";
constexpr int kSlowdown = 1;
#endif

constexpr const char* kHookline = HOOKLINE_BUILD_DIR "/bin/hookline";

// Each cap on time is about ten times what is needed, and far below what the fault would take.
Outcome Import(const std::string& trace, int cpu_seconds) {
  return RunCommand({"prlimit", kMemoryCap, fmt::format("--cpu={}", cpu_seconds * kSlowdown),
                     kHookline, "import", trace, "-o", trace + ".db"});
}

std::vector<std::string> ImportAndSelect(const std::string& trace, int cpu_seconds,
                                         std::string_view sql) {
  const Outcome outcome = Import(trace, cpu_seconds);
  if (outcome.status != 0) Fail("status {}: {}", outcome.status, outcome.err);
  return Select(db::Database::Open(trace + ".db"), sql);
}

// Blocks that `TraceWriter` would not write.
class Forgery {
 public:
  template <typename Record>
  Forgery& Repeat(int count, const Record& record) {
    std::string payload;
    format::Serialize(record, payload);
    payload = format::Compress(payload, 1);
    for (int i = 0; i < count; ++i) Add(Record::kType, payload, payload.size());
    return *this;
  }

  void Add(format::BlockType type, std::string_view payload, uint32_t stated_bytes,
           bool is_sound = true) {
    format::BlockHeader header = {.type = type,
                                  .encoding = format::Encoding::kZstd,
                                  .sequence = is_sound ? sequence_++ : sequence_,
                                  .payload_bytes = stated_bytes,
                                  .payload_checksum = format::Checksum(payload)};
    format::kBlockMarker.copy(header.marker.data(), header.marker.size());
    header.header_checksum = format::HeaderChecksum(header);
    bytes_.append(format::BytesOf(header)).append(payload);
  }

  void ExpectRefusal(const std::string& cause) const {
    const ScratchDir dir;
    const Outcome outcome = Import(dir.Write("bomb.hlt", bytes_), 20);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_THAT(outcome.err, HasSubstr("bomb.hlt"));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir.path()), {}), 1);
  }

 private:
  std::string bytes_ = std::string(format::kFileMagic) + std::string("\1\0\0\0", 4);
  uint32_t sequence_ = 0;
};

format::Zones Unpadded(uint32_t events) {
  return {.track = 1,
          .event_count = events,
          .codes = format::Compress(std::string(events, '\1'), 1),
          .deltas = format::Compress(std::string(events, '\0'), 1)};
}

TEST(Limits, BombsAreRefused) {
  const std::string expands = "expands more than 64 times";
  const format::Switch ids = {.functions = std::vector<format::FunctionId>(100'000, 1)};
  const format::Note message = {.text = std::string(format::kMaxTextBytes, 'x')};
  Forgery().Repeat(5000, ids).ExpectRefusal(expands);
  Forgery().Repeat(5000, format::Notes{std::vector(100, message)}).ExpectRefusal(expands);
  Forgery().Repeat(5000, Unpadded(format::kMaxBlockEvents)).ExpectRefusal(expands);

  format::Zones first = Unpadded(0);
  format::Zones second = first;
  first.open_zones.resize(format::kMaxDepth, {.function = 1});
  second.open_zones.resize(format::kMaxDepth, {.function = 2});
  Forgery deep_stacks;
  for (int i = 0; i < 20; ++i) deep_stacks.Repeat(1, first).Repeat(1, second);
  deep_stacks.ExpectRefusal(expands);
}

TEST(Limits, BadBlocksThatAllClaimTheSameBytesAreRefused) {
  Forgery forgery;
  for (int i = 0; i < 300'000; ++i) forgery.Add(format::BlockType::kLoss, "", 3 << 20, false);
  forgery.ExpectRefusal("expands more than 64 times");
}

TEST(Limits, OversizedBlocksAreRefused) {
  const format::Process large = {.cmdline = std::string(format::kMaxBlockBytes, 'x')};
  Forgery().Repeat(1, large).ExpectRefusal(
      fmt::format("bytes, and the limit is {}", format::kMaxBlockBytes));
  Forgery()
      .Repeat(1, Unpadded(format::kMaxBlockEvents + 1))
      .ExpectRefusal("events, and the limit is");
  Forgery()
      .Repeat(1, format::Functions{std::vector<format::Function>(format::kMaxBlockBytes / 64)})
      .ExpectRefusal("items, and the limit is");
}

TEST(Limits, WhateverTheWriterIsGivenCanBeImported) {
  ScriptedTrace trace;
  const std::string text(format::kMaxBlockBytes + 1, 'x');
  trace.Write(format::Functions{{{.id = 1, .name = text, .symbol = text}}});
  const format::Note message = {.track = 1, .text = std::string(4096, 'x')};
  trace.Write(format::Notes{std::vector(5000, message)});
  trace.Write(format::Switch{.functions = std::vector<format::FunctionId>(1'100'000, 1)});
  std::vector<format::FunctionId> codes(format::kMaxBlockEvents);
  for (size_t i = 0; i < codes.size(); i += 2) codes[i] = 1;
  for (int block = 0; block < 10; ++block) {
    format::ZoneEncoder encoder(1, 0, {});
    encoder.Append(codes, std::vector<int64_t>(codes.size()));
    trace.Write(std::move(encoder).Finish());
  }
  EXPECT_THAT(ImportAndSelect(trace.End(), 30, R"(
                SELECT length(name), calls, (SELECT count(*) FROM message),
                       (SELECT count(*) FROM function_switch), (SELECT count(*) FROM loss)
                FROM function_stats)"),
              ElementsAre(fmt::format("65536 {} 5000 1100000 0", 5 * codes.size())));
}

TEST(Limits, ManyNotesLossesAndZonesAtOneTimeAreNotComparedInPairs) {
  constexpr int kCount = 40'000;
  ScriptedTrace trace;
  trace.Calls(1, "f", std::vector<int64_t>(kCount));
  for (int i = 0; i < kCount; ++i) {
    trace.Write(format::Loss{.ts_ns = 1'000'000});
    trace.Write(format::Notes{
        {{.kind = format::NoteKind::kZoneText, .track = 1, .key = 1},
         {.kind = format::NoteKind::kFrameMark, .track = 1, .ts_ns = i, .name = "tick"}}});
  }
  EXPECT_THAT(ImportAndSelect(trace.End(), 10,
                              "SELECT count(*), (SELECT count(*) FROM frame) FROM zone_note"),
              ElementsAre("40000 39999"));
}

TEST(Limits, ACostlyFrameSelectorInATraceIsNotCompiled) {
  for (const char* selector : {"re:((f{999}){999}){999}", "re:f++++++++++++++++++++++++++++++"}) {
    ScriptedTrace trace(format::FrameMode::kCall, selector);
    trace.Calls(1, "f", {10});
    EXPECT_THAT(ImportAndSelect(trace.End(), 10, "SELECT frame_problem FROM capture"),
                ElementsAre(HasSubstr("too complex")));
  }
}

TEST(Limits, ALongNameIsNotCopiedIntoEveryFrame) {
  ScriptedTrace trace(format::FrameMode::kCall, "*");
  trace.Write(format::Functions{{{.id = trace.Declare("f"), .name = std::string(60'000, 'f')}}});
  trace.Calls(1, "f", std::vector<int64_t>(2000));
  EXPECT_THAT(ImportAndSelect(trace.End(), 10, "SELECT count(*), max(length(name)) FROM frame"),
              ElementsAre("2000 256"));
}

// Calls of `count` functions in turn, with ids spread over the whole range.
void CallFunctions(ScriptedTrace& trace, uint32_t count, int64_t units, int64_t& now) {
  std::vector<format::FunctionId> codes;
  std::vector<int64_t> times;
  for (uint32_t i = 0; i < count; ++i) {
    codes.insert(codes.end(), {1 + (i * (format::kMaxFunctions >> 19)), format::kExitCode});
    times.insert(times.end(), {now, now + units});
    now += units;
  }
  format::ZoneEncoder encoder(1, times.front(), {});
  encoder.Append(codes, times);
  trace.Write(std::move(encoder).Finish());
}

TEST(Limits, TooManyCalledFunctionsAreRefused) {
  ScriptedTrace trace;
  int64_t now = 0;
  CallFunctions(trace, 1 << 19, 1, now);
  const Outcome outcome = Import(trace.End(), 30);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("more than 524287 different functions"));
}

TEST(Limits, ATraceAtEveryLimitAtOnceFitsInMemory) {
  constexpr uint32_t kFunctions = (1 << 19) - 1;
  constexpr format::TrackId kTracks = 1 << 17;
  ScriptedTrace trace(format::FrameMode::kBetweenCalls, "f");
  trace.Declare("f");
  const auto open = [&](format::TrackId track, size_t depth) {
    format::ZoneEncoder encoder(track, 0, std::vector(depth, format::OpenZone{.function = 1}));
    trace.Write(std::move(encoder).Finish());
  };
  open(2, format::kMaxDepth);
  for (format::TrackId track = 3; track <= kTracks; ++track) open(track, 2);
  int64_t now = 0;
  for (int64_t units = 1; units <= 5; ++units) CallFunctions(trace, kFunctions, units, now);
  const format::Note message = {.track = 1, .text = std::string(100, 'x')};
  trace.Write(format::Notes{std::vector(100'000, message)});
  open(2, format::kMaxDepth);
  CallFunctions(trace, kFunctions, 6, now);

  EXPECT_THAT(
      ImportAndSelect(
          trace.End(), 100,
          "SELECT zones, (SELECT count(*) FROM loss WHERE reason = 'too_deep') FROM capture"),
      ElementsAre(fmt::format("{} 0", format::kMaxDepth + (2 * (kTracks - 2)) + (6 * kFunctions))));
}

}  // namespace
}  // namespace hookline::testing
