#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "events/open_zone.h"
#include "events/tick_clock.h"
#include "hookline/abi/buffers.h"
#include "hookline/format/event_run.h"
#include "hookline/format/zone_stream.h"
#include "output/trace_output.h"

namespace hookline::recorder {

// What gives one process's raw events their meaning during one round.
struct EventContext {
  std::span<const format::FunctionId> functions;  // By flag id; 0 where there is no flag.
  TickScale scale;
  uint64_t latest_ticks;  // Later events wait for the next round.

  [[nodiscard]] int64_t latest_ns() const { return scale.ToNs(latest_ticks); }
  [[nodiscard]] int64_t ToNs(uint64_t ticks) const {
    return std::min(scale.ToNs(ticks), latest_ns());
  }
};

// Turns one thread's raw events into well-nested entries and exits. A zone is over as soon as
// something happens at or above its place on the machine stack, so skipped exits need no help.
class ZonePairer {
 public:
  // Sees each run of entries and exits as it is made.
  using Observer = std::function<void(const format::EventRun&)>;

  ZonePairer(format::TrackId track, std::optional<uint32_t> stack_top, TraceOutput& output,
             Observer observer);

  // Takes some events, none that is unwritten, too late or a note, and returns how many. The first
  // must be written.
  size_t Consume(std::span<const abi::Event> events, const EventContext& context);
  // Takes an event whose time cannot be right, as if it had happened at the end of the round.
  void ConsumeMistimed(const abi::Event& event, const EventContext& context);

  void SetSignalStack(abi::SignalStack stack) { signal_stack_ = stack; }

  // Writes what has been gathered.
  void Flush();
  // Leaves the open zones unfinished.
  void End(int64_t ts_ns);

  [[nodiscard]] std::optional<int64_t> StartOfInnermost(format::FunctionId function) const;
  [[nodiscard]] uint64_t zone_count() const { return entries_; }
  [[nodiscard]] int64_t last_ns() const { return last_units_ * format::kTimeUnitNs; }

 private:
  using Zone = OpenZone;
  using Hook = OpenZone::Hook;
  class Batch;

  static constexpr size_t kFirstStep = 8;

  static void NoteLoss(format::Loss& loss, int64_t units);
  void BeginBlock(int64_t units);

  format::TrackId track_;
  std::optional<uint32_t> stack_top_;
  abi::SignalStack signal_stack_{};
  TraceOutput& output_;
  Observer observer_;
  std::vector<Zone> stack_;  // Storage for `open_count_` zones above a sentinel.
  size_t open_count_ = 0;
  size_t step_ = kFirstStep;  // How many events the next batch may take.
  int64_t last_units_ = 0;    // Of the last entry or exit, or what the next counts from.
  std::vector<format::OpenZone> open_at_block_start_;
  std::optional<format::ZoneEncoder> encoder_;
  uint64_t entries_ = 0;
  uint64_t written_entries_ = 0;
  bool has_inferred_exits_ = false;
  format::Loss stack_switches_;
  format::Loss too_deep_;
  format::Loss mistimed_;
};

}  // namespace hookline::recorder
