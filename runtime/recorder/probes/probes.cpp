#include "probes/probes.h"

#include <unistd.h>

#include <utility>

#include "hookline/support/duration.h"
#include "probes/needed_files.h"
#include "probes/probe_choice.h"
#include "probes/probed_process.h"
#include "probes/probed_threads.h"
#include "system/proc.h"

namespace hookline::recorder {

struct Probes::Parts {
  Parts(CaptureState& capture, std::function<void()> poll_kernel)
      : capture(capture),
        choice(capture, [this] { return Prepare(); }),
        threads(capture, std::move(poll_kernel)) {}

  bool TryToPrepare();
  HitCosts Prepare();
  void ForgetEnded();
  void FollowChoice();
  std::string ExamineNew();
  ProbeChoice::Modules AllModules();
  ProbedProcess& ProcessOf(pid_t pid) {
    return processes.try_emplace(pid, pid, capture).first->second;
  }
  void TellCost();
  void TellOfEarlyEnds();

  CaptureState& capture;
  ModuleShelf shelf;
  ProbeChoice choice;
  ProbedThreads threads;
  std::optional<Uprobes> uprobes;
  std::string refusal;
  std::optional<SiteTable> sites;
  std::deque<probe_event>* events = nullptr;
  uint32_t dropped = 0;
  std::vector<ModuleShelf::Entry*> foreseen;
  std::map<pid_t, ProbedProcess> processes;
  std::set<pid_t> changed;
  std::set<pid_t> ended;
  int64_t seen_ns = 0;  // The kernel's word has come up to this time.
  bool holds_loader = false;
  uint64_t followed_version = 0;
  size_t followed_modules = 0;
  int64_t review_ns = INT64_MAX;
  bool has_told_cost = false;
};

bool Probes::Parts::TryToPrepare() {
  if (!uprobes && refusal.empty()) {
    try {
      sites.emplace(uprobes.emplace());
      capture.probed_threads = &threads;
    } catch (const Error& error) {
      refusal = error.what();
    }
  }
  return uprobes.has_value();
}

HitCosts Probes::Parts::Prepare() {
  if (!TryToPrepare()) throw Error(refusal);
  return uprobes->costs();
}

std::string Probes::Parts::ExamineNew() {
  const std::vector<PlainModule*> news = shelf.OpenNew();
  return news.empty() ? "" : choice.Examine(news);
}

ProbeChoice::Modules Probes::Parts::AllModules() {
  if (const std::string message = ExamineNew(); !message.empty()) capture.NotifyOnce(message);
  return shelf.opened();
}

void Probes::Parts::TellCost() {
  std::multiset<uint32_t> costs_ns;
  for (const ProbedFunction& function : choice.functions()) costs_ns.insert(function.cost_ns);
  if (costs_ns.empty() || std::exchange(has_told_cost, true)) return;
  const std::string least = FormatDuration(*costs_ns.begin());
  const std::string most = FormatDuration(*costs_ns.rbegin());
  capture.options.notify(fmt::format("probing {} function{} without hooks, at about {} a call",
                                     costs_ns.size(), costs_ns.size() == 1 ? "" : "s",
                                     least == most ? most : least + " to " + most));
}

void Probes::Parts::TellOfEarlyEnds() {
  std::vector<format::FunctionId> ids;
  for (const ProbedFunction& function : choice.functions()) {
    if (function.has_ended_early) ids.push_back(function.id);
  }
  if (ids.empty()) return;
  const auto frame =
      std::ranges::find_if(ids, [&](auto id) { return capture.selection.IsFrame(id); });
  capture.options.notify(
      fmt::format("some zones of '{}'{} end early, at a tail call that probes cannot follow",
                  capture.catalog.functions()[(frame != ids.end() ? *frame : ids.front()) - 1].name,
                  ids.size() > 1 ? fmt::format(" and {} more", ids.size() - 1) : ""));
}

Probes::Probes(CaptureState& capture, std::function<void()> poll_kernel)
    : parts_(std::make_unique<Parts>(capture, std::move(poll_kernel))) {}

Probes::~Probes() {
  parts_->capture.probed_threads = nullptr;
  if (!parts_->uprobes) return;
  for (auto& [pid, process] : parts_->processes) process.Detach(*parts_->uprobes);
}

bool Probes::IsWanted() const { return parts_->choice.IsLooking(); }

void Probes::Foresee(const Launch& launch) {
  Parts& p = *parts_;
  if (!IsWanted()) return;
  const auto foresee = [&](const std::string& path) {
    if (ModuleShelf::Entry* file = p.shelf.Add(path)) p.foreseen.push_back(file);
  };
  // A later word may be the real program, as after `env` or `taskset`.
  foresee(launch.path);
  for (const std::string& word : launch.command) {
    if (word.find('/') != std::string::npos && access(word.c_str(), X_OK) == 0) foresee(word);
  }
  for (const Rule& rule : p.capture.options.rules) {
    if (rule.selector.kind() == Selector::Kind::kModule) foresee(rule.selector.pattern());
  }
  p.choice.NoteHooks(p.shelf.OpenNew());
  if (IsWanted()) std::ranges::for_each(ListNeededFiles(launch), foresee);
  p.shelf.OpenNew();
  if (const std::string refusal = p.choice.Examine(p.shelf.opened()); !refusal.empty()) {
    throw Error(refusal);
  }
}

void Probes::FollowLaunched(pid_t pid) {
  for (ModuleShelf::Entry* file : parts_->foreseen) parts_->ProcessOf(pid).Foresee(*file);
  parts_->changed.insert(pid);
  Update(/*waits=*/true);
}

void Probes::FollowRunning(pid_t pid) {
  for (const stacks::Mapping& mapping : stacks::ReadMappings(ProcessEntry(pid, ""))) {
    NoteMapping(pid, mapping, ProbedProcess::kNotYet);
  }
  if (const std::string refusal = IsWanted() ? parts_->ExamineNew() : ""; !refusal.empty())
    throw Error(refusal);
  Update(/*waits=*/true);
}

void Probes::Fetch() {
  if (!parts_->uprobes) return;
  parts_->threads.ReadClocks();
  parts_->dropped = parts_->uprobes->dropped();
  parts_->events = &parts_->uprobes->Read();
}

void Probes::TakeHitsUntil(int64_t ts_ns) {
  Parts& p = *parts_;
  if (p.events == nullptr) return;
  for (; !p.events->empty() && p.events->front().ts_ns <= ts_ns; p.events->pop_front()) {
    const probe_event& event = p.events->front();
    if ((event.cookie & PROBE_HOLDS) != 0) {
      p.ProcessOf(event.pid).NoteHeld(event.ts_ns);
      p.changed.insert(event.pid);
    } else if (const ProbeSite* site = p.sites->Find(event.cookie)) {
      p.threads.Add(event, *site);
    }
  }
  p.seen_ns = ts_ns;
  if (p.events->empty()) p.threads.NoteDropped(p.dropped, NowNs());
}

void Probes::NoteMapping(pid_t pid, const stacks::Mapping& mapping, int64_t ts_ns) {
  if (mapping.inode == 0) return;
  parts_->ProcessOf(pid).NoteMapped(parts_->shelf.Add(pid, mapping), ts_ns);
  parts_->changed.insert(pid);
  parts_->ended.erase(pid);
}

void Probes::NoteFork(pid_t pid, pid_t parent, int64_t ts_ns) {
  Parts& p = *parts_;
  if (auto namesake = p.processes.extract(pid); namesake && p.uprobes) {
    namesake.mapped().Detach(*p.uprobes);
  }
  p.ProcessOf(pid).InheritFrom(p.ProcessOf(parent), ts_ns);
  p.changed.insert(pid);
  p.ended.erase(pid);
}

void Probes::NoteThreadExit(format::ProcessId process, pid_t tid, const std::string& name,
                            int64_t ts_ns) {
  parts_->threads.NoteExit(process, tid, name, ts_ns);
}

void Probes::NoteProcessExit(pid_t pid) {
  Parts& p = *parts_;
  if (p.sites) p.ProcessOf(pid).WriteSwitches(*p.sites, /*is_last=*/true);
  p.ProcessOf(pid).NoteUnmappedAll();
  p.ended.insert(pid);
}

void Probes::Add(std::span<const Rule> rules) {
  parts_->choice.Add(rules, parts_->AllModules());
  if (parts_->sites) parts_->sites->NoteNewRule();
}

void Probes::Parts::ForgetEnded() {
  std::erase_if(ended, [&](pid_t pid) {
    const std::optional<ProcessStatus> status = StatusOf(pid);
    if (status && !status->has_ended) return false;  // It is in `exec`, or still on its way out.
    auto gone = processes.extract(pid);
    if (gone && uprobes) gone.mapped().Detach(*uprobes);
    changed.erase(pid);
    return true;
  });
}

void Probes::Parts::FollowChoice() {
  constexpr int64_t kReviewEveryNs = 100'000'000;
  if (choice.IsLooking()) AllModules();
  const bool holds = choice.AwaitsCode() && TryToPrepare();
  const uint64_t version = capture.selection.version();
  if (!sites || (version == followed_version && holds == holds_loader && NowNs() < review_ns &&
                 shelf.opened().size() == followed_modules)) {
    return;
  }
  for (ProbedFunction& function : choice.functions()) {
    function.is_on = capture.selection[function.id] == State::kOn;
  }
  const bool is_draining = sites->Update(choice.functions(), shelf.opened(), holds);
  review_ns = is_draining ? NowNs() + kReviewEveryNs : INT64_MAX;
  holds_loader = holds;
  followed_version = version;
  followed_modules = shelf.opened().size();
  for (const auto& [pid, process] : processes) changed.insert(pid);
  TellCost();
}

void Probes::Update(bool waits) {
  Parts& p = *parts_;
  p.ForgetEnded();
  if (p.processes.empty()) return;
  p.FollowChoice();
  bool may_release = true;
  for (const pid_t pid : std::exchange(p.changed, {})) {
    ProbedProcess& process = p.ProcessOf(pid);
    if (p.sites && !process.Attach(*p.sites, *p.uprobes, waits)) {
      p.changed.insert(pid);
      may_release &= !process.is_held();
      continue;
    }
    if (p.sites) process.WriteSwitches(*p.sites);
    process.Settle();
  }
  if (p.uprobes && may_release) p.uprobes->Release(p.seen_ns);
}

size_t Probes::Feed(int64_t until_ns) {
  if (!parts_->uprobes) return 0;
  parts_->threads.CatchUp();
  return parts_->threads.Feed(until_ns);
}

void Probes::Flush() { parts_->threads.Flush(); }

void Probes::Finish(int64_t ts_ns) {
  Parts& p = *parts_;
  p.threads.Finish(ts_ns);
  if (!p.uprobes) return;
  p.uprobes->Release(INT64_MAX);
  p.TellOfEarlyEnds();
  const std::deque<ProbedFunction>& functions = p.choice.functions();
  if (std::ranges::any_of(functions, &ProbedFunction::is_on) &&
      std::ranges::none_of(functions, &ProbedFunction::was_called)) {
    p.capture.options.notify("no probed function was called; calls that were inlined are not seen");
  }
  for (auto& [pid, process] : p.processes) {
    process.WriteSwitches(*p.sites, /*is_last=*/true);
    process.Detach(*p.uprobes);
  }
}

std::vector<ListedFunction> Probes::ListUnprobed(const Selector& selector) {
  return parts_->choice.ListUnprobed(selector, parts_->AllModules());
}

std::string Probes::DescribeMiss(const Selector& selector, bool is_live) {
  return parts_->choice.DescribeMiss(selector, parts_->AllModules(), is_live);
}

}  // namespace hookline::recorder
