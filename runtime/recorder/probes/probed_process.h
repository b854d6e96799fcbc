#pragma once

#include <sys/types.h>

#include <map>
#include <optional>

#include "capture_state.h"
#include "probes/module_shelf.h"
#include "probes/site_table.h"

namespace hookline::recorder {

// Keeps one process's probes as they are wanted, and records from when each was in place.
class ProbedProcess {
 public:
  // A time for code that was there before anything was expected of it.
  static constexpr int64_t kFromTheStart = 0;

  ProbedProcess(pid_t pid, CaptureState& capture) : pid_(pid), capture_(capture) {}

  // Probes that are attached before their file is mapped miss nothing.
  void Foresee(ModuleShelf::Entry& file) { uses_[&file]; }
  void NoteMapped(ModuleShelf::Entry& file, int64_t ts_ns);
  void InheritFrom(const ProbedProcess& parent, int64_t ts_ns);
  // It has exited or called `exec`, after which its links still hold.
  void NoteUnmappedAll();
  // What is switched on after this call was off since that time.
  void NoteStarted(int64_t ts_ns);

  void Attach(const SiteTable& sites, Uprobes& uprobes);
  void WriteSwitches(const SiteTable& sites);
  void Detach(Uprobes& uprobes);

 private:
  struct Use {
    std::optional<int64_t> mapped_ns;
    std::optional<File> link;
    uint32_t version = 0;
    std::map<format::FunctionId, int64_t> probed_since_ns;
    std::map<format::FunctionId, bool> written;
  };

  void Attach(const PlainModule& module, const SiteSet& wanted, Use& use, Uprobes& uprobes);

  pid_t pid_;
  CaptureState& capture_;
  std::map<ModuleShelf::Entry*, Use> uses_;
};

}  // namespace hookline::recorder
