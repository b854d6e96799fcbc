#pragma once

#include <cstdint>
#include <functional>
#include <tuple>
#include <unordered_map>

#include "hookline/format/records.h"
#include "import/sorter.h"
#include "import/zone_batch.h"
#include "sqlite.h"

namespace hookline::db {

// Writes `frame` and `unfinished_frame`. For marked frames, it notes in the temporary table
// `cut_short` when each thread's recording last stopped inside a zone.
class FrameSink {
 public:
  explicit FrameSink(const Connection& connection);

  void set_mode(format::FrameMode mode) { mode_ = mode; }
  void Add(const ZoneBatch& batch);
  // Call it once `function` and `loss` are complete. Without it there are no frames.
  void Finish(uint32_t zone_cost_ps, const std::function<void()>& now_and_then);

 private:
  struct Call {
    format::FunctionId function_id = 0;
    int64_t ts = 0;
    int64_t zone_id = 0;
    int64_t zones = 0;  // So far, in the frame that it began.
  };

  struct Found {
    Call call;
    format::TrackId thread_id;
    bool unfinished;
    int64_t dur;

    [[nodiscard]] auto Order() const { return std::tie(call.ts, call.zone_id); }
  };

  void AddCalls(const ZoneBatch& batch);
  void AddIntervals(const ZoneBatch& batch);

  const Connection& connection_;
  Sorter<Found> found_;
  Statement insert_cut_;
  format::FrameMode mode_ = format::FrameMode::kNone;
  std::unordered_map<format::TrackId, Call> last_calls_;
};

}  // namespace hookline::db
