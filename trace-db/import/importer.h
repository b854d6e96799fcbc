#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "gpu/gpu_sink.h"
#include "hookline/db/import.h"
#include "hookline/format/trace_reader.h"
#include "hookline/format/zone_stream.h"
#include "import/build_database.h"
#include "import/call_tree_sink.h"
#include "import/chunk_sink.h"
#include "import/frame_sink.h"
#include "import/function_table.h"
#include "import/loss_table.h"
#include "import/memory_sink.h"
#include "import/note_sink.h"
#include "import/pairer.h"
#include "import/read_ahead.h"
#include "import/statistics_sink.h"
#include "import/summary_sink.h"
#include "import/system_sink.h"
#include "import/thread_table.h"
#include "import/track_follower.h"

namespace hookline::db {

// Routes each record: names to their tables, and events through the follower and the pairer to the
// sinks.
class Importer {
 public:
  Importer(const Connection& connection, const FrameRule& requested_frames);

  void Add(DecodedRecord& decoded);
  // Throws if the requested frames are refused. `now_and_then` may cancel by throwing.
  void Finish(const ImportSource& source, const std::function<void()>& now_and_then);

 private:
  void Add(const format::Capture& capture);
  void Add(const format::Process& process) { threads_.Add(process); }
  void Add(const format::Track& track) { threads_.Add(track); }
  void Add(const format::Functions& functions) { functions_.Add(functions); }
  void Add(const format::Switch& change) { functions_.Add(change); }
  void Add(const format::Zones& block, format::ZoneEvents& events);
  void Add(const format::ProbeCosts& costs);
  void Add(format::Notes& record);
  void Add(const format::Locations& locations) { stacks_.Add(locations); }
  void Add(const format::Disassembly& listing) { stacks_.Add(listing); }
  void Add(format::Samples& samples) { system_.Add(WithTimesNoted(samples)); }
  void Add(format::ThreadStates& states) { system_.Add(WithTimesNoted(states)); }
  void Add(format::Usages& usages) { memory_.Add(WithTimesNoted(usages)); }
  void Add(const format::NoteStacks& stacks) { memory_.Add(stacks); }
  void Add(const format::HeapSites& sites) { memory_.Add(sites); }
  void Add(const format::HeapEvents& events) {
    NoteTime(NoteTime(events.ts_ns) + std::min(events.duration_ns, kLatestNs));
    memory_.Add(events);
  }
  void Add(const format::GpuReport& report) { gpu_.Add(report); }
  void Add(const format::Loss& loss);
  void Add(const format::TrackEnd& end);
  void Add(const format::CaptureEnd& end);
  void Add(const format::Damage& damage);

  void UseFrameRule(const FrameRule& rule);
  // Returns the name of the frames that the program marked, if those are the ones to use.
  std::optional<std::string> FinishFrames(const std::function<void()>& now_and_then);
  // Widens the capture to hold `ts_ns`, and returns it within the range that is safe to add.
  int64_t NoteTime(int64_t ts_ns);
  template <typename Block>
  Block& WithTimesNoted(Block& block) {
    for (auto& item : block.items) {
      item.ts_ns = NoteTime(item.ts_ns);
      item.duration_ns = std::min(item.duration_ns, kLatestNs - item.ts_ns);
    }
    return block;
  }

  static constexpr int64_t kLatestNs = INT64_MAX / 2;

  const Connection& connection_;
  FunctionTable functions_;
  ThreadTable threads_;
  LossTable losses_;
  ChunkSink chunks_;
  SummarySink summaries_;
  StatisticsSink statistics_;
  CallTreeSink call_tree_;
  FrameSink frames_;
  NoteSink notes_;
  StackTable stacks_{connection_};
  SystemSink system_{connection_, threads_, stacks_, notes_.names()};
  MemorySink memory_{connection_, threads_, stacks_};
  GpuSink gpu_{connection_};
  Pairer pairer_;
  TrackFollower follower_;

  std::optional<format::Capture> capture_;
  std::optional<int64_t> capture_end_ns_;
  std::optional<int64_t> earliest_ns_;
  int64_t latest_ns_ = 0;

  const bool frames_requested_;
  FrameRule frame_rule_;
  std::optional<Selector> frame_selector_;
  std::optional<std::string> frame_problem_;
};

}  // namespace hookline::db
