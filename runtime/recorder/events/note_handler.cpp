#include "events/note_handler.h"

#include <bit>

#include "hookline/abi/note_kinds.h"

namespace hookline::recorder {

static_assert(static_cast<int>(format::NoteKind::kFree) == HOOKLINE_NOTE_FREE);

void NoteHandler::Handle(RawNote note, Timeline& current) {
  const uint32_t kind = note.fields.kind;
  if (kind <= HOOKLINE_NOTE_FREE || kind == abi::kGpuSubmitNote || kind == abi::kGpuWaitNote) {
    Store(std::move(note), current);
  } else if (kind - HOOKLINE_NOTE_WITH_STACK <= HOOKLINE_NOTE_ALLOC) {
    StoreWithStack(std::move(note), current);
  } else if (kind == HOOKLINE_NOTE_STACK_REGISTERS) {
    unwinder_.BeginCopy(current.track().id, note.text);
  } else if (kind == HOOKLINE_NOTE_STACK_BYTES) {
    unwinder_.ExtendCopy(current.track().id, note.fields.key, note.text);
  } else if (kind == HOOKLINE_NOTE_ENABLE || kind == HOOKLINE_NOTE_DISABLE) {
    Switch(kind == HOOKLINE_NOTE_ENABLE, note.text);
  } else if (kind == HOOKLINE_NOTE_SNAPSHOT && capture_.flight) {
    capture_.flight->RequestSave(note.ts_ns);
  }
}

std::optional<format::Note> NoteHandler::Complete(RawNote raw, Timeline& current) {
  format::Note note = {.kind = static_cast<format::NoteKind>(raw.fields.kind),
                       .track = current.track().id,
                       .ts_ns = raw.ts_ns,
                       .name = std::string(enable_table_.NoteName(raw.flag_id)),
                       .key = raw.fields.key,
                       .value_bits = std::bit_cast<uint64_t>(raw.fields.value),
                       .text = std::move(raw.text)};
  if (note.kind == format::NoteKind::kZoneText || note.kind == format::NoteKind::kZoneValue) {
    const std::span functions = enable_table_.functions_by_flag();
    const format::FunctionId function = raw.flag_id < functions.size() ? functions[raw.flag_id] : 0;
    const std::optional<int64_t> start_ns = current.pairer().StartOfInnermost(function);
    if (!start_ns) return std::nullopt;
    note.key = function;
    note.ts_ns = *start_ns;
  }
  if (note.kind >= format::NoteKind::kFrameMark && note.kind <= format::NoteKind::kFrameEnd) {
    note.value_bits = std::bit_cast<uint64_t>(current.WeightedZoneCount());
    if (capture_.flight) capture_.flight->Follow(process_.id, note);
  }
  return note;
}

void NoteHandler::Store(RawNote raw, Timeline& current) {
  if (auto note = Complete(std::move(raw), current)) capture_.output.AddNote(std::move(*note));
}

void NoteHandler::StoreWithStack(RawNote raw, Timeline& current) {
  stacks::Stack stack = unwinder_.TakeStack(current.track().id);
  raw.fields.kind -= HOOKLINE_NOTE_WITH_STACK;
  std::optional<format::Note> note = Complete(std::move(raw), current);
  if (!note) return;
  if (note->kind != format::NoteKind::kZoneText) capture_.output.AddNote(*note);
  unwinder_.Add({std::move(*note), std::move(stack)});
}

void NoteHandler::FlushStacks() {
  heap_.Flush();
  unwinder_.Flush();
}

void NoteHandler::Switch(bool enable, const std::string& selector) {
  try {
    const Rule rule = {enable, Selector(selector)};
    if (capture_.selection.Apply(rule, capture_.catalog.functions()) == 0) {
      capture_.NotifyOnce(DescribeMiss(rule.selector, capture_.catalog.functions()));
    }
  } catch (const Error& error) {
    capture_.NotifyOnce(error.what());
  }
  enable_table_.FollowSelection();
}

std::shared_ptr<Timeline> NoteHandler::FiberFor(const RawNote& note) {
  if (note.fields.key == 0) return nullptr;
  if (fibers_.size() == kMaxLiveFibers && !fibers_.contains(note.fields.key)) {
    EndStaleFibers(note.ts_ns);
  }
  auto& [fiber, last_switch] = fibers_[note.fields.key];
  last_switch = ++switches_;
  if (fiber == nullptr) {
    fiber =
        std::make_shared<Timeline>(format::Track{.kind = format::TrackKind::kFiber,
                                                 .process = process_.id,
                                                 .name = note.text.empty() ? "fiber" : note.text},
                                   std::nullopt, capture_);
  }
  return fiber;
}

// A program that never says that a fiber is done must not use up our memory.
void NoteHandler::EndStaleFibers(int64_t ts_ns) {
  capture_.NotifyOnce(fmt::format(
      "process {} has more than {} fibers, so those idle longest were ended; mark the end of each "
      "with HOOKLINE_FIBER_DONE",
      process_.pid, kMaxLiveFibers));
  std::erase_if(fibers_, [&](const auto& entry) {
    const auto& [timeline, last_switch] = entry.second;
    const bool is_running = timeline.use_count() > 1;
    if (is_running || last_switch > switches_ - (kMaxLiveFibers / 2)) return false;
    timeline->End(ts_ns);
    return true;
  });
}

void NoteHandler::EndFiber(const RawNote& note) {
  if (const auto fiber = fibers_.extract(note.fields.key)) fiber.mapped().timeline->End(note.ts_ns);
}

void NoteHandler::FlushFibers() {
  for (const auto& [key, fiber] : fibers_) fiber.timeline->pairer().Flush();
}

void NoteHandler::EndFibers(int64_t ts_ns) {
  for (const auto& [key, fiber] : fibers_) fiber.timeline->End(ts_ns);
}

}  // namespace hookline::recorder
