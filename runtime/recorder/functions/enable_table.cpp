#include "functions/enable_table.h"

#include <array>
#include <utility>

#include "hookline/selector/advice.h"
#include "hookline/support/error.h"

namespace hookline::recorder {

uint32_t ForEachModule(const Segment& control, uint32_t from,
                       const std::function<void(const abi::Module&)>& visit) {
  const uint32_t end =
      std::min<size_t>(control.As<abi::Control>().modules_end, abi::Control::kSegmentBytes);
  while (from + sizeof(abi::Module) <= end && from % alignof(abi::Module) == 0) {
    const abi::Module module = control.As<abi::Module>(from);  // A copy cannot change.
    if (module.flags_begin <= from || module.flags_end <= module.flags_begin ||
        module.flags_end > end) {
      break;
    }
    visit(module);
    from = module.flags_end;
  }
  return std::max(from, end);
}

EnableTable::EnableTable(const Segment& control, const format::Process& process,
                         CaptureState& capture)
    : control_(control),
      process_(process),
      capture_(capture),
      modules_end_(control.As<abi::Control>().first_module) {}

EnableTable::~EnableTable() {
  for (const auto& [id, flag] : flags_) Store(id, false);
}

void EnableTable::Store(size_t flag, bool on) const {
  control_.As<std::atomic<uint8_t>>(flag).store(on ? 1 : 0, std::memory_order_release);
}

void EnableTable::Update() {
  auto& control = control_.As<abi::Control>();
  if (std::exchange(untraceable_modules_, control.untraceable_modules) != untraceable_modules_) {
    NoteUnnamedModule(fmt::format("process {} could not share a module's flags", process_.pid));
  }
  const uint32_t known_end = modules_end_;
  modules_end_ = ForEachModule(control_, known_end, [this](auto& module) { Adopt(module); });
  const bool grew = modules_end_ != known_end;
  if (grew || followed_version_ != capture_.selection.version()) FollowSelection();
  if (!grew) return;
  capture_.budget.Watch(NowNs());
  control.modules_seen_end = modules_end_;
  WakeAll(control.modules_seen_end);
}

std::string_view EnableTable::NoteName(uint32_t flag_id) const {
  const auto found = note_names_.find(flag_id);
  return found != note_names_.end() ? *found->second : std::string_view();
}

void EnableTable::Restore() {
  for (const auto& [id, flag] : flags_) Store(id, flag == Flag::kOn);
}

bool EnableTable::Signal(std::string_view note_name) {
  for (const auto& [flag, name] : note_names_) {
    if (*name != note_name) continue;
    control_.As<std::atomic<uint8_t>>(flag) = 2 + (signals_++ % 254);
    return true;
  }
  return false;
}

void EnableTable::Adopt(const abi::Module& module) {
  const std::vector<Guard>* guards = nullptr;
  try {
    guards = &capture_.catalog.GuardsOf(module, static_cast<pid_t>(process_.pid));
  } catch (const Error& error) {
    NoteUnnamedModule(error.what());
  }
  std::vector<format::Function> news;
  for (format::Function* function : capture_.catalog.TakeNews()) {
    capture_.selection.Admit(*function);
    CheckFrameFunction(*function);
    news.push_back(*function);
  }
  capture_.output.AddFunctions(news);
  if (guards == nullptr) return;

  const auto copies_stack = [](const Guard& guard) {
    return guard.note_name != nullptr && *guard.note_name == HOOKLINE_STACK_SITE;
  };
  if (on_stack_sites_ && std::ranges::any_of(*guards, copies_stack)) on_stack_sites_();
  functions_.resize(module.flags_end);
  for (const Guard& guard : *guards) {
    if (guard.flag_index >= module.flags_end - module.flags_begin) continue;
    functions_[module.flags_begin + guard.flag_index] = guard.function;
    if (guard.note_name != nullptr)
      note_names_[module.flags_begin + guard.flag_index] = guard.note_name;
    flags_.emplace_back(module.flags_begin + guard.flag_index, Flag::kUnset);
  }
}

void EnableTable::FollowSelection() {
  followed_version_ = capture_.selection.version();
  const format::Switch common = {.process = process_.id, .ts_ns = NowNs()};
  std::array<format::Switch, 3> switches = {common, common, common};
  auto& [on, off, muted] = switches;
  on.enabled = muted.by_budget = true;
  for (auto& [id, flag] : flags_) {
    const bool is_note = functions_[id] == 0;
    const State state = is_note ? State::kOn : capture_.selection[functions_[id]];
    const Flag wanted = state == State::kOn || state == State::kAuto ? Flag::kOn : Flag::kOff;
    if (std::exchange(flag, wanted) == wanted) continue;
    Store(id, wanted == Flag::kOn);
    if (is_note) continue;
    (wanted == Flag::kOn      ? on
     : state == State::kMuted ? muted
                              : off)
        .functions.push_back(functions_[id]);
  }
  for (const format::Switch& each : switches) {
    if (!each.functions.empty()) capture_.output.Write(each);
  }
}

void EnableTable::CheckFrameFunction(const format::Function& function) const {
  if (!function.has_unguarded_copies || !capture_.selection.IsFrame(function.id)) return;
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
