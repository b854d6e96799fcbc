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
  // Each call of this function costs as much as so many zones of hooks.
  void Weigh(format::FunctionId function, int64_t zones);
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

  [[nodiscard]] int64_t WeightOf(const PairedZone& zone) const;
  void AddCalls(const ZoneBatch& batch);
  void AddIntervals(const ZoneBatch& batch);

  const Connection& connection_;
  Sorter<Found> found_;
  Statement insert_cut_;
  format::FrameMode mode_ = format::FrameMode::kNone;
  std::unordered_map<format::TrackId, Call> last_calls_;
  std::unordered_map<format::FunctionId, int64_t> weights_;
};

}  // namespace hookline::db
