#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "unwinder.h"

namespace hookline::heap {

// What this process knows of its own code, and has told the recorder. It starts as all zeros, and
// the kernel makes it so again in a child, which must tell everything anew.
class CodeMap {
 public:
  // Null if memory is short.
  static CodeMap* Create();

  // The key by which the recorder knows the present stack, from the frame that `first` returns to.
  uint64_t KeyOfStack(uintptr_t first);
  // The loader frees a module's `link_map` after unloading it, and before it loads another.
  void NoteFreedByLoader(const void* block);

 private:
  struct Module {
    std::atomic<const void*> link_map;
    std::atomic<bool> is_told;
  };

  bool Tell(const CallStack& stack);
  Module* Find(const void* link_map, bool may_add);

  Unwinder unwinder_;
  std::array<std::atomic<uint64_t>, 1 << 16> told_stacks_;  // One that is displaced is told again.
  std::array<Module, 1 << 12> modules_;
};

}  // namespace hookline::heap
