#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hookline/recorder/stop_signals.h"
#include "recorder.h"
#include "system/descendants.h"

namespace hookline::recorder {

// The command that `record` runs, with this process's streams and terminal.
class LaunchedProgram {
 public:
  LaunchedProgram(const std::vector<std::string>& command, const Options& options,
                  Recorder& recorder, const StopSignals& signals);

  bool HasExited();
  void Signal(int number);
  // The command and every process that descends from it.
  void SignalAll(int number);
  // Passes on a signal that reached this process alone.
  void Forward(const siginfo_t& signal);
  // Its exit status, or 128 + the signal that killed it.
  int Wait();

  Descendants& descendants() { return *descendants_; }

 private:
  const StopSignals& signals_;
  pid_t pid_ = 0;
  std::unique_ptr<Descendants> descendants_;
  std::optional<int> status_;
};

}  // namespace hookline::recorder
