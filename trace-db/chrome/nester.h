#pragma once

#include <vector>

#include "chrome/track_writer.h"

namespace hookline::db::chrome {

enum class Ending : uint8_t { kFinished, kUnfinished, kNever };

struct Zone {
  int64_t ts = 0;
  int64_t end = 0;  // For `Ending::kNever`, its track's last time.
  format::FunctionId function = 0;
  Ending ending = Ending::kFinished;
  int64_t end_rank = 0;  // Where its E event stands among the track's; 0 without one.
};

// Nests one track's zones, which come in order of start, outermost first.
class Nester {
 public:
  // A tool that rounds starts and lengths apart makes overlaps of up to `slack_ns`.
  Nester(format::TraceWriter& writer, format::TrackId track, int64_t slack_ns)
      : writer_(writer, track), slack_ns_(slack_ns) {}

  // Gives the reason if the zone has to be left out.
  std::optional<format::LossReason> Add(Zone zone);
  void Finish();

 private:
  [[nodiscard]] bool Follows(const Zone& zone, const Zone& earlier) const;
  void CloseInnermost();

  TrackWriter writer_;
  int64_t slack_ns_;
  std::vector<Zone> open_;
  int64_t now_ns_ = 0;
};

}  // namespace hookline::db::chrome
