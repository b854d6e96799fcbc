#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "capture_state.h"
#include "collector.h"
#include "hookline/stacks/mapping.h"

namespace hookline::recorder {

struct Launch;

// Zones for functions that have no hooks. It does nothing, and needs no privilege, until a rule
// names one.
class Probes : public Collector {
 public:
  // `poll_kernel` leads to the calls under "The kernel's word".
  Probes(CaptureState& capture, std::function<void()> poll_kernel);
  ~Probes() override;

  // Before the fork. Throws `Error` if a rule means too many functions.
  void Foresee(const Launch& launch);
  // A child that has yet to call `exec`.
  void FollowLaunched(pid_t pid);
  // Throws as `Foresee` does.
  void FollowRunning(pid_t pid);
  [[nodiscard]] bool IsWanted() const;

  // The kernel's word, in order of time. `Fetch` begins each round of it.
  void Fetch();
  void TakeHitsUntil(int64_t ts_ns);
  void NoteMapping(pid_t pid, const stacks::Mapping& mapping, int64_t ts_ns);
  void NoteFork(pid_t pid, pid_t parent, int64_t ts_ns);
  void NoteThreadExit(format::ProcessId process, pid_t tid, const std::string& name, int64_t ts_ns);
  // Also for `exec`.
  void NoteProcessExit(pid_t pid);

  // Before the selection gets them. Throws `Error` if one means too many functions.
  void Add(std::span<const Rule> rules);
  // Attaches and removes probes to suit the selection and the processes' code. Unless
  // `waits`, a later call finishes that.
  void Update(bool waits);
  void Poll() override { Update(/*waits=*/false); }

  // After the hooks' events have been read to this time or later. Returns the hits taken.
  size_t Feed(int64_t until_ns);
  void Flush() override;
  void Finish(int64_t ts_ns) override;

  // What enabling it would add.
  std::vector<ListedFunction> ListUnprobed(const Selector& selector);
  // Why a selector matches nothing in the catalog. Unless `is_live`, empty if the user knows.
  std::string DescribeMiss(const Selector& selector, bool is_live);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hookline::recorder
