#pragma once

#include <cstdint>
#include <vector>

#include "system/segment.h"

namespace hookline::recorder {

// The recorder's side of `abi::Lobby`.
class Lobby {
 public:
  Lobby();

  // The control segments that have rung since the last call.
  std::vector<int32_t> TakeCallers();
  // Since when new processes and modules have started without waiting; 0 if they have not.
  [[nodiscard]] int64_t TakeGivenUpNs() const;
  // Whether a process has rung, since the last call, that could not make a control segment.
  [[nodiscard]] bool TakeCallersWithoutSegment() const;
  // Returns early if one rings.
  void Sleep(int64_t duration_ns) const;

  [[nodiscard]] const Segment& segment() const { return segment_; }

 private:
  Segment segment_;
  uint32_t answered_rings_ = 0;
};

}  // namespace hookline::recorder
