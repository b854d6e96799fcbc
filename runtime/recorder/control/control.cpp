#include "hookline/recorder/control.h"

#include <algorithm>

#include "control/find_program.h"
#include "control/request.h"
#include "functions/catalog.h"
#include "functions/enable_table.h"
#include "functions/literal_selector.h"
#include "hookline/recorder/gpu.h"
#include "hookline/support/error.h"
#include "system/proc.h"

namespace hookline::recorder {
namespace {

std::optional<Segment> AttachLobby(int32_t id) {
  std::optional<Segment> lobby = Segment::Attach(id, sizeof(abi::Lobby));
  if (!lobby || lobby->As<abi::Lobby>().magic != abi::Lobby::kMagic) return std::nullopt;
  return lobby;
}

std::optional<Segment> FindLobby(pid_t pid) {
  for (const int32_t id : MappedSegments(pid)) {
    std::optional<Segment> own = AttachLobby(id);
    if (own && own->Status().shm_cpid == pid) return own;
  }
  // A program without hooks bears only its recorder's mark.
  if (const uint64_t limit = FileLockLimit(pid).value_or(0);
      abi::IsMark(limit) && !ControlOf(pid)) {
    return AttachLobby(static_cast<int32_t>(limit));
  }
  return AttachLobby(FindControl(pid).As<abi::Control>().lobby);
}

Reply AskRecorderOf(pid_t pid, const Request& request) {
  const std::optional<Segment> lobby = FindLobby(pid);
  if (!lobby) Fail("nobody is recording process {0}; start `hookline record --pid {0}`", pid);
  return Ask(*lobby, request);
}

}  // namespace

std::vector<RunningProgram> ListPrograms() {
  std::vector<RunningProgram> programs;
  for (const auto [id, pid] : SegmentsOfSize(abi::Control::kSegmentBytes)) {
    const std::optional<Segment> segment = Segment::Attach(id, abi::Control::kSegmentBytes);
    if (!segment) continue;
    const auto& control = segment->As<abi::Control>();
    const std::optional<std::string> name = ThreadName(pid, pid);
    if (control.magic != abi::Control::kMagic || control.version != abi::kVersion || !name)
      continue;
    const std::optional<Segment> lobby = AttachLobby(control.lobby);
    programs.push_back({pid, *name, CommandLine(pid).value_or(""),
                        lobby ? std::optional(lobby->Status().shm_cpid) : std::nullopt});
  }
  std::ranges::sort(programs, {}, &RunningProgram::pid);
  return programs;
}

std::vector<ListedFunction> ListFunctions(pid_t pid, const Selector& selector) {
  if (const std::optional<Segment> lobby = FindLobby(pid)) {
    return Ask(*lobby, {Verb::kList, selector.text()}).functions;
  }
  const Segment control = FindControl(pid);
  Catalog catalog;
  ForEachModule(control, control.As<abi::Control>().first_module,
                [&](const abi::Module& module) { catalog.GuardsOf(module, pid); });
  return ListMatches(selector, catalog.functions(), [](format::FunctionId) { return State::kOff; });
}

Switched SwitchFunctions(pid_t pid, const Rule& rule) {
  Reply reply =
      AskRecorderOf(pid, {rule.enable ? Verb::kEnable : Verb::kDisable, rule.selector.text()});
  return {.functions = reply.count, .miss = std::move(reply.text)};
}

void EnableFunctions(pid_t pid, const std::vector<std::string>& exact_names) {
  for (const std::string& name : exact_names) {
    const Switched switched = SwitchFunctions(pid, {true, Selector(SelectorForName(name))});
    if (switched.functions == 0) throw Error(switched.miss);
  }
}

void SetSampling(pid_t pid, bool is_on) {
  AskRecorderOf(pid, {is_on ? Verb::kResumeSampling : Verb::kPauseSampling, ""});
}

void RequestGpuFrame(pid_t pid) { AskRecorderOf(pid, {Verb::kGpuFrame, ""}); }

std::string SaveSnapshot(pid_t pid) { return AskRecorderOf(pid, {Verb::kSnapshot, ""}).text; }

}  // namespace hookline::recorder
