#pragma once

// System calls made directly. libc's wrappers would set `errno`, and the program may have replaced
// them with instrumented functions of its own.

#include <linux/futex.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <ctime>

#include "hookline/abi/control.h"

namespace hookline::hooks {

template <typename A = long, typename B = long, typename C = long, typename D = long,
          typename E = long, typename F = long>
[[gnu::always_inline]] inline long Syscall(long number, A a = 0, B b = 0, C c = 0, D d = 0, E e = 0,
                                           F f = 0) {
  // NOLINTBEGIN(*-casting,*-cstyle-cast): one cast must serve pointers and integers alike.
#ifdef __x86_64__
  register long r10 asm("r10") = (long)d;
  register long r8 asm("r8") = (long)e;
  register long r9 asm("r9") = (long)f;
  asm volatile("syscall"
               : "+a"(number)
               : "D"((long)a), "S"((long)b), "d"((long)c), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
  return number;
#else
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = (long)a;
  register long x1 asm("x1") = (long)b;
  register long x2 asm("x2") = (long)c;
  register long x3 asm("x3") = (long)d;
  register long x4 asm("x4") = (long)e;
  register long x5 asm("x5") = (long)f;
  asm volatile("svc 0"
               : "+r"(x0)
               : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
               : "memory");
  return x0;
#endif
  // NOLINTEND(*-casting,*-cstyle-cast)
}

template <typename T>
T* AddressOrNull(long result) {
  return result < 0 ? nullptr : reinterpret_cast<T*>(result);
}

template <typename T>
T* AttachSegment(int32_t segment) {
  return AddressOrNull<T>(Syscall(SYS_shmat, segment));
}

// A process that has changed user may no longer look at the segment, which is there all the same.
inline bool SegmentExists(int32_t segment) {
  shmid_ds status;
  const long result = Syscall(SYS_shmctl, segment, IPC_STAT, &status);
  return result == 0 || result == -EACCES;
}

inline constexpr int kNapMs = 10;

// Waits are counted in naps and not by the clock, so that Ctrl-Z does not time them out.
inline void NapWhileEqual(std::atomic<uint32_t>& futex, uint32_t value, int nap_ms = kNapMs) {
  const timespec nap{.tv_sec = 0, .tv_nsec = nap_ms * 1'000'000L};
  Syscall(SYS_futex, &futex, FUTEX_WAIT, value, &nap);
}

}  // namespace hookline::hooks
