#pragma once

#include <sys/types.h>

#include <cstdint>
#include <deque>
#include <future>
#include <list>
#include <memory>
#include <optional>
#include <span>

#include "hookline/support/file.h"
#include "kernel/bpf_program.h"
#include "probes/probe_event.h"
#include "probes/probe_plan.h"

namespace hookline::recorder {

// The kernel's side of probes. A link is any number of probes in one file, for one process, and
// lasts as long as its descriptor. Removing probes waits for the kernel once for each link.
class Uprobes {
 public:
  // Also measures the cost, on this process. Throws `Error`, with what is missing.
  Uprobes();
  ~Uprobes();

  // The process need not have mapped the file yet. A descriptor below 0 has its cause in `errno`.
  [[nodiscard]] File Link(const File& file, pid_t pid, std::span<const uint64_t> offsets,
                          std::span<const uint64_t> cookies) const;
  // Destroys what holds a link, without making the caller wait.
  void Retire(std::shared_ptr<void> link);
  // False if there is no room.
  bool Describe(uint32_t site, const computed_jump& jump);

  // In order of time, and with every event from before the call. The caller takes from the front.
  std::deque<probe_event>& Read();
  [[nodiscard]] uint32_t dropped() const;

  // Lets the threads go on that have been held since before this time.
  void Release(int64_t ts_ns);

  [[nodiscard]] const HitCosts& costs() const { return costs_; }

 private:
  void Load();
  void MeasureCost();
  [[nodiscard]] probe_shared& shared() const { return program_->shared<probe_shared>(); }

  std::deque<probe_event> events_;
  std::optional<BpfProgram> program_;
  uint32_t received_ = 0;
  HitCosts costs_;
  std::list<std::future<void>> closing_;
};

}  // namespace hookline::recorder
