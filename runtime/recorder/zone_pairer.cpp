#include "zone_pairer.h"

#include <algorithm>
#include <utility>

namespace hookline::recorder {
namespace {

constexpr uint32_t kBlockEvents = 1U << 18;

// A tail call nests in its caller. Past this many, each replaces the one before, so that an endless
// chain has a bounded depth.
constexpr uint32_t kMaxNestedTailCalls = 16;

// Steering the clock's scale can move a waiting event back by a little.
constexpr int64_t kToleratedStepBackUnits = 100'000 / format::kTimeUnitNs;

}  // namespace

// The hot loop's state, apart from the pairer so that the compiler can keep it in registers.
class ZonePairer::Batch {
 public:
  // Returns the number of events taken, and of entries and exits that they gave.
  [[gnu::flatten, gnu::noinline]] static std::pair<size_t, size_t> Run(
      ZonePairer& pairer, std::span<const abi::Event> events, const EventContext& context,
      format::FunctionId* codes, int64_t* times_units) {
    const uint64_t base_ticks = events.front().ticks;
    if (base_ticks > context.latest_ticks) return {0, 0};
    const uint64_t reach = std::min(context.latest_ticks - base_ticks, NearbyTicks::kReach);
    const NearbyTicks clock(context.scale, base_ticks);
    const std::span<const format::FunctionId> functions = context.functions;
    // Any address well above the stack will do.
    if (!pairer.stack_top_) pairer.stack_top_ = (events.front().frame & ~7U) + (1U << 30);
    const uint32_t stack_top = *pairer.stack_top_;
    const abi::SignalStack signal_stack = pairer.signal_stack_;

    pairer.last_units_ = std::max(pairer.last_units_, context.scale.earliest_units);
    Batch batch(pairer, codes, times_units);
    size_t taken = 0;
    for (const abi::Event& event : events) {
      const uint32_t what = event.what.load(std::memory_order_acquire);
      if (what - 1 >= HOOKLINE_NOTE - 1) break;  // 0 wraps round.
      const uint64_t ticks = event.ticks - base_ticks;
      if (ticks > reach) break;
      // The low bit keeps every real depth above the sentinel's.
      uint32_t depth_bytes = (stack_top - event.frame) | 1;
      if (event.frame - signal_stack.bottom < signal_stack.bytes) [[unlikely]] {
        depth_bytes = batch.OnSignalStack(depth_bytes, stack_top - signal_stack.bottom);
      }
      batch.Apply(what, depth_bytes, clock.ToUnits(ticks), functions);
      ++taken;
    }
    return {taken, batch.Finish()};
  }

 private:
  Batch(ZonePairer& pairer, format::FunctionId* codes, int64_t* times_units)
      : pairer_(pairer),
        top_(&pairer.stack_[pairer.open_count_]),
        deepest_(&pairer.stack_[std::min<size_t>(pairer.stack_.size() - 1, format::kMaxDepth)]),
        codes_(codes),
        times_units_(times_units),
        now_units_(pairer.last_units_) {}

  void Apply(uint32_t what, uint32_t depth_bytes, int64_t units,
             std::span<const format::FunctionId> functions) {
    if (units >= now_units_) [[likely]] {
      now_units_ = units;
    } else if (units < now_units_ - kToleratedStepBackUnits) {
      pairer_.NoteLoss(pairer_.mistimed_, now_units_);
    }
    depth_bytes &= ~2U;  // So that adding 1 cannot wrap round to the sentinel's depth.
    if (what == HOOKLINE_EXIT) return Exit(depth_bytes);
    if (what < functions.size()) return Enter(functions[what], depth_bytes, Hook::kThunk);

    const uint32_t flag_id = what & abi::kFlagIdMask;
    const format::FunctionId function = flag_id < functions.size() ? functions[flag_id] : 0;
    switch (what - flag_id) {
      case HOOKLINE_ENTER_BY_TAIL_CALL:
        return EnterByTailCall(function, depth_bytes);
      case HOOKLINE_ENTER_WITHOUT_THUNK:
        return Enter(function, depth_bytes, Hook::kInBody);
      case HOOKLINE_ENTER_INLINED:
        return EnterInlined(function, depth_bytes);
      case HOOKLINE_ENTER_MANUAL:
        LeaveSkipped(depth_bytes + 1);
        return Push({depth_bytes, function, now_units_, 0, Hook::kManual});
      case HOOKLINE_EXIT_MANUAL:
        return ExitManual(function, depth_bytes);
      case HOOKLINE_UNWIND:
        return Unwind();
      case HOOKLINE_LANDED:
        // No exception leaves an inlined zone, so one that is open here encloses the handler.
        return LeaveSkipped(depth_bytes + 1);
      case HOOKLINE_RESUME:
        return Resume(depth_bytes);
      default:
        return;
    }
  }

