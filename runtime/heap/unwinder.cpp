#include "unwinder.h"

#include <unwind.h>

namespace hookline::heap {
namespace {

// Each step of a walk waits for this, so x86-64 is spared what only AArch64 needs.
uintptr_t ReturnAddressIn(const uintptr_t* frame, [[maybe_unused]] FrameRule rule) {
#ifdef __x86_64__
  return frame[-1];
#else
  constexpr uintptr_t kBelowSignature = (uintptr_t{1} << 48) - 1;
  return *(frame - rule.return_below_frame) & kBelowSignature;
#endif
}

// Keeps the stack's hash and depth in registers.
struct Collector {
  uintptr_t first;
  CallStack& stack;
  size_t depth = 0;
  uint64_t hash = 0;

  // False once the stack is full.
  bool Add(uintptr_t return_address) {
    if (depth == 0 && return_address != first) [[unlikely]] {
      return true;
    }
    if (depth + 1 == stack.return_addresses.size()) [[unlikely]] {
      stack.return_addresses[depth++] = 0;
      ++hash;
      return false;
    }
    stack.return_addresses[depth++] = return_address;
    hash = (hash ^ return_address) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
    return true;
  }
  void Finish() {
    if (depth == 0) Add(first);
    stack.depth = depth;
    stack.hash = hash;
  }
};

// It interprets each frame's information anew, which takes fifty times as long.
[[gnu::noinline]] void WalkWithCompilersUnwinder(uintptr_t first, CallStack& stack) {
  Collector collector = {first, stack};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        int was_interrupted = 0;
        const uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
        return address != 0 && static_cast<Collector*>(data)->Add(address + was_interrupted)
                   ? _URC_NO_REASON
                   : _URC_END_OF_STACK;
      },
      &collector);
  collector.Finish();
}

}  // namespace

// No two calls end a byte apart, so the neighbour needs no other mark. Relaxed: an entry is whole
// in itself.
[[gnu::always_inline]] inline FrameRule Unwinder::RuleAt(uintptr_t return_address) {
  const auto index = static_cast<uint16_t>(return_address);
  const auto upper = static_cast<uint32_t>(return_address >> 16);
  const KnownRule own = rules_[index].load(std::memory_order_relaxed);
  if (own.upper_address == upper) [[likely]] {
    return own.rule;
  }
  const KnownRule neighbour = rules_[index ^ 1].load(std::memory_order_relaxed);
  if (neighbour.upper_address == upper) return neighbour.rule;
  const FrameRule rule = ReadFrameRule(return_address);
  rules_[own.upper_address == 0 ? index : index ^ 1].store({upper, rule},
                                                           std::memory_order_relaxed);
  return rule;
}

[[gnu::noinline]] void Unwinder::Walk(uintptr_t first, CallStack& stack) {
  uintptr_t pc = 0;
  const uintptr_t* sp = nullptr;
  const uintptr_t* fp = nullptr;
#ifdef __x86_64__
  asm volatile("mov %%rbp, %2\n mov %%rsp, %1\n lea (%%rip), %0" : "=r"(pc), "=r"(sp), "=r"(fp));
#else
  asm volatile("mov %2, x29\n mov %1, sp\n adr %0, . + 4" : "=r"(pc), "=r"(sp), "=r"(fp));
#endif
  Collector collector = {first, stack};
  while (pc != 0 && collector.Add(pc)) {
    const FrameRule rule = RuleAt(pc);
    if (rule.base == FrameRule::kComplex) return WalkWithCompilersUnwinder(first, stack);
    const uintptr_t* frame =
        (rule.base == FrameRule::kStackPointer ? sp : fp) + rule.frame_above_base;
    if (rule.base == FrameRule::kOutermost || frame <= sp) break;
    pc = ReturnAddressIn(frame, rule);
    if (rule.pointer_below_frame != 0) {
      fp = *reinterpret_cast<const uintptr_t* const*>(frame - rule.pointer_below_frame);
    }
    sp = frame;
  }
  collector.Finish();
}

void Unwinder::Forget() {
  for (std::atomic<KnownRule>& known : rules_) known.store({}, std::memory_order_relaxed);
}

}  // namespace hookline::heap
