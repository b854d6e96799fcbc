#include "system/descendants.h"

#include <algorithm>
#include <random>
#include <utility>

#include "hookline/abi/control.h"

namespace hookline::recorder {

Descendants::Descendants(pid_t root, int32_t lobby)
    : root_(StatusOf(root).value_or(ProcessStatus{.pid = root})),
      mark_(abi::MakeMark(lobby, std::random_device()())),
      start_ticks_{{root, root_.start_ticks}},
      judged_(ListProcesses()) {
  rlimit own{};
  if (prlimit(root, abi::kLobbyLimit, nullptr, &own) != 0) return;
  if (abi::IsMark(own.rlim_cur)) own.rlim_cur = own.rlim_max;  // A killed recorder left it.
  const rlimit marked = {.rlim_cur = mark_, .rlim_max = own.rlim_max};
  if (prlimit(root, abi::kLobbyLimit, &marked, nullptr) == 0) root_limit_ = own;
}

Descendants::~Descendants() {
  if (root_limit_ && FileLockLimit(root_.pid) == mark_) {
    prlimit(root_.pid, abi::kLobbyLimit, &*root_limit_, nullptr);
  }
}

std::vector<ProcessStatus> Descendants::List() {
  std::vector<ProcessStatus> living;
  for (auto known = start_ticks_.begin(); known != start_ticks_.end();) {
    const std::optional<ProcessStatus> status = StatusOf(known->first);
    const bool is_there = status && status->start_ticks == known->second;
    if (is_there) living.push_back(*status);
    known = is_there ? std::next(known) : start_ticks_.erase(known);
  }

  const std::vector<pid_t> judged_before = std::exchange(judged_, ListProcesses());
  for (const pid_t listed : judged_) {
    if (std::ranges::binary_search(judged_before, listed)) continue;
    const pid_t pid = OurNumberFor(listed);
    const std::optional<ProcessStatus> status = StatusOf(pid);
    // The parent counts too, since a process may reset its limits.
    if (!status || !(start_ticks_.contains(status->parent) || FileLockLimit(pid) == mark_))
      continue;
    if (start_ticks_.emplace(pid, status->start_ticks).second) living.push_back(*status);
  }
  std::erase_if(living, [](const ProcessStatus& status) { return status.has_ended; });
  return living;
}

void Descendants::Adopt(pid_t pid) {
  // With the mark of a recorder in another IPC namespace, it came only because the ids agree.
  const uint64_t limit = FileLockLimit(pid).value_or(0);
  if (abi::IsMark(limit) && limit != mark_) return;
  if (const std::optional<ProcessStatus> status = StatusOf(pid)) {
    start_ticks_[pid] = status->start_ticks;
  }
}

bool Descendants::RootHasEnded() const {
  const std::optional<ProcessStatus> status = StatusOf(root_.pid);
  return !status || status->has_ended || status->start_ticks != root_.start_ticks;
}

}  // namespace hookline::recorder