  // A signal stack may be an array in an outer frame, so a handler is moved below all else. But
  // that frame may be gone and its memory ordinary stack again, as a zone still open there shows.
  [[nodiscard]] uint32_t OnSignalStack(uint32_t depth_bytes, uint32_t bottom_depth_bytes) const {
    const Zone* first = pairer_.stack_.data() + 1;
    const Zone* last = top_ + 1;
    const Zone* beyond = std::partition_point(
        first, last, [&](const Zone& zone) { return zone.depth_bytes <= bottom_depth_bytes; });
    const bool is_ordinary = beyond != first && bottom_depth_bytes - beyond[-1].depth_bytes <
                                                    pairer_.signal_stack_.bytes;
    return beyond == last || is_ordinary ? depth_bytes : (depth_bytes - bottom_depth_bytes - 2) | 1;
  }

  size_t Finish() {
    const size_t open_count = top_ - pairer_.stack_.data();
    pairer_.entries_ += (count_ + open_count - pairer_.open_count_) / 2;
    pairer_.open_count_ = open_count;
    pairer_.last_units_ = now_units_;
    return count_;
  }

  void Emit(format::FunctionId code) {
    codes_[count_] = code;
    times_units_[count_++] = now_units_;
  }

  void Push(const Zone& zone) {
    if (zone.function == 0) [[unlikely]]
      return;
    if (top_ == deepest_) [[unlikely]]
      return pairer_.NoteLoss(pairer_.too_deep_, now_units_);
    *++top_ = zone;
    Emit(zone.function);
  }

  void Pop() {
    --top_;
    Emit(format::kExitCode);
  }

  // Ends the zones at this depth or deeper, whose own exits were jumped over.
  void LeaveSkipped(uint32_t depth_bytes) {
    while (top_->depth_bytes >= depth_bytes) [[unlikely]] {
      Pop();
      pairer_.has_inferred_exits_ = true;
    }
  }

  void Enter(format::FunctionId function, uint32_t depth_bytes, Hook hook) {
    LeaveSkipped(depth_bytes);
    Push({depth_bytes, function, now_units_, 0, hook});
  }

  // Zones inlined into one function share a depth, so there only the same function's is stale.
  void EnterInlined(format::FunctionId function, uint32_t depth_bytes) {
    LeaveSkipped(depth_bytes + 1);
    for (const Zone* zone = top_; zone->depth_bytes == depth_bytes; --zone) {
      while (zone->function == function && top_ >= zone) Pop();
    }
    Push({depth_bytes, function, now_units_, 0, Hook::kInlined});
  }

  void Resume(uint32_t depth_bytes) {
    LeaveSkipped(depth_bytes + 1);
    while (top_->depth_bytes == depth_bytes && top_->hook == Hook::kInlined) Pop();
  }

  // It takes its caller's place on the stack, since one exit will end both.
  void EnterByTailCall(format::FunctionId function, uint32_t depth_bytes) {
    LeaveSkipped(depth_bytes);
    if (top_->hook != Hook::kThunk) return Enter(function, depth_bytes, Hook::kThunk);
    if (top_->tail_calls == kMaxNestedTailCalls) Pop();
    Push({top_->depth_bytes, function, now_units_, top_->tail_calls + 1, Hook::kThunk});
  }

  void Exit(uint32_t depth_bytes) {
    if (top_->depth_bytes != depth_bytes) [[unlikely]] {
      LeaveSkipped(depth_bytes + 1);
      if (top_->depth_bytes != depth_bytes) return NoteStrayExit();
    }
    while (top_->tail_calls != 0) Pop();
    Pop();
  }

  // It gives its entry's depth, which says nothing of the stack now if a coroutine was suspended in
  // between. So only an exit that finds its zone ends others.
  void ExitManual(format::FunctionId function, uint32_t depth_bytes) {
    const Zone* zone = top_;
    while (zone->depth_bytes > depth_bytes) --zone;
    while (zone->depth_bytes == depth_bytes && zone->function != function) --zone;
    if (zone->depth_bytes != depth_bytes) return NoteStrayExit();
    LeaveSkipped(depth_bytes + 1);
    while (top_ >= zone) Pop();
  }

