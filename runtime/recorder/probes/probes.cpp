#include "probes/probes.h"

#include <unistd.h>

#include <utility>

#include "hookline/support/duration.h"
#include "probes/needed_files.h"
#include "probes/probe_choice.h"
#include "probes/probed_process.h"
#include "probes/probed_threads.h"
#include "proc.h"

namespace hookline::recorder {

struct Probes::Parts {
  Parts(CaptureState& capture, std::function<void()> poll_kernel)
      : capture(capture),
        choice(capture, [this] { Prepare(); }),
        threads(capture, std::move(poll_kernel)) {}

  void Prepare();
  std::string ExamineNew();
  ProbeChoice::Modules AllModules();
  ProbedProcess& ProcessOf(pid_t pid) {
    return processes.try_emplace(pid, pid, capture).first->second;
  }
  void TellCost();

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
  pid_t starting = 0;
  uint64_t followed_version = 0;
  size_t followed_modules = 0;
  int64_t review_ns = INT64_MAX;
  bool has_told_cost = false;
};

void Probes::Parts::Prepare() {
  if (!uprobes && refusal.empty()) {
    try {
      sites.emplace(uprobes.emplace());
      capture.probed_threads = &threads;
    } catch (const Error& error) {
      refusal = error.what();
    }
  }
  if (!uprobes) throw Error(refusal);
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
  const size_t count = std::ranges::count_if(choice.functions(), &ProbedFunction::is_on);
  if (count == 0 || std::exchange(has_told_cost, true)) return;
  capture.options.notify(fmt::format("probing {} function{} without hooks, at about {} a call",
                                     count, count == 1 ? "" : "s",
                                     FormatDuration(uprobes->call_cost_ns())));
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
  Update();
}

void Probes::FollowRunning(pid_t pid) {
  for (const stacks::Mapping& mapping : stacks::ReadMappings(ProcessEntry(pid, ""))) {
    NoteMapping(pid, mapping, ProbedProcess::kFromTheStart);
  }
  parts_->starting = pid;
}

void Probes::Fetch() {
  if (!parts_->uprobes) return;
  parts_->dropped = parts_->uprobes->dropped();
  parts_->events = &parts_->uprobes->Read();
}

void Probes::TakeHitsUntil(int64_t ts_ns) {
  Parts& p = *parts_;
  if (p.events == nullptr) return;
  for (; !p.events->empty() && p.events->front().ts_ns <= ts_ns; p.events->pop_front()) {
    const probe_event& event = p.events->front();
    if (const ProbeSite* site = p.sites->Find(event.cookie)) p.threads.Add(event, *site);
  }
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
  if (p.sites) p.ProcessOf(pid).WriteSwitches(*p.sites);
  p.ProcessOf(pid).NoteUnmappedAll();
  p.ended.insert(pid);
}

void Probes::Add(std::span<const Rule> rules) { parts_->choice.Add(rules, parts_->AllModules()); }

void Probes::Update() {
  constexpr int64_t kReviewEveryNs = 100'000'000;
  Parts& p = *parts_;
  std::erase_if(p.ended, [&](pid_t pid) {
    const std::optional<ProcessStatus> status = StatusOf(pid);
    if (status && !status->has_ended) return false;  // It is in `exec`, or still on its way out.
    auto gone = p.processes.extract(pid);
    if (gone && p.uprobes) gone.mapped().Detach(*p.uprobes);
    p.changed.erase(pid);
    return true;
  });
  if (IsWanted()) p.AllModules();
  const uint64_t version = p.capture.selection.version();
  if (p.sites && (version != p.followed_version || NowNs() >= p.review_ns ||
                  p.shelf.opened().size() != p.followed_modules)) {
    for (ProbedFunction& function : p.choice.functions()) {
      function.is_on = p.capture.selection[function.id] == State::kOn;
    }
    const bool is_draining = p.sites->Update(p.choice.functions(), p.shelf.opened());
    p.review_ns = is_draining ? NowNs() + kReviewEveryNs : INT64_MAX;
    p.followed_version = version;
    p.followed_modules = p.shelf.opened().size();
    for (const auto& [pid, process] : p.processes) p.changed.insert(pid);
    p.TellCost();
  }
  for (const pid_t pid : std::exchange(p.changed, {})) {
    if (!p.sites) break;
    p.ProcessOf(pid).Attach(*p.sites, *p.uprobes);
    p.ProcessOf(pid).WriteSwitches(*p.sites);
  }
  if (const auto started = p.processes.find(std::exchange(p.starting, 0));
      started != p.processes.end()) {
    started->second.NoteStarted(NowNs());
  }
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
  for (auto& [pid, process] : p.processes) {
    process.WriteSwitches(*p.sites);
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
