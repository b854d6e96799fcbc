#include "hookline/db/check.h"

#include <fmt/core.h>

#include <algorithm>

#include "hookline/core/percentile.h"
#include "hookline/db/summary.h"
#include "sqlite.h"

namespace hookline::db {
namespace {

// With fewer, the P99 is simply the slowest frame.
constexpr int64_t kFewestFrames = 100;

// Losses on other threads do not matter when a single thread runs the frames. A frame needs at
// least one event; one more covers the frame that the loss cut into.
constexpr const char* kSelectLossesSql = R"(
  WITH frame_thread AS (SELECT thread_id FROM frame UNION SELECT thread_id FROM unfinished_frame)
  SELECT group_concat(DISTINCT reason), total(events + 1),
         max(events IS NULL OR (events = 0 AND reason = 'dropped'))
  FROM loss
  WHERE reason NOT IN ('stall', 'unnamed_module') AND
        (thread_id IS NULL OR thread_id IN frame_thread OR (SELECT count(*) FROM frame_thread) > 1))";

bool P99IsOver(int64_t frames_over, int64_t frames) {
  return frames_over > frames - core::NearestRank(99, frames);
}

// Why frames that the capture lacks could change the verdict; empty if they could not.
std::string Doubt(const Connection& connection, const P99Check& check, int64_t limit_ns) {
  Statement losses(connection, kSelectLossesSql);
  losses.Step();
  if (losses.Int(2) != 0) {
    return fmt::format("an unknown number of frames is missing (loss: {}); record again",
                       losses.Bytes(0));
  }
  constexpr int64_t kPlenty = int64_t{1} << 60;
  const int64_t lost = std::min(losses.Int(1), kPlenty);
  // The frame that was running when the capture stopped is no evidence, unless it was already late.
  const int64_t late =
      connection.QueryInt("SELECT count(*) FROM unfinished_frame WHERE dur > ?", limit_ns)
          .value_or(0);
  const bool over = P99IsOver(check.frames_over, check.frames);
  if (over ? P99IsOver(check.frames_over, check.frames + lost)
           : !P99IsOver(check.frames_over + lost + late, check.frames + lost + late)) {
    return "";
  }
  if (lost == 0) {
    return fmt::format("unfinished frames that were already over the limit ({}) would tip the P99",
                       late);
  }
  return fmt::format(
      "up to {} frames are missing (loss: {}), which could change the verdict; record fewer "
      "functions, with --enable",
      lost, losses.Bytes(0));
}

}  // namespace

P99Check CheckP99(const Database& database, int64_t limit_ns) {
  const Connection& connection = database.connection();
  P99Check check = {.frames = CountFrames(database)};
  if (check.frames == 0) {
    check.reason = "there are no frames: " + WhyNoFrames(database);
    return check;
  }
  check.p99_dur = database.FramePercentile(99);
  check.frames_over =
      connection.QueryInt("SELECT count(*) FROM frame WHERE dur > ? AND NOT settling", limit_ns)
          .value_or(0);
  check.reason = check.frames < kFewestFrames
                     ? fmt::format("a P99 needs at least {} frames, and this has {}; record longer",
                                   kFewestFrames, check.frames)
                     : Doubt(connection, check, limit_ns);
  if (check.reason.empty()) {
    check.verdict = P99IsOver(check.frames_over, check.frames) ? Verdict::kOver : Verdict::kPass;
  }
  return check;
}

}  // namespace hookline::db
