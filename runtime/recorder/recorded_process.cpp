#include "recorded_process.h"

#include <algorithm>
#include <map>
#include <utility>

#include "output/losses.h"
#include "probes/probed_threads.h"
#include "system/proc.h"

namespace hookline::recorder {
namespace {

format::Process Describe(const Segment& control) {
  // The kernel's word, in our own pid namespace, and not the program's.
  const pid_t pid = control.Status().shm_cpid;
  return {.pid = static_cast<uint32_t>(pid),
          .name = ThreadName(pid, pid).value_or(""),
          .cmdline = CommandLine(pid).value_or("")};
}

// An emulated program's counter is not this machine's.
abi::Clock ClockOf(const abi::Control& control, const CaptureState& capture) {
  return control.machine == abi::kThisMachine ? capture.preferred_clock : abi::Clock::kMonotonic;
}

}  // namespace

RecordedProcess::Claim::Claim(const Segment& control, int32_t lobby)
    : control_(control.As<abi::Control>()), lobby_(lobby) {
  for (int32_t present = control_.lobby; present != lobby;) {
    if (SegmentExists(present)) {
      Fail("process {} is already being recorded", control.Status().shm_cpid);
    }
    if (control_.lobby.compare_exchange_strong(present, lobby)) break;
  }
}

RecordedProcess::Claim::~Claim() {
  control_.lobby = abi::kNoSegment;
  WakeAll(control_.modules_seen_end);
}

bool RecordedProcess::Claim::Renew() {
  int32_t nobody = abi::kNoSegment;
  return control_.lobby == nobody && control_.lobby.compare_exchange_strong(nobody, lobby_);
}

RecordedProcess::RecordedProcess(Segment control, const Lobby& lobby, CaptureState& capture)
    : capture_(capture),
      control_(std::move(control)),
      claim_(control_, lobby.segment().id()),
      process_(Describe(control_)),
      thread_ids_(pid()),
      pool_(control_.As<abi::Control>(), ClockOf(control_.As<abi::Control>(), capture)),
      enable_table_(control_, process_, capture),
      notes_(process_, enable_table_, capture),
      checked_for_drops_ns_(NowNs()) {
  const uid_t owner = control_.Status().shm_perm.cuid;
  pool_.segment().GiveTo(owner);
  lobby.segment().GiveTo(owner);
  control_.As<abi::Control>().events_without_thread = 0;
  control_.As<abi::Control>().has_unfollowed_child = 0;
  capture.roster.Claim(process_);
  for (uint32_t i = 0; i < pool_.slot_count(); ++i) ReaderOf(i, /*from_now=*/true);
  pool_.Open();
}

EventContext RecordedProcess::ContextUntilNow() const {
  const TickClock& clock = capture_.ClockFor(pool_.clock());
  return {.functions = enable_table_.functions_by_flag(),
          .scale = clock.scale(),
          .latest_ticks = clock.ReadTicks()};
}

ThreadReader* RecordedProcess::ReaderOf(uint32_t slot_index, bool from_now) {
  readers_.resize(pool_.slot_count());
  std::unique_ptr<ThreadReader>& reader = readers_[slot_index];
  abi::ThreadSlot& slot = pool_.buffers().threads[slot_index];
  if (reader == nullptr && slot.state == abi::SlotState::kRunning) {
    thread_ids_.Translate(slot);
    reader = std::make_unique<ThreadReader>(slot, from_now, pool_, process_, notes_, capture_);
  }
  return reader.get();
}

size_t RecordedProcess::ReadThreads(bool last) {
  // Deaths are noted before the clock is read, so that all of a dead thread's events are in reach.
  struct Thread {
    uint32_t slot;
    bool ends;
  };
  std::vector<Thread> threads;
  for (uint32_t i = 0; i < pool_.slot_count(); ++i) {
    if (ReaderOf(i, /*from_now=*/false) == nullptr) continue;
    threads.push_back({i, last || pool_.buffers().threads[i].life.OwnerDied()});
  }
  const EventContext context = ContextUntilNow();
  if (capture_.probed_threads != nullptr) capture_.probed_threads->CatchUp();

  size_t events = 0;
  std::multimap<int64_t, Thread> switches;
  const auto read = [&](Thread thread) {
    ThreadReader& reader = *readers_[thread.slot];
    events += reader.Read(context, thread.ends);
    if (reader.pending_switch()) switches.emplace(reader.pending_switch()->ts_ns, thread);
  };
  std::ranges::for_each(threads, read);
  while (!switches.empty()) {
    const Thread earliest = switches.extract(switches.begin()).mapped();
    readers_[earliest.slot]->MakeSwitch();
    read(earliest);
  }
  notes_.heap().EndRound(context.scale);

  for (const Thread& thread : threads) {
    if (!thread.ends) continue;
    readers_[thread.slot]->End(context);
    if (!last) readers_[thread.slot]->Release();
    readers_[thread.slot].reset();
  }
  return events;
}

size_t RecordedProcess::Poll() {
  const size_t events = ReadThreads(/*last=*/false);
  enable_table_.Update();  // After the read, for what the budget has just muted.
  pool_.PrepareSlots(std::count(readers_.begin(), readers_.end(), nullptr));
  pool_.EndRound();
  ResumeIfPaused();
  return events;
}

// A program that gets no answer switches its hooks off, so what any of its threads did is unknown.
void RecordedProcess::ResumeIfPaused() {
  if (!claim_.Renew() && pool_.buffers().paused_at_ticks == 0) return;
  const uint64_t ticks = pool_.buffers().paused_at_ticks.exchange(0);
  enable_table_.Restore();
  AddLossUntilNow(
      capture_.output, format::LossReason::kPaused,
      ticks != 0 ? capture_.ClockFor(pool_.clock()).ToNs(ticks) : checked_for_drops_ns_);
}

void RecordedProcess::NoteUnrecordedEvents() {
  const int64_t since_ns = std::exchange(checked_for_drops_ns_, NowNs());
  auto& control = control_.As<abi::Control>();
  if (const uint64_t events = control.events_without_thread.exchange(0)) {
    AddLossUntilNow(capture_.output, format::LossReason::kDropped, since_ns, events);
  }
  if (control.has_unfollowed_child.exchange(0) != 0) {
    NoteUnfollowed(
        capture_, since_ns,
        fmt::format("a child of process {} ran unrecorded: it was made by clone or _Fork, or is "
                    "cut off from the recorder's shared memory",
                    process_.pid));
  }
}

void RecordedProcess::Flush() {
  for (const std::unique_ptr<ThreadReader>& reader : readers_) {
    if (reader != nullptr) reader->Flush();
  }
  notes_.FlushFibers();
  notes_.FlushStacks();
  notes_.gpu().Flush();
  NoteUnrecordedEvents();
}

void RecordedProcess::Finish() {
  ReadThreads(/*last=*/true);
  notes_.EndFibers(NowNs());
  notes_.FlushStacks();
  notes_.gpu().End(NowNs());
  ResumeIfPaused();
  NoteUnrecordedEvents();
  capture_.roster.NoteEnded(process_);
}

}  // namespace hookline::recorder
