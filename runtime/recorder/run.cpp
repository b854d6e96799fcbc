// A recording from start to end, for a launched program or an attached one.

#include "run.h"

#include <functional>
#include <utility>

#include "hookline/recorder/record.h"
#include "hookline/recorder/stop_signals.h"
#include "system/afterwait.h"
#include "system/launched_program.h"
#include "system/raised_priority.h"

namespace hookline::recorder {
namespace {

// Well within the second for which a child that cannot ring waits to be found.
constexpr int64_t kSeekStraysEveryNs = 100'000'000;

}  // namespace

Ending RecordUntil(Recorder& recorder, Descendants& descendants, const Options& options,
                   const std::function<bool()>& should_stop,
                   const std::function<bool()>& root_has_ended) {
  if (!descendants.could_mark_root()) {
    options.notify(
        "cannot set the program's limit on file locks (ulimit -x), by which its children find the "
        "recorder; a short-lived one may go unnoticed");
  }
  const RaisedPriority priority;
  const int64_t start_ns = NowNs();
  int64_t sought_ns = start_ns;
  // When the root and all that was recorded have ended, a child may still be on its way to an
  // instrumented program, as after `./server &`.
  std::optional<Afterwait> afterwait;
  std::vector<ProcessStatus> living;
  Ending ending;
  bool begun = false;
  bool over = false;
  bool stopped = false;
  while (!over && !stopped && !ending.time_is_up) {
    if (recorder.has_processes()) {
      afterwait.reset();
    } else if (!afterwait && root_has_ended()) {
      afterwait.emplace();
    }
    if (afterwait || NowNs() - sought_ns >= kSeekStraysEveryNs) {
      living = descendants.List();
      recorder.SeekStrays(living, std::exchange(sought_ns, NowNs()));
    }
    recorder.Step();  // After the look, so that it welcomes whoever slept at the door.
    if (recorder.has_processes() && !std::exchange(begun, true)) options.on_begun();
    for (const pid_t pid : recorder.TakeNewcomers()) descendants.Adopt(pid);
    over = afterwait && afterwait->IsOver(living) && !recorder.has_processes();
    stopped = should_stop();
    ending.time_is_up = options.duration_ns && NowNs() - start_ns >= *options.duration_ns;
  }
  if (over && !living.empty()) {
    const pid_t pid = living.front().pid;
    options.notify(
        fmt::format("process {} ({}) outlives the recording; what it starts now is not recorded",
                    pid, ThreadName(pid, pid).value_or("")));
  }
  ending.totals = recorder.Finish();
  return ending;
}

Result RecordCommand(const Options& options, const std::vector<std::string>& command) {
  const StopSignals signals;
  auto recorder = std::make_unique<Recorder>(options);
  LaunchedProgram program(command, options, *recorder, signals);
  Ending ending;
  std::optional<siginfo_t> signal;
  const auto is_signalled = [&] { return (signal = signals.Take()).has_value(); };
  try {
    ending = RecordUntil(*recorder, program.descendants(), options, is_signalled,
                         [&] { return program.HasExited(); });
  } catch (const Refusal&) {
    program.Signal(SIGKILL);
    program.Wait();
    throw;
  } catch (const Error& error) {
    recorder.reset();  // Lets the program run free.
    if (!program.HasExited()) {
      options.notify(fmt::format("recording has stopped ({}); the program runs on", error.what()));
    }
    program.Wait();
    throw;
  }

  recorder.reset();
  if (signal) program.Forward(*signal);
  const bool ended_by_us = ending.time_is_up && !program.HasExited();
  if (ending.time_is_up) program.SignalAll(SIGTERM);
  const int status = program.Wait();
  return {.totals = ending.totals,
          .exit_status = ended_by_us && status == 128 + SIGTERM ? 0 : status};
}

Result RecordProcess(const Options& options, pid_t pid) {
  const StopSignals signals;
  Recorder recorder(options);
  recorder.Attach(pid);
  if (!recorder.has_processes()) options.on_begun();  // It has no hooks, and is only sampled.
  Descendants descendants(pid, recorder.lobby_id());
  const auto has_ended = [&] { return descendants.RootHasEnded(); };
  const auto is_signalled = [&] { return signals.Take().has_value(); };
  return {.totals = RecordUntil(recorder, descendants, options, is_signalled, has_ended).totals};
}

}  // namespace hookline::recorder
