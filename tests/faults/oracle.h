#pragma once

// A second reader of traces, written from docs/trace-format.md. It shares no code with the first.

#include <cstdint>
#include <string_view>
#include <vector>

#include "hookline/db/database.h"

namespace hookline::testing {

class Oracle {
 public:
  // `trace` may be cut short, but not otherwise damaged. It must outlive the oracle.
  explicit Oracle(std::string_view trace);

  [[nodiscard]] const std::vector<std::string_view>& blocks() const { return blocks_; }

  // Expects of `database`, imported from `remains` of the trace, that it has all that their intact
  // blocks hold, no finished zone that the trace lacks, and a loss for each run of missing blocks.
  // Returns the number of intact blocks.
  size_t ExpectRecovered(std::string_view remains, const db::Database& database) const;

 private:
  struct Zone {
    int64_t track, function, ts, depth;
    int64_t dur = -1;
    size_t entry_block, exit_block = SIZE_MAX;
  };

  void ReadZones(std::string_view payload, std::vector<std::vector<size_t>>& open_by_track);

  std::vector<std::string_view> blocks_;
  std::vector<Zone> zones_;
};

}  // namespace hookline::testing
