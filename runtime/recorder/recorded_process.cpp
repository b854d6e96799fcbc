#include "recorded_process.h"

#include <algorithm>
#include <map>
#include <utility>

#include "proc.h"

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
    : control_(control.As<abi::Control>()) {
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

RecordedProcess::RecordedProcess(Segment control, const Lobby& lobby, CaptureState& capture)
    : capture_(capture),
      control_(std::move(control)),
      claim_(control_, lobby.segment().id()),
      process_(Describe(control_)),
      pool_(control_.As<abi::Control>(), ClockOf(control_.As<abi::Control>(), capture)),
      enable_table_(control_, process_, capture),
      notes_(process_, enable_table_, capture),
      checked_for_drops_ns_(NowNs()) {
  const uid_t owner = control_.Status().shm_perm.cuid;
  pool_.segment().GiveTo(owner);
  lobby.segment().GiveTo(owner);
  control_.As<abi::Control>().events_without_thread = 0;
  capture.output.AddProcess(process_);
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

  for (const Thread& thread : threads) {
    if (!thread.ends) continue;
    readers_[thread.slot]->End(context);
    if (!last) readers_[thread.slot]->Release();
    readers_[thread.slot].reset();
  }
  return events;
}

size_t RecordedProcess::Poll() {
  enable_table_.Update();
  const size_t events = ReadThreads(/*last=*/false);
  pool_.PrepareSlots(std::count(readers_.begin(), readers_.end(), nullptr));
  pool_.EndRound();
  ResumeIfPaused();
  return events;
}

// A program that gets no answer switches its hooks off, so what any of its threads did is unknown.
void RecordedProcess::ResumeIfPaused() {
  if (pool_.buffers().paused_at_ticks == 0) return;
  const uint64_t ticks = pool_.buffers().paused_at_ticks.exchange(0);
  enable_table_.Restore();
  const int64_t now_ns = NowNs();
  const int64_t ts_ns =
      std::clamp<int64_t>(capture_.ClockFor(pool_.clock()).ToNs(ticks), 0, now_ns);
  capture_.output.AddLoss(
      {.ts_ns = ts_ns, .duration_ns = now_ns - ts_ns, .reason = format::LossReason::kPaused});
}

void RecordedProcess::NoteEventsWithoutThread() {
  const int64_t since_ns = std::exchange(checked_for_drops_ns_, NowNs());
  if (const uint64_t events = control_.As<abi::Control>().events_without_thread.exchange(0)) {
    capture_.output.AddLoss(
        {.ts_ns = since_ns, .duration_ns = checked_for_drops_ns_ - since_ns, .events = events});
  }
}

void RecordedProcess::Flush() {
  for (const std::unique_ptr<ThreadReader>& reader : readers_) {
    if (reader != nullptr) reader->Flush();
  }
  notes_.FlushFibers();
  NoteEventsWithoutThread();
}

void RecordedProcess::Finish() {
  ReadThreads(/*last=*/true);
  notes_.EndFibers(NowNs());
  ResumeIfPaused();
  NoteEventsWithoutThread();
  capture_.output.NoteEnded(process_);
}

}  // namespace hookline::recorder
