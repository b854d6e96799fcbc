#include "events/zone_pairer.h"

#include <algorithm>
#include <utility>

#include "events/quick_pairing.h"

namespace hookline::recorder {
namespace {

constexpr uint32_t kBlockEvents = 1U << 18;

// Steering the clock's scale can move a waiting event back by a little.
constexpr int64_t kToleratedStepBackUnits = 100'000 / format::kTimeUnitNs;

}  // namespace

// The rules, applied to one run of events.
class ZonePairer::Batch {
 public:
  Batch(ZonePairer& pairer, const format::EventWriter& start)
      : pairer_(pairer),
        top_(&pairer.stack_[pairer.open_count_]),
        deepest_(&pairer.stack_[std::min<size_t>(pairer.stack_.size() - 1, format::kMaxDepth)]),
        start_(start),
        writer_(start) {}

  // Returns the number of events taken.
  size_t Take(std::span<const abi::Event> events, const EventContext& context) {
    const uint64_t base_ticks = events.front().ticks;
    const uint64_t reach = std::min(context.latest_ticks - base_ticks, NearbyTicks::kReach);
    const QuickPairing quick = {
        context.functions, {context.scale, base_ticks}, base_ticks + reach, *pairer_.stack_top_};
    const bool has_room = deepest_ - top_ >= std::ssize(events);
    const abi::Event* const end = events.data() + events.size();
    const abi::Event* event = events.data();
    for (; event != end; ++event) {
      if (has_room) {
        const char* before = writer_.deltas;
        event = quick.Run({event, end}, top_, writer_);
        count_ += writer_.deltas - before;
        if (event == end) break;
      }
      const uint32_t what = event->what.load(std::memory_order_acquire);
      const uint64_t ticks = event->ticks;
      if (what == 0 || what >= HOOKLINE_NOTE || ticks - base_ticks > reach) break;
      Apply(what, DepthOf(event->frame), quick.clock.ToUnits(ticks), context.functions);
    }
    return event - events.data();
  }

  // The entries and exits that the events gave.
  format::EventRun Finish() {
    const size_t open_count = top_ - pairer_.stack_.data();
    pairer_.entries_ += (count_ + open_count - pairer_.open_count_) / 2;
    pairer_.open_count_ = open_count;
    pairer_.last_units_ = writer_.last_units;
    return writer_.Since(start_, count_);
  }

 private:
  [[nodiscard]] uint32_t DepthOf(uint32_t frame) const {
    const uint32_t depth_bytes = (*pairer_.stack_top_ - frame) | 1;
    const auto [bottom, bytes] = pairer_.signal_stack_;
    return Zone::DepthOf(frame - bottom < bytes
                             ? OnSignalStack(depth_bytes, *pairer_.stack_top_ - bottom)
                             : depth_bytes);
  }

  void Apply(uint32_t what, uint32_t depth_bytes, int64_t units,
             std::span<const format::FunctionId> functions) {
    now_units_ = std::max(units, writer_.last_units);
    if (units < now_units_ - kToleratedStepBackUnits) NoteLoss(pairer_.mistimed_, now_units_);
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

  void Emit(format::FunctionId code) {
    writer_.Put(code, now_units_);
    ++count_;
  }

  void Push(const Zone& zone) {
    if (zone.function == 0) return;
    if (top_ == deepest_) return NoteLoss(pairer_.too_deep_, now_units_);
    *++top_ = zone;
    Emit(zone.function);
  }

  void Pop() {
    --top_;
    Emit(format::kExitCode);
  }

  // Ends the zones at this depth or deeper, whose own exits were jumped over.
  void LeaveSkipped(uint32_t depth_bytes) {
    while (top_->depth_bytes >= depth_bytes) {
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
    Push({top_->depth_bytes, function, now_units_, static_cast<uint8_t>(top_->tail_calls + 1),
          Hook::kThunk});
  }

  void Exit(uint32_t depth_bytes) {
    if (top_->depth_bytes != depth_bytes) {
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
    if (pairer_.has_inferred_exits_) NoteLoss(pairer_.stack_switches_, now_units_);
  }

  // An exception has passed the innermost thunk, and with it any zones above that have none.
  void Unwind() {
    while (top_->depth_bytes != 0 && top_->hook != Hook::kThunk) Pop();
    if (top_->depth_bytes != 0) Exit(top_->depth_bytes);
  }

  ZonePairer& pairer_;
  Zone* top_;
  const Zone* deepest_;
  format::EventWriter start_;
  format::EventWriter writer_;
  size_t count_ = 0;
  int64_t now_units_ = 0;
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
  if (events.front().ticks > context.latest_ticks) return 0;
  events = events.first(std::min(events.size(), step_));
  if (stack_.size() <= open_count_ + step_) stack_.resize(open_count_ + step_ + 1);
  // Shared by all threads' pairers. An event gives at most one entry, and each entry one exit.
  thread_local std::vector<char> room;
  const size_t most_bytes = (open_count_ + (2 * kStep)) * format::kMaxVarintBytes;
  if (room.size() < 2 * most_bytes) room.resize(2 * most_bytes);
  // Any address well above the stack will do.
  if (!stack_top_) stack_top_ = (events.front().frame & ~7U) + (1U << 30);
  if (!encoder_) BeginBlock(context.scale.ToNs(events.front().ticks) / format::kTimeUnitNs);

  Batch batch(*this, {room.data(), &room[most_bytes], last_units_});
  const size_t taken = batch.Take(events, context);
  const format::EventRun run = batch.Finish();
  if (taken == step_) step_ = std::min(2 * step_, kStep);
  if (run.count == 0) return taken;
  if (!encoder_) encoder_.emplace(track_, run.base_units, std::exchange(open_at_block_start_, {}));
  encoder_->Append(run);
  observer_(run);
  if (encoder_->event_count() >= kBlockEvents) Flush();
  return taken;
}

// It may be called again, since a block exists only once an event gives an entry or an exit.
void ZonePairer::BeginBlock(int64_t units) {
  last_units_ = std::max(last_units_, units);
  for (size_t i = open_at_block_start_.size() + 1; i <= open_count_; ++i) {
    open_at_block_start_.push_back(
        {stack_[i].function, stack_[i].start_units * format::kTimeUnitNs});
  }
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
  loss.duration_ns = std::max<int64_t>(0, (units * format::kTimeUnitNs) - loss.ts_ns);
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
