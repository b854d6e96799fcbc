#pragma once

// Notes to the recorder, through the same shared memory as zones.

#include <sys/single_threaded.h>

#include <bit>

#include "hookline/abi/heap.h"
#include "log.h"

// Joins this library to its process, as the hooks' constructor would do much later.
extern "C" [[gnu::visibility("hidden")]] void __hookline_start();

namespace hookline::heap {

inline bool IsRecorded() {
  const hooks::ProcessState* process = __hookline_module.process;
  if (process == nullptr) return false;
  // A child that has not joined finds out on its first note, and tells its parent's recorder.
  const abi::Control* control = process->now->control;
  return control != nullptr ? control->lobby.load(std::memory_order_relaxed) != abi::kNoSegment
                            : process->inherited_control != nullptr;
}

// `text` is read in whole words. False if the note was dropped.
[[gnu::always_inline]] inline bool Send(abi::HeapNote kind, uint64_t key, uint64_t value = 0,
                                        const uint64_t* text = nullptr, uint32_t text_bytes = 0) {
  // Time orders the threads' notes, and a processor may read its clock ahead of the load by which
  // this thread learned of the block.
#ifdef __x86_64__
  if (__libc_single_threaded == 0) __builtin_ia32_lfence();
#else
  if (__libc_single_threaded == 0) asm volatile("dsb ishld\n isb" ::: "memory");
#endif
  const uint32_t bytes =
      (sizeof(abi::Note) + text_bytes + sizeof(abi::Event) - 1) & -sizeof(abi::Event);
  bool is_sent = false;
  hooks::Log(HOOKLINE_NOTE, bytes, bytes, [&](void* place) {
    auto* note = static_cast<abi::Note*>(place);
    *note = {key, std::bit_cast<double>(value), static_cast<uint32_t>(kind), text_bytes};
    for (size_t i = 0; i * 8 < text_bytes; ++i) reinterpret_cast<uint64_t*>(note + 1)[i] = text[i];
    is_sent = true;
  });
  return is_sent;
}

}  // namespace hookline::heap
