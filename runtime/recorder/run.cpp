// A recording from start to end, for a launched program or an attached one.

#include "hookline/recorder/record.h"
#include "launched_program.h"
#include "recorder.h"
#include "stop_signals.h"

namespace hookline::recorder {
namespace {

struct Ending {
  Totals totals;
  std::optional<siginfo_t> signal;
  bool time_is_up = false;
};

template <typename IsOver>
Ending RecordUntil(Recorder& recorder, const Options& options, const StopSignals& signals,
                   IsOver is_over) {
  const int64_t start_ns = NowNs();
  Ending ending;
  for (bool over = false; !over && !ending.signal && !ending.time_is_up;) {
    over = is_over();  // Before the step, which then sees all that the program did.
    recorder.Step();
    over = over && !recorder.has_processes();
    ending.signal = signals.Take();
    ending.time_is_up = options.duration_ns && NowNs() - start_ns >= *options.duration_ns;
  }
  ending.totals = recorder.Finish();
  return ending;
}

}  // namespace

Result RecordCommand(const Options& options, const std::vector<std::string>& command) {
  const StopSignals signals;
  auto recorder = std::make_unique<Recorder>(options);
  LaunchedProgram program(command, recorder->lobby_id(), signals);
  Ending ending;
  try {
    ending = RecordUntil(*recorder, options, signals, [&] { return program.HasExited(); });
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
  if (ending.signal) program.Forward(*ending.signal);
  const bool ended_by_us = ending.time_is_up && !program.HasExited();
  if (ended_by_us) program.Signal(SIGTERM);
  const int status = program.Wait();
  return {.totals = ending.totals,
          .exit_status = ended_by_us && status == 128 + SIGTERM ? 0 : status};
}

Result RecordProcess(const Options& options, pid_t pid) {
  const StopSignals signals;
  Recorder recorder(options);
  recorder.Attach(pid);
  return {.totals = RecordUntil(recorder, options, signals, [] { return true; }).totals};
}

}  // namespace hookline::recorder
