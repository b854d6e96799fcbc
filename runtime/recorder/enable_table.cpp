#include "enable_table.h"

#include <array>
#include <utility>

#include "hookline/selector/advice.h"
#include "hookline/support/error.h"

namespace hookline::recorder {

EnableTable::EnableTable(const Segment& control, const format::Process& process,
                         CaptureState& capture)
    : control_(control),
      process_(process),
      capture_(capture),
      modules_end_(control.As<abi::Control>().first_module) {}

EnableTable::~EnableTable() {
  for (size_t flag = 0; flag < functions_.size(); ++flag) {
    if (functions_[flag] != 0)
      control_.As<std::atomic<uint8_t>>(flag).store(0, std::memory_order_relaxed);
  }
}

void EnableTable::AdoptNewModules() {
  auto& control = control_.As<abi::Control>();
  if (std::exchange(untraceable_modules_, control.untraceable_modules) != untraceable_modules_) {
    NoteUnnamedModule(fmt::format("process {} could not share a module's flags", process_.pid));
  }
  const uint32_t end = std::min<size_t>(control.modules_end, abi::Control::kSegmentBytes);
  if (modules_end_ >= end) return;
  while (modules_end_ + sizeof(abi::Module) <= end && modules_end_ % alignof(abi::Module) == 0) {
    const abi::Module module = control_.As<abi::Module>(modules_end_);  // A copy cannot change.
    if (module.flags_begin <= modules_end_ || module.flags_end <= module.flags_begin ||
        module.flags_end > end) {
      break;
    }
    Adopt(module);
    modules_end_ = module.flags_end;
  }
  modules_end_ = end;
  control.modules_seen_end = end;
  WakeAll(control.modules_seen_end);
}

void EnableTable::Adopt(const abi::Module& module) {
  const std::vector<Guard>* guards = nullptr;
  try {
    guards = &capture_.catalog.GuardsOf(module, static_cast<pid_t>(process_.pid));
  } catch (const Error& error) {
    return NoteUnnamedModule(error.what());
  }
  const std::vector<format::Function> news = capture_.catalog.TakeNews();
  for (const format::Function& function : news) CheckFrameFunction(function);
  capture_.output.AddFunctions(news);

  // Chosen first and set afterwards, so that a running program's functions come on together.
  std::array<format::Switch, 2> switches;
  std::vector<uint32_t> flags_on;
  functions_.resize(module.flags_end);
  for (const Guard& guard : *guards) {
    if (guard.flag_index >= module.flags_end - module.flags_begin) continue;
    const bool on = capture_.selection.Wants(capture_.catalog[guard.function]);
    const uint32_t flag = module.flags_begin + guard.flag_index;
    functions_[flag] = guard.function;
    switches[on ? 1 : 0].functions.push_back(guard.function);
    if (on) flags_on.push_back(flag);
    if (!on) control_.As<std::atomic<uint8_t>>(flag).store(0, std::memory_order_relaxed);
  }
  switches[1].enabled = true;
  for (format::Switch& each : switches) {
    each.process = process_.id;
    each.ts_ns = NowNs();
    if (!each.functions.empty()) capture_.output.Write(each);
  }
  for (const uint32_t flag : flags_on) {
    control_.As<std::atomic<uint8_t>>(flag).store(1, std::memory_order_release);
  }
}

void EnableTable::CheckFrameFunction(const format::Function& function) const {
  if (!function.has_unguarded_copies || !capture_.selection.IsFrame(function)) return;
  const std::string message = WhyInlinedIsNoFrame(function.name);
  // Once there is something to lose, the recording goes on; frames can be chosen again at import.
  if (capture_.output.totals().threads == 0) throw Refusal(message);
  capture_.options.notify(message);
}

void EnableTable::NoteUnnamedModule(const std::string& cause) {
  capture_.options.notify(cause + ", so its functions stay off");
  capture_.output.AddLoss({.ts_ns = NowNs(), .reason = format::LossReason::kUnnamedModule});
}

}  // namespace hookline::recorder
