#pragma once

#include "sqlite.h"

namespace hookline::db {

// The capture's length, less the gaps of an excerpt.
inline int64_t RecordedDur(const Connection& connection) {
  return connection
      .QueryInt(R"(
        SELECT dur - (SELECT total(dur) FROM loss WHERE thread_id IS NULL AND reason = 'left_out')
        FROM capture)")
      .value_or(0);
}

}  // namespace hookline::db
