// Reads `thread_state`.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "hookline/core/window.h"
#include "sqlite.h"

namespace hookline::db {

enum class Activity : uint8_t { kRunning, kRunnable, kBlocked };

struct StateRow {
  core::Window part;  // Of it, that lies in the window.
  Activity activity;
  std::string_view cause;
  int64_t cpu;

  [[nodiscard]] int64_t dur() const { return part.to_ts - part.from_ts; }
  [[nodiscard]] int64_t middle_ts() const { return part.from_ts + (dur() / 2); }
};

class StateReader {
 public:
  explicit StateReader(const Connection& connection)
      : select_(connection, R"(
          SELECT ts, dur, state, cause, cpu FROM thread_state WHERE thread_id = ?1 AND ts < ?3 AND
            ts >= coalesce((SELECT max(ts) FROM thread_state WHERE thread_id = ?1 AND ts <= ?2), ?2)
          ORDER BY ts)") {}

  // In order of time.
  void ForEach(const core::Window& window, const std::function<void(const StateRow&)>& visit) {
    for (select_.Bind(window.thread_id, window.from_ts, window.to_ts); select_.Step();) {
      const std::string_view state = select_.Bytes(2);
      const StateRow row = {window.Clip(select_.Int(0), select_.Int(1)),
                            state == "Running" ? Activity::kRunning
                            : state == "R"     ? Activity::kRunnable
                                               : Activity::kBlocked,
                            select_.Bytes(3), select_.Int(4)};
      if (row.dur() > 0) visit(row);
    }
  }

 private:
  Statement select_;
};

}  // namespace hookline::db
