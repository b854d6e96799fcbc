#pragma once

#include <cstdint>
#include <unordered_map>

#include "hookline/format/records.h"
#include "import/zone_batch.h"
#include "sqlite.h"

namespace hookline::db {

// Writes `frame` and `unfinished_frame`.
class FrameSink {
 public:
  explicit FrameSink(const Connection& connection);

  void set_mode(format::FrameMode mode) { mode_ = mode; }
  void Add(const ZoneBatch& batch);
  // Call it once `function` and `loss` are complete. Without it there are no frames.
  void Finish(uint32_t zone_cost_ps);

 private:
  struct Call {
    format::FunctionId function_id = 0;
    int64_t ts = 0;
    int64_t zone_id = 0;
    int64_t zones = 0;  // So far, in the frame that it began.
  };

  void AddCalls(const ZoneBatch& batch);
  void AddIntervals(const ZoneBatch& batch);

  const Connection& connection_;
  Statement insert_;
  format::FrameMode mode_ = format::FrameMode::kNone;
  std::unordered_map<format::TrackId, Call> last_calls_;
};

}  // namespace hookline::db