  // Either it began before the capture, or what looked like a jump was a change of stacks.
  void NoteStrayExit() {
    if (pairer_.has_inferred_exits_) pairer_.NoteLoss(pairer_.stack_switches_, now_units_);
  }

  // An exception has passed the innermost thunk, and with it any zones above that have none.
  void Unwind() {
    while (top_->depth_bytes != 0 && top_->hook != Hook::kThunk) Pop();
    if (top_->depth_bytes != 0) Exit(top_->depth_bytes);
  }

  ZonePairer& pairer_;
  Zone* top_;
  const Zone* deepest_;
  format::FunctionId* codes_;
  int64_t* times_units_;
  size_t count_ = 0;
  int64_t now_units_;
};

ZonePairer::ZonePairer(format::TrackId track, std::optional<uint32_t> stack_top,
                       TraceOutput& output, Observer observer)
    : track_(track),
      stack_top_(stack_top),
      output_(output),
      observer_(std::move(observer)),
      stack_(1),
      stack_switches_{.track = track, .reason = format::LossReason::kStackSwitch},
      too_deep_{.track = track, .reason = format::LossReason::kTooDeep},
      mistimed_{.track = track, .reason = format::LossReason::kBackwards} {}

size_t ZonePairer::Consume(std::span<const abi::Event> events, const EventContext& context) {
  // The stack grows a step at a time, and the step with use, so that many quiet fibers stay small.
  constexpr size_t kStep = 512;
  events = events.first(std::min(events.size(), step_));
  if (stack_.size() <= open_count_ + step_) stack_.resize(open_count_ + step_ + 1);
  // Shared by all threads' pairers. An event gives at most one entry, and each entry one exit.
  thread_local std::vector<format::FunctionId> codes;
  thread_local std::vector<int64_t> times_units;
  if (const size_t most = open_count_ + (2 * kStep); codes.size() < most) {
    codes.resize(most);
    times_units.resize(most);
  }
  for (size_t i = open_at_block_start_.size() + 1; !encoder_ && i <= open_count_; ++i) {
    open_at_block_start_.push_back(
        {stack_[i].function, stack_[i].start_units * format::kTimeUnitNs});
  }

  const auto [taken, count] = Batch::Run(*this, events, context, codes.data(), times_units.data());
  if (taken == step_) step_ = std::min(2 * step_, kStep);
  if (count == 0) return taken;
  if (!encoder_) encoder_.emplace(track_, times_units[0], std::exchange(open_at_block_start_, {}));
  encoder_->Append(std::span(codes).first(count), std::span(times_units).first(count));
  observer_(std::span(codes).first(count), std::span(times_units).first(count));
  if (encoder_->event_count() >= kBlockEvents) Flush();
  return taken;
}

void ZonePairer::ConsumeMistimed(const abi::Event& event, const EventContext& context) {
  const abi::Event retimed = {
      .ticks = context.latest_ticks, .frame = event.frame, .what = event.what.load()};
  Consume({&retimed, 1}, context);
  NoteLoss(mistimed_, last_units_);
}

std::optional<int64_t> ZonePairer::StartOfInnermost(format::FunctionId function) const {
  for (size_t i = open_count_; i != 0; --i) {
    if (stack_[i].function == function) return stack_[i].start_units * format::kTimeUnitNs;
  }
  return std::nullopt;
}

void ZonePairer::NoteLoss(format::Loss& loss, int64_t units) {
  if (loss.events++ == 0) loss.ts_ns = units * format::kTimeUnitNs;
  loss.duration_ns = (units * format::kTimeUnitNs) - loss.ts_ns;
}

void ZonePairer::Flush() {
  if (encoder_) {
    output_.AddZones(std::move(*encoder_).Finish(),
                     entries_ - std::exchange(written_entries_, entries_));
  }
  encoder_.reset();
  step_ = kFirstStep;
  stack_.resize(open_count_ + 1);
  stack_.shrink_to_fit();
  for (format::Loss* loss : {&stack_switches_, &too_deep_, &mistimed_}) {
    if (loss->events != 0) output_.AddLoss(*loss);
    loss->events = 0;
  }
}

void ZonePairer::End(int64_t ts_ns) {
  Flush();
  last_units_ = std::max(last_units_, ts_ns / format::kTimeUnitNs);
  output_.Write(format::TrackEnd{.track = track_, .ts_ns = last_ns()});
  open_count_ = 0;
  open_at_block_start_.clear();
  has_inferred_exits_ = false;
}

}  // namespace hookline::recorder
