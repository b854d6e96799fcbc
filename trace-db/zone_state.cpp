#include "zone_state.h"

#include <fmt/format.h>

namespace hookline::db {

void AddStateViews(const Connection& connection) {
  // Each column is a query of its own, so that a condition on the view reaches `zone`.
  const auto time_in = [](std::string_view states) {
    return fmt::format(R"(
      (SELECT CAST(total(max(0, min(s.ts + s.dur, z.ts + z.dur) - max(s.ts, z.ts))) AS INTEGER)
       FROM thread_state s WHERE s.thread_id = z.thread_id AND s.state IN ({}) AND s.ts < z.ts + z.dur
         AND s.ts >= coalesce((SELECT max(ts) FROM thread_state
                               WHERE thread_id = z.thread_id AND ts <= z.ts), z.ts)))",
                       states);
  };
  for (const std::string_view table : {"zone", "frame"}) {
    connection.Execute(fmt::format(
        "CREATE TEMP VIEW {0}_state AS SELECT z.*, {1} AS running_dur, {2} AS runnable_dur, {3} AS "
        "blocked_dur FROM {0} z",
        table, time_in("'Running'"), time_in("'R'"), time_in("'S', 'D'")));
  }
}

}  // namespace hookline::db
