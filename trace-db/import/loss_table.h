#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "hookline/format/records.h"
#include "loss_reasons.h"
#include "sqlite.h"

namespace hookline::db {

struct LossRow {
  std::optional<format::TrackId> thread_id;
  int64_t ts = 0;
  int64_t dur = 0;
  std::optional<uint64_t> events;
  std::string_view reason;
};

class LossTable {
 public:
  explicit LossTable(const Connection& connection)
      : insert_(connection, "INSERT INTO loss VALUES (?, ?, ?, ?, ?)") {}

  void Add(const LossRow& row) {
    insert_.Run(row.thread_id, row.ts, row.dur, row.events, row.reason);
  }

 private:
  Statement insert_;
};

}  // namespace hookline::db
