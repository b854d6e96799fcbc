#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "capture_state.h"
#include "system/segment.h"

namespace hookline::recorder {

// Calls `visit` for each whole module from the offset `from` on. Returns where the next will be.
uint32_t ForEachModule(const Segment& control, uint32_t from,
                       const std::function<void(const abi::Module&)>& visit);

// Keeps one process's flags as the selection wants them, and records each change.
class EnableTable {
 public:
  EnableTable(const Segment& control, const format::Process& process, CaptureState& capture);
  EnableTable(const EnableTable&) = delete;
  EnableTable& operator=(const EnableTable&) = delete;
  // Switches everything off.
  ~EnableTable();

  // Also takes in new modules, and then lets the program go on.
  void Update();
  void FollowSelection();
  // After the program has switched its own flags off.
  void Restore();
  // Called, while the program waits, for each new module that sends copies of its stack.
  void OnStackSites(std::function<void()> handler) { on_stack_sites_ = std::move(handler); }
  // Gives the flag of the note of this name a new value above 1. False if there is none.
  bool Signal(std::string_view note_name);

  [[nodiscard]] std::span<const format::FunctionId> functions_by_flag() const { return functions_; }
  [[nodiscard]] std::string_view NoteName(uint32_t flag_id) const;

 private:
  enum class Flag : uint8_t { kOff, kOn, kUnset };

  void Adopt(const abi::Module& module);
  void Store(size_t flag, bool on) const;
  void CheckFrameFunction(const format::Function& function) const;
  void NoteUnnamedModule(const std::string& cause);

  const Segment& control_;
  const format::Process& process_;
  CaptureState& capture_;
  uint32_t modules_end_;
  std::function<void()> on_stack_sites_;
  uint32_t untraceable_modules_ = 0;
  uint32_t signals_ = 0;
  uint64_t followed_version_ = 0;
  std::vector<format::FunctionId> functions_;  // By flag id.
  std::unordered_map<uint32_t, const std::string*> note_names_;
  std::vector<std::pair<uint32_t, Flag>> flags_;  // Each id that is in use, and what we stored.
};

}  // namespace hookline::recorder
