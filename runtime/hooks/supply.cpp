// The hooks' slow path: a slot for each new thread, and a page for each full one.

#include "supply.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <threads.h>

#include <csignal>

#include "kernel.h"

extern "C" [[gnu::visibility("default")]] void* __libc_stack_end;
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_init();

namespace hookline::hooks {
namespace {

constexpr int kRoundPatienceMs = 1000;
constexpr int kLongestNapMs = 500;

// With signals held back, a traced handler cannot find this file's work half done.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    const uint64_t all = ~uint64_t{0};
    Syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &previous_, sizeof all);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { Syscall(SYS_rt_sigprocmask, SIG_SETMASK, &previous_, 0, sizeof previous_); }

 private:
  uint64_t previous_ = 0;
};

void StartPage(abi::Buffers& buffers, abi::ThreadSlot& slot, abi::PageIndex index) {
  abi::Page& page = buffers.pages[index];
  if (const uint64_t begin_ticks = slot.gap_begin_ticks.exchange(0)) {
    page.gap.begin_ticks = begin_ticks;
    page.gap.end_ticks = abi::ReadClock(buffers.clock);
    page.gap.dropped_events = slot.dropped_events.exchange(0);
  }
  slot.cursor.store(reinterpret_cast<uintptr_t>(page.events.data()), std::memory_order_relaxed);
}

bool TurnPage(abi::Buffers& buffers, abi::ThreadSlot& slot) {
  slot.turning_page = 1;
  abi::FreeList head = buffers.free_pages;
  while (head.top != abi::kNoPage &&
         !buffers.free_pages.compare_exchange_weak(
             head, {.top = buffers.next_page[head.top], .changes = head.changes + 1})) {
  }
  if (head.top != abi::kNoPage) {
    buffers.next_page[head.top].store(abi::kNoPage, std::memory_order_relaxed);
    StartPage(buffers, slot, head.top);
    // Last: this link lets the recorder take the full page back.
    buffers.next_page[slot.page.exchange(head.top)].store(head.top, std::memory_order_release);
  }
  slot.turning_page.store(0, std::memory_order_release);
  return head.top != abi::kNoPage;
}

// glibc keeps a thread's control block at the top of its stack; the first thread's lies elsewhere.
uint64_t StackTop() {
  const uint64_t height = ThreadPointer() - reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return height < (1U << 31) ? ThreadPointer() : reinterpret_cast<uintptr_t>(__libc_stack_end);
}

abi::ThreadSlot* FindOrClaimSlot(abi::Buffers& buffers, uint64_t waiting_since_ticks) {
  const uint32_t count = buffers.prepared_slots;
  for (uint32_t i = 0; i < count; ++i) {
    if (BelongsTo(&buffers.threads[i], ThreadPointer())) return &buffers.threads[i];
  }
  for (uint32_t i = 0; i < count; ++i) {
    abi::ThreadSlot& slot = buffers.threads[i];
    abi::SlotState state = slot.state;
    if (state != abi::SlotState::kFree ||
        !slot.state.compare_exchange_strong(state, abi::SlotState::kClaimed)) {
      continue;
    }
    // ThreadSanitizer objects to a mutex that is never unlocked, but overlooks the C11 name. Many
    // programs define that name themselves, so it is no choice for the rest.
    [[maybe_unused]] const int cannot_fail =
        __tsan_init != nullptr
            ? mtx_trylock(reinterpret_cast<mtx_t*>(&slot.life))
            : pthread_mutex_trylock(reinterpret_cast<pthread_mutex_t*>(&slot.life));
    slot.tid = Syscall(SYS_gettid);
    slot.stack_top = StackTop();
    DescribeThread(&slot);
    slot.gap_begin_ticks = waiting_since_ticks;
    StartPage(buffers, slot, slot.page);
    slot.thread_pointer = ThreadPointer();
    slot.state = abi::SlotState::kRunning;
    return &slot;
  }
  return nullptr;
}

void Remember(ThreadCache& cache, abi::ThreadSlot* slot) {
  const uint32_t index = CacheIndex(ThreadPointer());
  const abi::ThreadSlot* rival = cache[index];
  const bool taken = rival != nullptr && rival != slot && !rival->life.OwnerDied() &&
                     CacheIndex(rival->thread_pointer) == index;
  cache[taken ? index ^ 1 : index] = slot;
}

abi::ThreadSlot* Supply(Incarnation& now, abi::Buffers& buffers, abi::ThreadSlot*& slot) {
  uint64_t waiting_since_ticks = 0;
  for (bool waited = false;; waited = true) {
    const uint32_t heartbeat = buffers.heartbeat;
    if (slot == nullptr) {
      slot = FindOrClaimSlot(buffers, waiting_since_ticks);
      if (slot != nullptr) Remember(CacheFor(now, buffers), slot);
    }
    if (slot != nullptr && (HasRoom(slot->cursor) || TurnPage(buffers, *slot))) return slot;
    if (slot == nullptr && waited && buffers.prepared_slots == abi::kMaxThreads) return nullptr;

    if (!waited) waiting_since_ticks = abi::ReadClock(buffers.clock);
    if (slot != nullptr && slot->gap_begin_ticks == 0) slot->gap_begin_ticks = waiting_since_ticks;
    if (!AwaitRound(*now.control, buffers, heartbeat)) return nullptr;
  }
}

