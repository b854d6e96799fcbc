#pragma once

// Losses that no one thread is to blame for.

#include <algorithm>
#include <string>

#include "capture_state.h"

namespace hookline::recorder {

// `since_ns` may come from a program, and so be anything.
inline void AddLossUntilNow(TraceOutput& output, format::LossReason reason, int64_t since_ns,
                            uint64_t events = 0) {
  const int64_t now_ns = NowNs();
  const int64_t ts_ns = std::clamp<int64_t>(since_ns, 0, now_ns);
  output.AddLoss(
      {.ts_ns = ts_ns, .duration_ns = now_ns - ts_ns, .events = events, .reason = reason});
}

inline void NoteUnfollowed(CaptureState& capture, int64_t since_ns, const std::string& message) {
  capture.NotifyOnce(message);
  AddLossUntilNow(capture.output, format::LossReason::kUnfollowed, since_ns);
}

}  // namespace hookline::recorder
