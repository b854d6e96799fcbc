#include "probes/probed_process.h"

#include <algorithm>
#include <utility>

namespace hookline::recorder {
namespace {

constexpr const char* kLateMessage =
    "some code ran before its probes could be attached, as in a process that has just forked; "
    "calls from then are missing, and those functions are marked partial";

const SiteSet* WantedIn(const ModuleShelf::Entry& file, const SiteTable& sites) {
  return file.module ? sites.SitesOf(*file.module) : nullptr;
}

}  // namespace

void ProbedProcess::NoteMapped(ModuleShelf::Entry& file, int64_t ts_ns) {
  Use& use = uses_[&file];
  if (use.runs_from_ns) return;
  use.runs_from_ns = ts_ns;
  use.awaits_hold = ts_ns != kNotYet && ts_ns > held_since_ns_;
}

void ProbedProcess::InheritFrom(const ProbedProcess& parent, int64_t ts_ns) {
  for (const auto& [file, use] : parent.uses_) {
    use.runs_from_ns ? NoteMapped(*file, ts_ns) : Foresee(*file);
  }
}

void ProbedProcess::NoteUnmappedAll() {
  std::erase_if(uses_, [](const auto& use) {
    return use.second.runs_from_ns && use.second.version == 0 && !use.second.next_link.valid();
  });
  for (auto& [file, use] : uses_) {
    use.runs_from_ns.reset();
    use.awaits_hold = false;
    use.written.clear();
  }
}

void ProbedProcess::NoteHeld(int64_t ts_ns) {
  is_held_ = true;
  for (auto& [file, use] : uses_) {
    if (std::exchange(use.awaits_hold, false)) use.runs_from_ns = ts_ns + PROBE_LONGEST_HOLD_NS;
  }
}

void ProbedProcess::Settle() {
  is_held_ = false;
  for (auto& [file, use] : uses_) {
    if (use.runs_from_ns) use.runs_from_ns = std::min(*use.runs_from_ns, NowNs());
  }
}

bool ProbedProcess::Attach(const SiteTable& sites, Uprobes& uprobes, bool waits) {
  const SiteSet none;
  // Where exceptions land matters only to a process that has probed functions.
  const bool has_functions = std::ranges::any_of(uses_, [&](const auto& use) {
    const SiteSet* wanted = WantedIn(*use.first, sites);
    return wanted != nullptr && !wanted->functions.empty();
  });
  bool is_done = true;
  bool holds_loader = false;
  for (auto& [file, use] : uses_) {
    const SiteSet* wanted = WantedIn(*file, sites);
    if (wanted == nullptr || !(has_functions || wanted->holds_loader || use.version != 0)) continue;
    if (file->module->HasChanged()) wanted = &none;
    while (use.next_link.valid() || use.version != wanted->version) {
      if (!use.next_link.valid()) StartLink(*file->module, *wanted, use, uprobes);
      if (!waits && use.next_link.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        break;
      TakeLink(*file->module, use, uprobes);
    }
    is_done &= !use.next_link.valid();
    holds_loader |= wanted->holds_loader && use.link;
  }
  held_since_ns_ = holds_loader ? std::min(held_since_ns_, NowNs()) : INT64_MAX;
  return is_done;
}

void ProbedProcess::StartLink(const PlainModule& module, const SiteSet& wanted, Use& use,
                              Uprobes& uprobes) const {
  use.version = wanted.version;
  use.next_link = std::async(std::launch::async, [&module, &uprobes, pid = pid_,
                                                  set = wanted]() mutable {
    if (set.cookies.empty()) return std::shared_ptr<Link>();
    for (uint64_t& cookie : set.cookies) cookie |= uint64_t{set.version} << 32;
    File file = uprobes.Link(module.code().file(), pid, set.offsets, set.cookies);
    const int error = file.descriptor() < 0 ? errno : 0;
    return std::make_shared<Link>(Link{std::move(file), error, NowNs(), std::move(set.functions)});
  });
}

// The new link has come before the old one goes, so that no call falls between them.
void ProbedProcess::TakeLink(const PlainModule& module, Use& use, Uprobes& uprobes) {
  if (auto old = std::exchange(use.link, use.next_link.get())) uprobes.Retire(std::move(old));
  if (const int error = use.link ? use.link->error : 0) {
    use.link.reset();
    if (error != ESRCH) {
      capture_.NotifyOnce(fmt::format("cannot attach probes to {}: {}", module.path(),
                                      std::generic_category().message(error)));
    }
  }
  std::map<format::FunctionId, int64_t> earlier = std::exchange(use.probed_since_ns, {});
  if (!use.link) return;
  for (const format::FunctionId id : use.link->functions) {
    use.probed_since_ns[id] = earlier.try_emplace(id, use.link->since_ns).first->second;
  }
}

// A function whose code could run before its probes were in place was off until then.
void ProbedProcess::WriteSwitches(const SiteTable& sites, bool is_last) {
  std::map<std::pair<int64_t, bool>, std::vector<format::FunctionId>> switches;
  const int64_t now_ns = NowNs();
  for (auto& [file, use] : uses_) {
    const SiteSet* wanted = WantedIn(*file, sites);
    if (wanted == nullptr || !use.runs_from_ns || (use.awaits_hold && !is_last)) continue;
    for (const format::FunctionId id : wanted->functions) {
      if (use.written.contains(id)) continue;
      const auto since = use.probed_since_ns.find(id);
      const bool is_whole =
          since != use.probed_since_ns.end() && since->second <= *use.runs_from_ns;
      use.written[id] = is_whole;
      switches[{std::min(now_ns, *use.runs_from_ns), is_whole}].push_back(id);
      if (!is_whole && *use.runs_from_ns > sites.rules_changed_ns())
        capture_.NotifyOnce(kLateMessage);
    }
    for (auto& [id, is_on] : use.written) {
      const bool was_on = std::exchange(is_on, use.probed_since_ns.contains(id));
      if (was_on != is_on) {
        switches[{now_ns, is_on}].push_back(id);
      }
    }
  }
  for (auto& [change, functions] : switches) {
    capture_.output.Write(format::Switch{.process = capture_.roster.ProcessOf(pid_),
                                         .ts_ns = change.first,
                                         .enabled = change.second,
                                         .functions = std::move(functions)});
  }
}

void ProbedProcess::Detach(Uprobes& uprobes) {
  for (auto& [file, use] : std::exchange(uses_, {})) {
    if (use.link || use.next_link.valid()) uprobes.Retire(std::make_shared<Use>(std::move(use)));
  }
}

}  // namespace hookline::recorder
