#include "events/event_pool.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

namespace hookline::recorder {
namespace {

constexpr uint32_t kSpareSlots = 256;

Segment AttachOrCreate(abi::Control& control, abi::Clock clock) {
  if (std::optional<Segment> earlier = Segment::Attach(control.buffers, sizeof(abi::Buffers))) {
    return std::move(*earlier);
  }
  Segment segment = Segment::Create(sizeof(abi::Buffers));
  segment.As<abi::Buffers>().clock = clock;
  return segment;
}

// Other threads read the lock's first word meanwhile. `pthread_mutex_init` would clear it with a
// plain store, which AArch64 may show to them before the stores that precede it.
void RenewLock(abi::LifeLock& life) {
  static_assert(sizeof(pthread_mutex_t) <= sizeof(abi::LifeLock));
  pthread_mutexattr_t robust;
  pthread_mutexattr_init(&robust);
  pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
  alignas(pthread_mutex_t) abi::LifeLock fresh{};
  pthread_mutex_init(reinterpret_cast<pthread_mutex_t*>(&fresh), &robust);
  life.rest = fresh.rest;
  life.futex = fresh.futex.load();
}

}  // namespace

EventPool::EventPool(abi::Control& control, abi::Clock clock)
    : segment_(AttachOrCreate(control, clock)),
      clock_(buffers().clock == abi::Clock::kCounter ? abi::Clock::kCounter
                                                     : abi::Clock::kMonotonic),
      slot_count_(std::min(buffers().prepared_slots.load(), abi::kMaxThreads)) {
  WithdrawPages();
  std::vector<bool> in_use(abi::kMaxPages);
  int patience_ms = 1000;  // For all slots together: a stopped program may have many in mid-turn.
  for (uint32_t i = 0; i < slot_count_; ++i) {
    abi::ThreadSlot& slot = buffers().threads[i];
    for (; slot.turning_page != 0 && !slot.life.OwnerDied() && patience_ms > 0; --patience_ms) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    slot.gap_begin_ticks = 0;
    slot.dropped_events = 0;
    const abi::PageIndex page = slot.page;
    if (IsPage(page)) in_use[page] = true;
    if (slot.state == abi::SlotState::kUnprepared) RenewSlot(slot, page, 0);
  }
  for (abi::PageIndex page = abi::kMaxPages - 1; page != abi::kNoPage; --page) {
    if (!in_use[page]) unused_pages_.push_back(page);
  }
  buffers().paused_at_ticks = 0;
  control.buffers = segment_.id();
}

void EventPool::Open() {
  for (uint32_t i = 0; i < abi::kPoolPages; ++i) AddPage();
  PrepareSlots(0);
  EndRound();
}

EventPool::~EventPool() {
  WithdrawPages();
  EndRound();
}

// Also zeroes every page, by giving its memory back.
void EventPool::WithdrawPages() {
  const uint32_t changes = buffers().free_pages.load().changes;
  buffers().free_pages = {.top = abi::kNoPage, .changes = changes + (1U << 30)};
  madvise(buffers().pages.data(), sizeof buffers().pages, MADV_REMOVE);
}

void EventPool::PrepareSlots(uint32_t free_slots) {
  for (; free_slots < kSpareSlots && slot_count_ < abi::kMaxThreads && !unused_pages_.empty();
       ++free_slots) {
    RenewSlot(buffers().threads[slot_count_++], unused_pages_.back(), 0);
    unused_pages_.pop_back();
    buffers().prepared_slots = slot_count_;
  }
}

void EventPool::RenewSlot(abi::ThreadSlot& slot, abi::PageIndex page, size_t used_events) {
  if (!IsPage(page)) return;
  slot.state = abi::SlotState::kUnprepared;
  if (used_events != 0) {
    std::memset(static_cast<void*>(&buffers().pages[page]), 0,
                sizeof(abi::Gap) + (used_events * sizeof(abi::Event)));
  }
  buffers().next_page[page] = abi::kNoPage;
  slot.thread_pointer = 0;  // Before the lock: see `BelongsTo` in the runtime.
  slot.page = slot.first_page = page;
  slot.turning_page = 0;
  slot.dropped_events = 0;
  RenewLock(slot.life);
  slot.state = abi::SlotState::kFree;
}

void EventPool::Recycle(abi::PageIndex page) {
  std::memset(static_cast<void*>(&buffers().pages[page]), 0, sizeof(abi::Page));
  Offer(page);
}

void EventPool::AddPage() {
  if (unused_pages_.empty()) return;
  Offer(unused_pages_.back());
  unused_pages_.pop_back();
}

void EventPool::Offer(abi::PageIndex page) {
  abi::FreeList head = buffers().free_pages;
  // Threads can take only as many pages as there are, so more failures than that are sabotage.
  for (uint32_t attempt = 0; attempt < abi::kMaxPages; ++attempt) {
    buffers().next_page[page].store(head.top, std::memory_order_relaxed);
    if (buffers().free_pages.compare_exchange_strong(head, {page, head.changes + 1})) return;
  }
}

void EventPool::EndRound() {
  ++buffers().heartbeat;
  if (buffers().waiters != 0) WakeAll(buffers().heartbeat);
}

}  // namespace hookline::recorder
