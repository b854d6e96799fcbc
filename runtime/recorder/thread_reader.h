#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "capture_state.h"
#include "event_pool.h"
#include "zone_pairer.h"

namespace hookline::recorder {

// Follows one thread through its pages.
class ThreadReader {
 public:
  // `from_now` skips what the thread wrote for an earlier recorder.
  ThreadReader(abi::ThreadSlot& slot, bool from_now, EventPool& pool,
               const format::Process& process, CaptureState& capture);

  // Returns the number of events taken. A `last` read waits for nothing.
  size_t Read(const EventContext& context, bool last);

  void Flush();
  // After the last read.
  void End(const EventContext& context);
  // After `End`, if the thread is dead: hands its slot and pages back.
  void Release();

 private:
  [[nodiscard]] size_t ReservedEvents() const;
  bool ShouldSkipHole(bool last);
  void NoteGap(const abi::Gap& gap, const EventContext& context);
  [[nodiscard]] std::string NameInSlot() const;
  void UpdateName();
  ZonePairer& Pairer();

  abi::ThreadSlot& slot_;
  EventPool& pool_;
  CaptureState& capture_;
  TraceOutput& output_;
  Budget::Meter meter_;
  std::optional<FlightPlan::Follower> frames_;
  pid_t pid_;
  format::Track track_;
  std::string name_in_slot_;
  std::optional<ZonePairer> pairer_;  // Made with the track, at the first event.

  abi::PageIndex page_;
  size_t position_ = 0;
  bool gap_is_read_;
  int64_t hole_seen_ns_ = 0;
  bool page_has_hole_ = false;
  std::vector<abi::PageIndex> pages_with_holes_;
};

}  // namespace hookline::recorder
