#pragma once

#include <sys/types.h>

#include <future>
#include <map>
#include <optional>

#include "capture_state.h"
#include "probes/module_shelf.h"
#include "probes/site_table.h"

namespace hookline::recorder {

// Keeps one process's probes as they are wanted, and records from when each was in place.
class ProbedProcess {
 public:
  // For code of which nothing is expected before the next `Settle`.
  static constexpr int64_t kNotYet = INT64_MAX;

  ProbedProcess(pid_t pid, CaptureState& capture) : pid_(pid), capture_(capture) {}

  // Probes that are attached before their file is mapped miss nothing.
  void Foresee(ModuleShelf::Entry& file) { uses_[&file]; }
  void NoteMapped(ModuleShelf::Entry& file, int64_t ts_ns);
  void InheritFrom(const ProbedProcess& parent, int64_t ts_ns);
  // It has exited or called `exec`, after which its links still hold.
  void NoteUnmappedAll();
  // Its loader waits, so the code that it has just mapped does not run yet.
  void NoteHeld(int64_t ts_ns);
  // After `Attach` and `WriteSwitches`: from now on, all its code may run.
  void Settle();

  // A link takes the kernel tens of milliseconds, so another thread makes it. Returns false, unless
  // `waits`, while any is under way.
  bool Attach(const SiteTable& sites, Uprobes& uprobes, bool waits);
  [[nodiscard]] bool is_held() const { return is_held_; }
  void WriteSwitches(const SiteTable& sites, bool is_last = false);
  void Detach(Uprobes& uprobes);

 private:
  struct Link {
    File file;
    int error;
    int64_t since_ns;
    std::vector<format::FunctionId> functions;
  };
  struct Use {
    std::optional<int64_t> runs_from_ns;  // If it is mapped.
    bool awaits_hold = false;
    std::shared_ptr<Link> link;
    std::future<std::shared_ptr<Link>> next_link;
    uint32_t version = 0;
    std::map<format::FunctionId, int64_t> probed_since_ns;
    std::map<format::FunctionId, bool> written;
  };

  void StartLink(const PlainModule& module, const SiteSet& wanted, Use& use,
                 Uprobes& uprobes) const;
  void TakeLink(const PlainModule& module, Use& use, Uprobes& uprobes);

  pid_t pid_;
  CaptureState& capture_;
  std::map<ModuleShelf::Entry*, Use> uses_;
  bool is_held_ = false;
  int64_t held_since_ns_ = INT64_MAX;  // From when its loader waits for us.
};

}  // namespace hookline::recorder
