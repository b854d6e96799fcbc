#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "hookline/db/database.h"

namespace hookline::db {

enum class Verdict : uint8_t { kPass, kOver, kCannotJudge };

struct P99Check {
  Verdict verdict = Verdict::kCannotJudge;
  int64_t frames = 0;
  int64_t frames_over = 0;         // Those longer than the limit.
  std::optional<int64_t> p99_dur;  // Of the recorded frames, if there are any.
  std::string reason;              // Why it cannot judge, and what would help.
};

// Passes if the exact P99 frame time is at most `limit_ns`. It gives a verdict only if that would
// hold whatever the frames were that the capture may have missed.
P99Check CheckP99(const Database& database, int64_t limit_ns);

}  // namespace hookline::db
