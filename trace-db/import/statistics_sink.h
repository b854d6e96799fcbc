#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <limits>
#include <vector>

#include "import/duration_histograms.h"
#include "import/function_table.h"
#include "import/zone_batch.h"
#include "sqlite.h"

namespace hookline::db {

// Writes `function_stats`.
class StatisticsSink {
 public:
  StatisticsSink(const Connection& connection, const FunctionTable& functions)
      : connection_(connection), functions_(functions), histograms_(connection) {}

  void Add(const ZoneBatch& batch);
  // Call it once `function` is complete.
  void Finish();

 private:
  // The sums are unsigned so that absurd times wrap.
  struct Totals {
    uint64_t calls = 0;
    uint64_t unfinished_calls = 0;
    uint64_t total_dur = 0;
    uint64_t self_dur = 0;
    int64_t min_dur = std::numeric_limits<int64_t>::max();
    int64_t max_dur = 0;
    uint64_t* short_counts = nullptr;  // Once it has proved busy.
  };
  // A count for each time that a short call can take, which spares most zones the hash table.
  using ShortCounts = std::array<uint64_t, DurationHistogram::kExactUnits>;

  void AddOther(const PairedZone& zone, Totals& totals);

  const Connection& connection_;
  const FunctionTable& functions_;
  std::vector<Totals> totals_;  // By slot.
  std::deque<ShortCounts> short_counts_;
  DurationHistograms histograms_;
};

}  // namespace hookline::db
