#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "hookline/format/varint.h"
#include "hookline/format/zone_stream.h"

namespace hookline::format {

// Some consecutive entries and exits, as pieces of a `Zones` record's two streams.
struct EventRun {
  std::string_view codes;
  std::string_view deltas;
  uint32_t count = 0;
  int64_t base_units = 0;  // What the first delta counts from.
  int64_t last_units = 0;

  // Replaces the two columns.
  void Decode(std::vector<FunctionId>& codes_out, std::vector<int64_t>& times_units) const;
};

// Writes a run's bytes. It checks no capacity.
struct EventWriter {
  char* codes;  // Both need `kMaxVarintBytes` for each event.
  char* deltas;
  int64_t last_units;

  // Not before `last_units`.
  void Put(FunctionId code, int64_t units) {
    codes = PutVarint(codes, code);
    deltas = PutVarint(deltas, units - last_units);
    last_units = units;
  }

  // What has been written since the writer was `start`.
  [[nodiscard]] EventRun Since(const EventWriter& start, size_t count) const {
    return {{start.codes, codes},
            {start.deltas, deltas},
            static_cast<uint32_t>(count),
            start.last_units,
            last_units};
  }
};

}  // namespace hookline::format
