#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "system/proc.h"

namespace hookline::recorder {

// One process and all that it starts from now on. They inherit `abi::kLobbyLimit`, which leads them
// to the recorder and tells them from every other process, even after their parents have gone.
class Descendants {
 public:
  Descendants(pid_t root, int32_t lobby);
  Descendants(const Descendants&) = delete;
  Descendants& operator=(const Descendants&) = delete;
  // Gives the root its own limit back.
  ~Descendants();

  // Those that have not ended, with the root.
  std::vector<ProcessStatus> List();
  // A process that has come to be recorded. It stays known if it then drops its mark and parents.
  void Adopt(pid_t pid);
  [[nodiscard]] bool RootHasEnded() const;
  [[nodiscard]] bool could_mark_root() const { return root_limit_.has_value(); }

 private:
  ProcessStatus root_;
  uint64_t mark_;
  std::optional<rlimit> root_limit_;
  std::map<pid_t, uint64_t> start_ticks_;  // Of each descendant, in case its pid is used again.
  std::vector<pid_t> judged_;              // As listed. A stranger is looked at once at most.
};

}  // namespace hookline::recorder
