#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "capture_state.h"
#include "segment.h"

namespace hookline::recorder {

// One process's flags, module by module.
class EnableTable {
 public:
  EnableTable(const Segment& control, const format::Process& process, CaptureState& capture);
  EnableTable(const EnableTable&) = delete;
  EnableTable& operator=(const EnableTable&) = delete;
  // Switches everything off.
  ~EnableTable();

  // Sets the flags of modules loaded since the last call, and lets the program go on.
  void AdoptNewModules();

  [[nodiscard]] std::span<const format::FunctionId> functions_by_flag() const { return functions_; }

 private:
  void Adopt(const abi::Module& module);
  void CheckFrameFunction(const format::Function& function) const;
  void NoteUnnamedModule(const std::string& cause);

  const Segment& control_;
  const format::Process& process_;
  CaptureState& capture_;
  uint32_t modules_end_;
  uint32_t untraceable_modules_ = 0;
  std::vector<format::FunctionId> functions_;
};

}  // namespace hookline::recorder
