#pragma once

#include <sys/types.h>

#include <array>
#include <list>
#include <set>
#include <utility>
#include <vector>

#include "capture_state.h"
#include "control/lobby.h"
#include "control/request.h"
#include "hookline/recorder/attachment.h"
#include "kernel/kernel_watch.h"
#include "memory/usage_watch.h"
#include "probes/needed_files.h"
#include "probes/probes.h"
#include "recorded_process.h"
#include "system/proc.h"

namespace hookline::recorder {

// One capture: any number of processes into one trace. Its owner calls `Step` in a loop.
class Recorder {
 public:
  explicit Recorder(const Options& options);

  // Throws `Error`, naming the cause, if the process cannot be recorded.
  void Attach(pid_t pid);

  // Before a program is started. Throws `Error` if the options cannot be met.
  void Foresee(const Launch& launch) { probes_.Foresee(launch); }
  // A child that has yet to call `exec`, and will do so as this user.
  void Expect(pid_t pid, uid_t user);

  // Finds the instrumented processes among these that cannot ring the lobby, and records them or
  // says why not. `since_ns` is the time of the last search.
  void SeekStrays(const std::vector<ProcessStatus>& descendants, int64_t since_ns);

  // One round over every process, then a short sleep.
  void Step();

  // Ends the trace and switches the programs' hooks off.
  Totals Finish();

  // Between two steps, as `Attachment` describes them. The first two also work after `Finish`.
  Snapshot TakeSnapshot();
  [[nodiscard]] std::vector<ListedFunction> ListAll() const;
  size_t Switch(const ExactRule& rule);

  // The processes that have joined since the last call.
  std::vector<pid_t> TakeNewcomers() { return std::exchange(newcomers_, {}); }

  [[nodiscard]] bool has_processes() const { return !processes_.empty(); }
  [[nodiscard]] int32_t lobby_id() const { return lobby_.segment().id(); }

 private:
  void WelcomeCallers();
  void Welcome(int32_t control_id, int64_t since_ns);
  Reply Serve(const Request& request);
  void FollowSelection();
  std::string SaveSnapshot();
  void SaveIfDue();
  size_t Poll();
  void Flush();
  void FlushWhole(int64_t patience_ns);
  void WriteNames(int64_t patience_ns);
  void ReportMisses();

  CaptureState capture_;
  Probes probes_;
  KernelWatch kernel_;
  UsageWatch usage_{capture_};
  // The kernel's word comes first, since the probes' hits arrive through it.
  std::array<Collector*, 3> collectors_ = {&kernel_, &probes_, &usage_};
  Lobby lobby_;
  std::list<RecordedProcess> processes_;
  std::vector<pid_t> newcomers_;
  std::set<int32_t> refused_controls_;
  int64_t flushed_ns_;
  int64_t collected_ns_ = 0;
  size_t unflushed_events_ = 0;
  int64_t first_process_ns_ = 0;
  bool reported_misses_ = false;
  bool is_finished_ = false;
};

}  // namespace hookline::recorder
