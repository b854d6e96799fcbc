#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hookline/format/records.h"

namespace hookline::format {

inline constexpr FunctionId kExitCode = 0;

// Entries and exits as two columns of equal length.
struct ZoneEvents {
  std::vector<FunctionId> codes;  // A function id enters it; `kExitCode` leaves the innermost zone.
  std::vector<int64_t> times_ns;
};

struct EventRun;

// Gathers one track's events into a `Zones` record.
class ZoneEncoder {
 public:
  // Times are in `kTimeUnitNs`, never decrease, and are not before the open zones' starts.
  ZoneEncoder(TrackId track, int64_t base_units, std::vector<OpenZone> open_zones);

  void Append(std::span<const FunctionId> codes, std::span<const int64_t> times_units);
  // Its base is the time of the last event so far.
  void Append(const EventRun& run);
  Zones Finish() &&;

  [[nodiscard]] uint32_t event_count() const { return record_.event_count; }

 private:
  Zones record_;  // Its two streams stay uncompressed until `Finish`.
  int64_t last_units_;
};

// Replaces `events` with the record's, reusing their storage. False if the streams are malformed.
// Times never decrease; whether exits match entries and ids exist is for the caller to check.
[[nodiscard]] bool DecodeZones(const Zones& record, ZoneEvents& events);

// The part of a sound record from this time on, if there is any.
std::optional<Zones> ZonesFrom(const Zones& record, int64_t from_ns);

}  // namespace hookline::format
