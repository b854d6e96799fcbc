#include "events/quick_pairing.h"

namespace hookline::recorder {
namespace {

// The new top of the stack, but for its function and start. False if the entry needs more thought.
[[gnu::always_inline]] inline bool Place(uint32_t kind, uint32_t depth_bytes, OpenZone* top) {
  const auto set = [top](uint32_t depth, uint8_t tail_calls, OpenZone::Hook hook) {
    top[1].depth_bytes = depth;
    top[1].tail_calls = tail_calls;
    top[1].hook = hook;
    return true;
  };
  if (kind == HOOKLINE_ENTER) [[likely]]
    return set(depth_bytes, 0, OpenZone::Hook::kThunk);
  if (kind == HOOKLINE_ENTER_BY_TAIL_CALL) {
    return top->hook == OpenZone::Hook::kThunk && top->tail_calls != kMaxNestedTailCalls &&
           set(top->depth_bytes, top->tail_calls + 1, OpenZone::Hook::kThunk);
  }
  if (kind == HOOKLINE_ENTER_INLINED) return set(depth_bytes, 0, OpenZone::Hook::kInlined);
  return kind == HOOKLINE_ENTER_MANUAL && set(depth_bytes, 0, OpenZone::Hook::kManual);
}

}  // namespace

// A signal stack needs no test: it changes an event's depth only while a deeper zone is open, and
// then the event is left.
[[gnu::noinline]] const abi::Event* QuickPairing::Run(std::span<const abi::Event> events,
                                                      OpenZone*& top_out,
                                                      format::EventWriter& writer) const {
  // What changes is copied, so as to stay in registers. The members would not fit there too.
  OpenZone* top = top_out;
  char* codes = writer.codes;
  char* deltas = writer.deltas;
  uint64_t last_units = writer.last_units - clock.base_units();

  const abi::Event* event = events.data();
  for (const abi::Event* end = event + events.size(); event != end; ++event) {
    const uint32_t what = event->what.load(std::memory_order_acquire);
    const uint64_t units = clock.UnitsSinceBase(event->ticks);
    const uint64_t delta = units - last_units;
    if (event->ticks > latest_ticks || delta >= 0x80) [[unlikely]]
      break;
    const uint32_t depth_bytes = OpenZone::DepthOf(stack_top - event->frame);

    if (what == HOOKLINE_EXIT) {
      if (top->depth_bytes != depth_bytes) [[unlikely]]
        break;
      *deltas++ = static_cast<char>(delta);
      *codes++ = format::kExitCode;
      while ((top--)->tail_calls != 0) [[unlikely]] {
        *deltas++ = 0;
        *codes++ = format::kExitCode;
      }
    } else {
      const uint32_t flag_id = what & abi::kFlagIdMask;
      if (flag_id >= functions.size()) [[unlikely]]
        break;
      const format::FunctionId function = functions[flag_id];  // 0 for an unwritten event.
      if (function == 0 || top->depth_bytes >= depth_bytes ||
          !Place(what - flag_id, depth_bytes, top)) [[unlikely]] {
        break;
      }
      ++top;
      top->function = function;
      top->start_units = clock.base_units() + static_cast<int64_t>(units);
      *deltas++ = static_cast<char>(delta);
      codes = format::PutVarint(codes, function);
    }
    last_units = units;
  }
  top_out = top;
  writer = {codes, deltas, clock.base_units() + static_cast<int64_t>(last_units)};
  return event;
}

}  // namespace hookline::recorder
