#include "events/thread_reader.h"

#include <cstring>
#include <tuple>
#include <utility>

#include "probes/probed_threads.h"
#include "system/proc.h"

namespace hookline::recorder {
namespace {

constexpr size_t kPageEvents = std::tuple_size_v<decltype(abi::Page::events)>;
constexpr int64_t kHolePatienceNs = 100'000'000;

// How far it is from an unwritten event to the next written one; 0 if its hook has just gone on.
// Half a note must not pass for events, and shows by the small number in `frame`. That number is
// read without any ordering, so it is read twice.
size_t DistanceToWritten(std::span<const abi::Event> events) {
  constexpr uint32_t kMostNoteBytes =
      sizeof(abi::Note) + abi::kMaxNoteTextBytes + sizeof(abi::Event);
  const volatile uint32_t& frame = events.front().frame;
  const uint32_t bytes = frame;
  size_t distance = 1 + (bytes <= kMostNoteBytes ? bytes / sizeof(abi::Event) : 0);
  while (distance < events.size() && events[distance].what == 0) ++distance;
  return events.front().what == 0 && frame == bytes ? std::min(distance, events.size()) : 0;
}

}  // namespace

ThreadReader::ThreadReader(abi::ThreadSlot& slot, bool from_now, EventPool& pool,
                           const format::Process& process, NoteHandler& notes,
                           CaptureState& capture)
    : slot_(slot),
      pool_(pool),
      process_(process),
      notes_(notes),
      capture_(capture),
      page_(from_now ? slot.page.load() : slot.first_page),
      gap_is_read_(from_now) {
  if (from_now) position_ = ReservedEvents();
}

size_t ThreadReader::Read(const EventContext& context, bool last) {
  size_t total = 0;
  format::Loss holes;
  AdoptProbeHits();
  for (uint32_t pages = 0;
       EventPool::IsPage(page_) && pages < abi::kMaxPages && !pending_switch_;) {
    const abi::Page& page = pool_.buffers().pages[page_];
    if (!std::exchange(gap_is_read_, true)) NoteGap(page.gap, context);

    if (position_ == kPageEvents) {
      if (!TurnPage()) break;
      ++pages;
    } else if (page.events[position_].what != 0) {
      const size_t taken = TakeEvents(std::span(page.events).subspan(position_), context, last);
      if (taken == 0) break;
      position_ += taken;
      total += taken;
      hole_seen_ns_ = 0;
    } else if (const size_t hole = SizeOfOverdueHole(last)) {
      position_ += hole;
      page_has_hole_ = true;
      const int64_t ts_ns = std::max(Current().pairer().last_ns(), context.ToNs(0));
      if (holes.events++ == 0) holes = {.track = Current().track().id, .ts_ns = ts_ns, .events = 1};
      holes.duration_ns = std::max<int64_t>(0, ts_ns - holes.ts_ns);
    } else {
      break;
    }
  }
  if (!pending_switch_) total += TakeProbeHits(context.latest_ticks, context);
  if (holes.events != 0) capture_.output.AddLoss(holes);
  active_since_flush_ |= total != 0;
  if (capture_.selection.uses_budget()) {
    capture_.budget.Judge(meter_, static_cast<pid_t>(process_.pid), static_cast<pid_t>(slot_.tid),
                          context.latest_ns());
  }
  return total;
}

bool ThreadReader::TurnPage() {
  const abi::PageIndex next = pool_.buffers().next_page[page_];
  // Only a stray write by the program can link a page to one that this thread has already filled.
  if (!EventPool::IsPage(next) || next == page_ || pages_with_holes_.contains(next)) return false;
  if (std::exchange(page_has_hole_, false)) {
    pages_with_holes_.insert(page_);
    pool_.AddPage();
  } else {
    pool_.Recycle(page_);
  }
  page_ = next;
  position_ = 0;
  gap_is_read_ = false;
  return true;
}

size_t ThreadReader::TakeEvents(std::span<const abi::Event> events, const EventContext& context,
                                bool last) {
  const abi::Event& first = events.front();
  const bool is_late = first.ticks > context.latest_ticks;
  if (is_late && !IsMistimed(first, context, last)) return 0;
  TakeProbeHits(std::min(first.ticks, context.latest_ticks), context);
  if (first.what >= HOOKLINE_NOTE) return TakeNote(events, context);
  if (probed_ != nullptr) events = probed_->BeforeNextHit(events, pool_.clock());
  Current().pairer().SetSignalStack(slot_.signal_stack);
  if (!is_late) return Current().pairer().Consume(events, context);
  Current().pairer().ConsumeMistimed(first, context);
  return 1;
}

// The thread may have had zones of probes before its first hook.
void ThreadReader::AdoptProbeHits() {
  if (probed_ != nullptr || capture_.probed_threads == nullptr) return;
  probed_ = capture_.probed_threads->Adopt(process_.id, static_cast<pid_t>(slot_.tid));
  if (probed_ != nullptr && own_ == nullptr) own_ = std::move(probed_->own);
}

size_t ThreadReader::TakeProbeHits(uint64_t until_ticks, const EventContext& context) {
  if (probed_ == nullptr) return 0;
  return probed_->Feed(until_ticks, pool_.clock(), context.scale,
                       [this]() -> Timeline& { return Current(); });
}

// Waiting for an event's time to come would never end if the clock has stepped back since, and
// the program would wait too. If it has leapt ahead, the next round puts that right, if there is
// one.
bool ThreadReader::IsMistimed(const abi::Event& late, const EventContext& context,
                              bool last) const {
  constexpr uint64_t kSkewTicks = 1 << 16;
  return late.ticks > abi::ReadClock(pool_.clock()) + kSkewTicks ||
         (last && capture_.ClockFor(pool_.clock()).ReadTicks() <= context.latest_ticks);
}

size_t ThreadReader::TakeNote(std::span<const abi::Event> events, const EventContext& context) {
  const abi::Event& event = events.front();
  const size_t count = std::min(events.size(), 1 + (event.frame / sizeof event));
  const std::string_view bytes(reinterpret_cast<const char*>(&event + 1),
                               (count - 1) * sizeof event);
  const uint32_t what = event.what;
  if (what >= HOOKLINE_PADDING || bytes.size() < sizeof(abi::Note)) return count;

  abi::Note fields{};
  std::memcpy(&fields, bytes.data(), sizeof fields);
  const std::string_view text = bytes.substr(sizeof fields, fields.text_bytes);
  if (abi::IsHeapNote(fields.kind)) {
    notes_.heap().Add(event.ticks, Current().track().id, fields, text);
    return count;
  }
  RawNote note = {what & abi::kFlagIdMask, context.ToNs(event.ticks), fields, std::string(text)};
  if (note.fields.kind == HOOKLINE_NOTE_FIBER_SWITCH ||
      note.fields.kind == HOOKLINE_NOTE_FIBER_DONE) {
    pending_switch_ = std::move(note);
  } else if (note.fields.kind == abi::kGpuPieceNote) {
    notes_.gpu().AddPiece(note.fields.key, note.fields.value, note.text);
  } else {
    notes_.Handle(std::move(note), Current());
  }
  return count;
}

void ThreadReader::MakeSwitch() {
  const RawNote note = *std::exchange(pending_switch_, std::nullopt);
  if (note.fields.kind == HOOKLINE_NOTE_FIBER_DONE) return notes_.EndFiber(note);
  LeaveFiber(note.ts_ns);
  fiber_ = notes_.FiberFor(note);
}

// A fiber that was declared done while it ran has nobody else to write its last zones.
void ThreadReader::LeaveFiber(int64_t ts_ns) {
  if (fiber_.use_count() == 1) fiber_->End(ts_ns);
  fiber_.reset();
}

size_t ThreadReader::ReservedEvents() const {
  if (EventPool::IsPage(page_) && pool_.buffers().next_page[page_] != abi::kNoPage) {
    return kPageEvents;
  }
  const size_t used_bytes = ((slot_.cursor - 1) % sizeof(abi::Page)) + 1;
  return (std::max(used_bytes, sizeof(abi::Gap)) - sizeof(abi::Gap)) / sizeof(abi::Event);
}

// A hole is an event that a hook reserved and has not written, with later ones after it: a signal
// handler interrupted the hook. It is filled when the handler returns, which some never do. Since
// it still may, the page is not used again while the thread lives.
size_t ThreadReader::SizeOfOverdueHole(bool last) {
  const size_t reserved = ReservedEvents();
  const bool page_is_left = pool_.buffers().next_page[page_] != abi::kNoPage;
  if (position_ + 1 >= reserved && !page_is_left) return 0;
  if (hole_seen_ns_ == 0) hole_seen_ns_ = NowNs();
  if (!last && NowNs() - hole_seen_ns_ <= kHolePatienceNs) return 0;

  const std::span<const abi::Event> events = pool_.buffers().pages[page_].events;
  const size_t end = page_is_left ? kPageEvents : reserved;
  const size_t size = DistanceToWritten(events.subspan(position_, end - position_));
  return position_ + size < end || page_is_left ? size : 0;
}

void ThreadReader::NoteGap(const abi::Gap& gap, const EventContext& context) {
  if (gap.begin_ticks == 0) return;
  const int64_t begin_ns = context.ToNs(gap.begin_ticks);
  const int64_t end_ns = context.ToNs(gap.end_ticks);
  if (gap.dropped_events != 0) Current().Break(begin_ns);
  capture_.output.AddLoss({.track = Current().track().id,
                           .ts_ns = begin_ns,
                           .duration_ns = std::max<int64_t>(0, end_ns - begin_ns),
                           .events = gap.dropped_events,
                           .reason = gap.dropped_events != 0 ? format::LossReason::kDropped
                                                             : format::LossReason::kStall});
}

Timeline& ThreadReader::Current() {
  if (fiber_ != nullptr) return *fiber_;
  if (!own_) {
    name_in_slot_ = NameInSlot();
    own_ = std::make_unique<Timeline>(
        format::Track{.process = process_.id, .tid = slot_.tid, .name = name_in_slot_},
        slot_.stack_top, capture_);
  }
  return *own_;
}

std::string ThreadReader::NameInSlot() const {
  return {slot_.name.data(), strnlen(slot_.name.data(), slot_.name.size())};
}

// The slot has the name that a thread gave itself, even if the thread has gone. /proc also has one
// that it was given by another thread, or by uninstrumented code.
void ThreadReader::UpdateName() {
  std::string name = own_->track().name;
  if (std::string in_slot = NameInSlot(); in_slot != name_in_slot_) name = name_in_slot_ = in_slot;
  if (!slot_.life.OwnerDied()) {
    name =
        ThreadName(static_cast<pid_t>(process_.pid), static_cast<pid_t>(slot_.tid)).value_or(name);
  }
  own_->Rename(name);
}

void ThreadReader::Flush() {
  if (!own_ || !std::exchange(active_since_flush_, false)) return;
  UpdateName();
  own_->pairer().Flush();
}

void ThreadReader::End(const EventContext& context) {
  const uint64_t gap_begin_ticks = slot_.gap_begin_ticks;
  if (gap_begin_ticks <= context.latest_ticks) {
    NoteGap({.begin_ticks = gap_begin_ticks,
             .end_ticks = context.latest_ticks,
             .dropped_events = slot_.dropped_events},
            context);
  }
  LeaveFiber(context.latest_ns());
  if (!own_) return;
  UpdateName();
  own_->End(context.latest_ns());
}

void ThreadReader::Release() {
  for (const abi::PageIndex page : pages_with_holes_) pool_.Recycle(page);
  pool_.RenewSlot(slot_, page_, std::min(kPageEvents, ReservedEvents() + 1));
}

}  // namespace hookline::recorder
