#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "capture_state.h"
#include "events/event_pool.h"
#include "events/note_handler.h"
#include "events/timeline.h"

namespace hookline::recorder {

struct ProbedThread;

// Follows one thread through its pages.
class ThreadReader {
 public:
  // `from_now` skips what the thread wrote for an earlier recorder.
  ThreadReader(abi::ThreadSlot& slot, bool from_now, EventPool& pool,
               const format::Process& process, NoteHandler& notes, CaptureState& capture);

  // Returns the number of events taken. A `last` read waits for nothing.
  //
  // It stops where a fiber is resumed or ended, since another thread may have run that fiber in
  // between. The caller makes the switches of all threads in order of time, and reads on after
  // each.
  size_t Read(const EventContext& context, bool last);
  [[nodiscard]] const std::optional<RawNote>& pending_switch() const { return pending_switch_; }
  void MakeSwitch();

  void Flush();
  // After the last read.
  void End(const EventContext& context);
  // After `End`, if the thread is dead: hands its slot and pages back.
  void Release();

 private:
  bool TurnPage();
  size_t TakeEvents(std::span<const abi::Event> events, const EventContext& context, bool last);
  void AdoptProbeHits();
  size_t TakeProbeHits(uint64_t until_ticks, const EventContext& context);
  [[nodiscard]] bool IsMistimed(const abi::Event& late, const EventContext& context,
                                bool last) const;
  size_t TakeNote(std::span<const abi::Event> events, const EventContext& context);
  [[nodiscard]] size_t ReservedEvents() const;
  size_t SizeOfOverdueHole(bool last);
  void NoteGap(const abi::Gap& gap, const EventContext& context);
  [[nodiscard]] std::string NameInSlot() const;
  void UpdateName();
  void LeaveFiber(int64_t ts_ns);
  Timeline& Current();

  abi::ThreadSlot& slot_;
  EventPool& pool_;
  const format::Process& process_;
  NoteHandler& notes_;
  CaptureState& capture_;
  Budget::Meter meter_;
  std::string name_in_slot_;
  std::unique_ptr<Timeline> own_;  // Made at the first event.
  std::shared_ptr<ProbedThread> probed_;
  std::shared_ptr<Timeline> fiber_;
  std::optional<RawNote> pending_switch_;
  bool active_since_flush_ = false;

  abi::PageIndex page_;
  size_t position_ = 0;
  bool gap_is_read_;
  int64_t hole_seen_ns_ = 0;
  bool page_has_hole_ = false;
  std::set<abi::PageIndex> pages_with_holes_;
};

}  // namespace hookline::recorder
