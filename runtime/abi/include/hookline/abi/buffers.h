#pragma once

// The segment that carries one process's events to the recorder.

#include <linux/futex.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <ctime>

#include "hookline/abi/layout.h"

namespace hookline::abi {

enum class Clock : uint32_t { kCounter, kMonotonic };

inline uint64_t ReadClock(Clock clock) {
  if (clock == Clock::kMonotonic) {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (now.tv_sec * uint64_t{1'000'000'000}) + now.tv_nsec;
  }
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  uint64_t ticks = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#endif
}

// Hooks keep no stack of their own. Each event says where on the machine stack it happened, and
// the recorder pairs entries with exits from that, whatever was skipped or lost between them.
struct Event {
  uint64_t ticks;
  uint32_t frame;  // The low half of the caller's stack pointer, less 16 for a thunk and else 8.
  std::atomic<uint32_t> what;  // Stored last, and never 0, so that it marks the event as whole.
};
static_assert(sizeof(Event) == HOOKLINE_EVENT_BYTES);

inline constexpr uint32_t kFlagIdMask = (1U << HOOKLINE_FLAG_ID_BITS) - 1;

// What follows a `HOOKLINE_NOTE` event. Its text comes next.
struct Note {
  uint64_t key;
  double value;
  uint32_t kind;
  uint32_t text_bytes;
};
inline constexpr uint32_t kMaxNoteTextBytes = 4096;

// The time that a thread spent without a page, just before this one.
struct alignas(sizeof(Event)) Gap {
  uint64_t begin_ticks;  // 0 if there was none.
  uint64_t end_ticks;
  uint64_t dropped_events;
};

// All zero when the recorder offers it.
struct alignas(HOOKLINE_PAGE_BYTES) Page {
  Gap gap;
  std::array<Event, (HOOKLINE_PAGE_BYTES - sizeof(Gap)) / sizeof(Event)> events;
};
static_assert(sizeof(Page) == HOOKLINE_PAGE_BYTES);

using PageIndex = uint32_t;
inline constexpr PageIndex kNoPage = 0;

// Room for glibc's robust mutex on either machine. Its thread holds it for life, so that the
// kernel marks the true end of the thread, after every destructor and also on SIGKILL.
struct LifeLock {
  std::atomic<uint32_t> futex;
  std::array<uint32_t, 11> rest;

  // Acquire: whoever sees the mark also sees the thread's last events.
  [[nodiscard]] bool OwnerDied() const {
    return (futex.load(std::memory_order_acquire) & FUTEX_OWNER_DIED) != 0;
  }
};

// The last that a thread was seen to have. It may have been given up since.
struct alignas(8) SignalStack {
  uint32_t bottom;  // The low half, as `Event::frame`.
  uint32_t bytes;
};

enum class SlotState : uint32_t { kUnprepared, kFree, kClaimed, kRunning };

struct alignas(64) ThreadSlot {
  LifeLock life;
  std::atomic<uint64_t> thread_pointer;
  std::atomic<uint64_t> cursor;  // The next event's address; page-aligned when the page is full.

  std::atomic<SlotState> state;
  PageIndex first_page;  // The recorder supplies it with the slot.
  std::atomic<PageIndex> page;
  std::atomic<uint32_t> turning_page;  // While set, a page may be in neither list.
  uint32_t tid;        // The recorder replaces one that is from another pid namespace.
  uint32_t stack_top;  // The low half, as `Event::frame`.
  std::array<char, 16> name;
  std::atomic<uint64_t> gap_begin_ticks;
  std::atomic<uint64_t> dropped_events;
  std::atomic<SignalStack> signal_stack;
};
static_assert(sizeof(ThreadSlot) == 128);
static_assert(offsetof(ThreadSlot, thread_pointer) == HOOKLINE_SLOT_THREAD_POINTER);
static_assert(offsetof(ThreadSlot, cursor) == HOOKLINE_SLOT_CURSOR);

inline constexpr uint32_t kMaxThreads = 8192;
inline constexpr uint32_t kPoolPages = 768;
inline constexpr uint32_t kMaxPages = 1 + kPoolPages + kMaxThreads;

// The head of a stack of pages. The count of changes tells it from an earlier head on that page.
struct alignas(8) FreeList {
  PageIndex top;
  uint32_t changes;
};

struct Buffers {
  Clock clock;
  std::atomic<uint32_t> prepared_slots;
  std::atomic<uint32_t> heartbeat;  // A futex that the recorder bumps after each round.
  std::atomic<uint32_t> waiters;
  std::atomic<uint32_t> stuck_at_heartbeat;  // A thread gave up waiting for the one after this.
  std::atomic<uint64_t> paused_at_ticks;     // If not 0, the program then switched its hooks off.
  // A stack, so that the few pages in steady use stay in the cache.
  alignas(64) std::atomic<FreeList> free_pages;
  // What follows a page: in the free list, or in its thread's events.
  std::array<std::atomic<PageIndex>, kMaxPages> next_page;
  std::array<ThreadSlot, kMaxThreads> threads;
  std::array<Page, kMaxPages> pages;
};

}  // namespace hookline::abi
