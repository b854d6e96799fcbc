#pragma once

#include <cstdint>
#include <vector>

#include "hookline/abi/buffers.h"
#include "hookline/abi/control.h"
#include "system/segment.h"

namespace hookline::recorder {

// The recorder's side of `abi::Buffers`: it supplies slots and pages. The program can write
// anything there, so every index read from it is checked.
class EventPool {
 public:
  // Takes over the buffers that an earlier recorder left in the process, or makes them.
  EventPool(abi::Control& control, abi::Clock clock);
  EventPool(const EventPool&) = delete;
  EventPool& operator=(const EventPool&) = delete;
  ~EventPool();

  // Until this call no thread can turn its page.
  void Open();

  // Keeps some slots ready for new threads.
  void PrepareSlots(uint32_t free_slots);
  // `page` is the last that the slot's dead thread wrote to.
  void RenewSlot(abi::ThreadSlot& slot, abi::PageIndex page, size_t used_events);

  void Recycle(abi::PageIndex page);
  // Makes up for a page that cannot be recycled.
  void AddPage();

  // Tells waiting threads to try again.
  void EndRound();

  static bool IsPage(abi::PageIndex page) { return page != abi::kNoPage && page < abi::kMaxPages; }
  [[nodiscard]] abi::Buffers& buffers() const { return segment_.As<abi::Buffers>(); }
  [[nodiscard]] const Segment& segment() const { return segment_; }
  [[nodiscard]] uint32_t slot_count() const { return slot_count_; }
  [[nodiscard]] abi::Clock clock() const { return clock_; }

 private:
  void WithdrawPages();
  void Offer(abi::PageIndex page);

  Segment segment_;
  abi::Clock clock_;
  uint32_t slot_count_ = 0;
  std::vector<abi::PageIndex> unused_pages_;  // Untouched, so they take no memory.
};

}  // namespace hookline::recorder
