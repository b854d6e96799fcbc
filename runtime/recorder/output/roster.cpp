#include "output/roster.h"

#include <utility>

#include "events/tick_clock.h"
#include "system/proc.h"

namespace hookline::recorder {

Roster::KnownProcess& Roster::AddProcess(pid_t pid, std::string name, int64_t ts_ns) {
  KnownProcess& entry = processes_[pid];
  if (entry.record.id != 0) output_.NoteEnded(entry.record);
  entry = {.record = {.pid = static_cast<uint32_t>(pid),
                      .name = std::move(name),
                      .cmdline = CommandLine(pid).value_or("")},
           .since_ns = ts_ns};
  output_.AddProcess(entry.record);
  return entry;
}

Roster::KnownThread& Roster::AddThread(format::ProcessId process, pid_t tid, std::string name,
                                       int64_t ts_ns) {
  KnownThread& entry = threads_[{process, tid}] = {
      .record = {.process = process, .tid = static_cast<uint32_t>(tid), .name = std::move(name)},
      .since_ns = ts_ns};
  output_.AddTrack(entry.record);
  return entry;
}

void Roster::Claim(format::Process& process) {
  KnownProcess& entry = processes_[static_cast<pid_t>(process.pid)];
  process.id = entry.is_claimed ? 0 : entry.record.id;
  output_.AddProcess(process);
  output_.CountInstrumented(process);
  entry = {.record = process, .since_ns = NowNs(), .is_claimed = true};
}

void Roster::Claim(format::Track& track) {
  KnownThread unlisted;
  KnownThread& entry = track.tid != 0 ? threads_[{track.process, track.tid}] : unlisted;
  track.id = entry.is_claimed ? 0 : entry.record.id;
  output_.AddTrack(track);
  output_.CountInstrumented(track);
  entry = {.record = track, .since_ns = NowNs(), .is_claimed = true};
}

void Roster::NoteEnded(const format::Process& process) {
  output_.NoteEnded(process);
  NoteExit(static_cast<pid_t>(process.pid), process.id);
}

void Roster::NoteEnded(const format::Track& track) {
  output_.NoteEnded(track);
  const auto found = threads_.find({track.process, track.tid});
  if (found != threads_.end() && found->second.record.id == track.id) {
    found->second.ended_ns = NowNs();
  }
}

format::ProcessId Roster::ProcessOf(pid_t pid) {
  const auto found = processes_.find(pid);
  if (found != processes_.end()) return found->second.record.id;
  return AddProcess(pid, ThreadName(pid, pid).value_or(""), NowNs()).record.id;
}

format::TrackId Roster::TrackOf(pid_t pid, pid_t tid) {
  const format::ProcessId process = ProcessOf(pid);
  const auto found = threads_.find({process, tid});
  if (found != threads_.end()) return found->second.record.id;
  return AddThread(process, tid, ThreadName(pid, tid).value_or(""), NowNs()).record.id;
}

std::map<pid_t, format::ProcessId> Roster::LivingProcesses() const {
  std::map<pid_t, format::ProcessId> living;
  for (const auto& [pid, entry] : processes_) {
    if (entry.ended_ns == INT64_MAX) living[pid] = entry.record.id;
  }
  return living;
}

// An entry that is newer than the birth is this very thread's, and an older one a namesake's.
format::TrackId Roster::NoteBirth(pid_t pid, pid_t tid, const std::string& name, int64_t ts_ns) {
  const auto known = processes_.find(pid);
  if (tid == pid && (known == processes_.end() || known->second.since_ns < ts_ns)) {
    AddProcess(pid, name, ts_ns);
  }
  const format::ProcessId process = ProcessOf(pid);
  const auto found = threads_.find({process, tid});
  const bool is_known = found != threads_.end() && found->second.since_ns >= ts_ns;
  return (is_known ? found->second : AddThread(process, tid, name, ts_ns)).record.id;
}

void Roster::NoteName(format::ProcessId process, pid_t tid, const std::string& name) {
  const auto found = threads_.find({process, tid});
  if (found == threads_.end() || found->second.is_claimed) return;
  found->second.record.name = name;
  output_.Write(found->second.record);
}

void Roster::NoteExit(format::ProcessId process, pid_t tid, int64_t ts_ns) {
  const auto found = threads_.find({process, tid});
  if (found == threads_.end() || found->second.is_claimed) return;
  found->second.ended_ns = ts_ns;
  output_.NoteEnded(found->second.record);
}

void Roster::NoteExit(pid_t pid, format::ProcessId process) {
  const auto found = processes_.find(pid);
  if (found == processes_.end() || found->second.record.id != process) return;
  found->second.ended_ns = NowNs();
  output_.NoteEnded(found->second.record);
}

void Roster::Tidy() {
  constexpr int64_t kLatestNewsNs = 500'000'000;
  const int64_t past_ns = NowNs() - kLatestNewsNs;
  const auto is_past = [&](const auto& item) { return item.second.ended_ns < past_ns; };
  std::erase_if(threads_, is_past);
  std::erase_if(processes_, is_past);
  // The kernel tells of an `exec` before it has set up the arguments.
  for (auto& [pid, entry] : processes_) {
    if (!entry.record.cmdline.empty() || entry.since_ns < past_ns) continue;
    entry.record.cmdline = CommandLine(pid).value_or("");
    if (!entry.record.cmdline.empty()) output_.Write(entry.record);
  }
}

}  // namespace hookline::recorder
