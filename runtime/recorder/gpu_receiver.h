#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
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

  void Take(std::string_view message);
  void Add(const abi::GpuRuns& runs);
  void Add(format::GpuReport report);
  void AddEdge(Queue& queue, format::FunctionId code, int64_t ts_ns);
  void Flush(Queue& queue);
  format::FunctionId FunctionFor(const std::string& name);

  const format::Process& process_;
  CaptureState& capture_;
  int64_t start_ns_ = NowNs();
  std::map<uint64_t, Partial> partials_;
  std::map<uint32_t, Queue> queues_;
};

}  // namespace hookline::recorder