void SwitchOwnFlagsOff() {
  for (volatile uint8_t* flag = __start_hookline_flags; flag != __stop_hookline_flags; ++flag) {
    *flag = 0;
  }
}

}  // namespace

HOOKLINE_MERGED void DescribeThread(abi::ThreadSlot* slot) {
  if (slot == nullptr) return;
  Syscall(SYS_prctl, PR_GET_NAME, slot->name.data());
  stack_t stack{};
  Syscall(SYS_sigaltstack, 0, &stack);
  // One that was given up stays, since the recorder may not have read what happened on it.
  if (stack.ss_size == 0 && slot->state == abi::SlotState::kRunning) return;
  slot->signal_stack = {.bottom = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(stack.ss_sp)),
                        .bytes = static_cast<uint32_t>(stack.ss_size)};
}

HOOKLINE_MERGED abi::Buffers* AttachBuffers(Incarnation& now) {
  abi::Buffers* buffers = now.buffers;
  if (buffers != nullptr) return buffers;
  // Pages are aligned to their size, which is more than the kernel would choose.
  constexpr size_t kReserved = sizeof(abi::Buffers) + 65536;
  const long area = Syscall(SYS_mmap, 0, kReserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (area < 0) return nullptr;
  auto* attached = AddressOrNull<abi::Buffers>(
      Syscall(SYS_shmat, now.control->buffers.load(), (area + 65535) & ~65535L, SHM_REMAP));
  Syscall(SYS_madvise, area, kReserved, MADV_DONTFORK);
  Syscall(SYS_madvise, area, kReserved, MADV_DONTDUMP);
  if (attached != nullptr && now.buffers.compare_exchange_strong(buffers, attached))
    return attached;
  Syscall(SYS_munmap, area, kReserved);
  return buffers;
}

HOOKLINE_MERGED bool AwaitRound(abi::Control& control, abi::Buffers& buffers, uint32_t heartbeat) {
  if (buffers.stuck_at_heartbeat == heartbeat) return false;
  // The round's end wakes them all. Many that woke often besides would starve the recorder.
  const uint32_t waiters = ++buffers.waiters;
  const int nap_ms =
      waiters < 2 * kLongestNapMs ? kNapMs + static_cast<int>(waiters / 2) : kLongestNapMs;
  uint32_t page_changes = 0;
  for (int waited_ms = 0; buffers.heartbeat == heartbeat; waited_ms += nap_ms) {
    // A recorder that hands pages back is in a long round, and not stuck.
    if (const uint32_t changes = buffers.free_pages.load().changes; changes != page_changes) {
      page_changes = changes;
      waited_ms = 0;
    }
    int32_t lobby = control.lobby;
    const bool gone = !SegmentExists(lobby);
    if (gone) control.lobby.compare_exchange_strong(lobby, abi::kNoSegment);
    if (gone || waited_ms >= kRoundPatienceMs) {
      buffers.stuck_at_heartbeat = heartbeat;
      break;
    }
    NapWhileEqual(buffers.heartbeat, heartbeat, nap_ms);
  }
  --buffers.waiters;
  return buffers.heartbeat != heartbeat;
}

HOOKLINE_MERGED abi::ThreadSlot* MakeRoom(Incarnation& now, abi::ThreadSlot* slot) {
  if (now.control == nullptr) {
    // A child that has not joined still has its parent's flags. It cannot join from here: libc may
    // be in any state after a bare `clone`, and the other modules would not follow.
    __hookline_module.process->inherited_control->has_unfollowed_child = 1;
    return nullptr;
  }
  if (now.control->lobby == abi::kNoSegment) {
    SwitchOwnFlagsOff();  // A recorder that was killed has not.
    return nullptr;
  }
  const SignalsBlocked signals_blocked;
  abi::Buffers* buffers = AttachBuffers(now);
  if (buffers != nullptr && Supply(now, *buffers, slot) != nullptr) return slot;
  ++(slot != nullptr ? slot->dropped_events : now.control->events_without_thread);
  if (buffers != nullptr && buffers->stuck_at_heartbeat == buffers->heartbeat) {
    // Noted afterwards, so that a recorder that wakes just now still restores every flag.
    const uint64_t ticks = abi::ReadClock(buffers->clock);
    SwitchOwnFlagsOff();
    uint64_t not_yet = 0;
    buffers->paused_at_ticks.compare_exchange_strong(not_yet, ticks);
  }
  return nullptr;
}

}  // namespace hookline::hooks
