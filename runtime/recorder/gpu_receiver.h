#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "capture_state.h"
#include "hookline/abi/gpu.h"
#include "hookline/format/gpu_records.h"
#include "hookline/format/zone_stream.h"

namespace hookline::recorder {

// Takes the messages of one process's Vulkan layer. Each queue becomes a track of zones.
class GpuReceiver {
 public:
  GpuReceiver(const format::Process& process, CaptureState& capture)
      : process_(process), capture_(capture) {}

  void AddPiece(uint64_t key, double piece_count, std::string_view text);
  void Flush();
  void End(int64_t ts_ns);

 private:
  struct Partial {
    uint64_t pieces = 0;
    std::string bytes;
  };
  struct Queue {
    format::Track track;
    std::vector<format::OpenZone> open;
    int64_t now_units = 0;
    std::optional<format::ZoneEncoder> encoder;
    uint64_t entries = 0;
  };
  // The items of one report and submission.
  struct Tree {
    format::GpuReport heading;
    uint64_t item_total = 0;
    uint64_t items_written = 0;
    // By their first items. Parts from different threads may be read out of order.
    std::map<uint64_t, format::GpuReport> early_parts;
  };

  void Take(std::string_view message);
  void Add(const abi::GpuRuns& runs);
  void Add(format::GpuReport report, abi::GpuPart part);
  void Announce(const format::GpuReport& report);
  void MarkIfCutShort(const Tree& tree);
  void AddEdge(Queue& queue, format::FunctionId code, int64_t ts_ns);
  void Flush(Queue& queue);
  format::FunctionId FunctionFor(const abi::GpuEdge& edge);

  const format::Process& process_;
  CaptureState& capture_;
  int64_t start_ns_ = NowNs();
  std::map<uint64_t, Partial> partials_;
  std::map<uint32_t, Queue> queues_;
  std::map<std::pair<uint32_t, uint64_t>, Tree> trees_;
  std::set<uint64_t> wanted_frames_;
  std::set<uint64_t> captured_frames_;
};

}  // namespace hookline::recorder
