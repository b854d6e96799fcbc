#pragma once

// What keeps a small trace from costing much time or disk. The writer keeps to these limits, and
// the reader refuses a file that does not.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "hookline/format/records.h"
#include "hookline/format/wire.h"

namespace hookline::format {

inline constexpr size_t kMaxTextBytes = size_t{1} << 16;

// A block's weight stands for the work of importing it. Each byte of its plain payload weighs 1.
inline constexpr uint64_t kEventWeight = 2;
inline constexpr uint64_t kItemWeight = 16;
inline constexpr uint64_t kMaxWeightPerStoredByte = 64;

template <typename Record>
inline constexpr bool kHasEventStreams = requires(Record record) { record.event_count; };

// The record's list, if it has one; each item becomes a row.
template <typename Record>
auto* ListOf(Record& record) {
  if constexpr (requires { record.functions; }) {
    return &record.functions;
  } else if constexpr (requires { record.notes; }) {
    return &record.notes;
  } else if constexpr (requires { record.items; }) {
    return &record.items;
  } else if constexpr (requires { record.open_zones; }) {
    return &record.open_zones;
  } else {
    return static_cast<std::vector<char>*>(nullptr);
  }
}

// Beyond that of its bytes.
template <typename Record>
uint64_t WeightOf(const Record& record) {
  const auto* list = ListOf(record);
  uint64_t weight = list != nullptr ? list->size() * kItemWeight : 0;
  if constexpr (kHasEventStreams<Record>) weight += record.event_count * kEventWeight;
  return weight;
}

// In memory an item is many times its size in the file, so a list has a limit of its own. Streams
// of events are not text.
template <typename Record>
inline constexpr WireLimits kLimitsOf = {
    .text_bytes = kHasEventStreams<Record> ? SIZE_MAX : kMaxTextBytes,
    .list_bytes = kMaxBlockBytes};

}  // namespace hookline::format
