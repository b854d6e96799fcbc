#include "import/chunk_sink.h"

#include <algorithm>
#include <utility>

#include "hookline/core/chunk.h"
#include "hookline/format/compression.h"
#include "hookline/format/varint.h"
#include "hookline/format/wire.h"
#include "import/function_table.h"

namespace hookline::db {
namespace {

constexpr int kCompressionLevel = 1;
constexpr uint64_t kUnitNs = format::kTimeUnitNs;

// As `format::PutVarint`, but without the branch between one byte and two, which is unpredictable.
char* PutShortVarint(char* out, uint64_t value) {
  if (value >= 1U << 14) [[unlikely]] {
    return format::PutVarint(out, value);
  }
  const uint64_t more = value >= 0x80 ? 1 : 0;
  out[0] = static_cast<char>(value | (more << 7));
  out[1] = static_cast<char>(value >> 7);
  return out + 1 + more;
}

// An open zone's duration goes in `zone_late_end`.
uint64_t StoredDur(const PairedZone& zone) { return std::max<int64_t>(zone.dur, 0); }

// The zones from earlier chunks that can be parents in this one: those that end during it, and
// the one around them, or 0 if there is none.
Blob EncodeAncestors(const ZoneBatch& batch) {
  const size_t still_open = std::ranges::count_if(batch.resumed, &PairedZone::open);
  Blob ancestors;
  for (size_t depth = still_open; depth <= batch.resumed.size(); ++depth) {
    const int64_t id = depth == 0 ? 0 : batch.resumed_ids[depth - 1];
    format::Serialize(batch.first_id - id, ancestors.bytes);
  }
  return ancestors;
}

}  // namespace

ChunkSink::ChunkSink(const Connection& connection)
    : connection_(connection),
      insert_chunk_(connection, "INSERT INTO zone_chunk VALUES (?, ?, ?, ?, ?, ?, ?)"),
      insert_data_(connection, "INSERT INTO zone_chunk_data VALUES (?, ?, ?, ?, ?, ?, ?, ?)"),
      insert_late_end_(connection, "INSERT INTO zone_late_end VALUES (?, ?, ?, ?)"),
      stream_(core::kMaxChunkZones * format::kMaxVarintBytes),
      in_set_(kMaxCalledFunctions) {}

void ChunkSink::Add(const ZoneBatch& batch) {
  for (size_t i = 0; i < batch.resumed.size(); ++i) {
    if (const PairedZone& zone = batch.resumed[i]; !zone.open()) {
      insert_late_end_.Run(batch.resumed_ids[i], zone.dur, zone.dur - zone.children_dur,
                           zone.unfinished);
    }
  }
  if (!batch.begun.empty()) WriteChunk(batch);
}

void ChunkSink::Finish() {
  connection_.Execute(R"(
    UPDATE zone_chunk SET max_dur = max(max_dur, coalesce(
      (SELECT max(dur) FROM zone_late_end
       WHERE zone_id >= first_id AND zone_id < first_id + zone_count), 0)))");
}

template <typename ValueOf>
Blob ChunkSink::EncodeColumn(std::span<const PairedZone> zones, ValueOf value_of) {
  char* out = stream_.data();
  for (const PairedZone& zone : zones) out = PutShortVarint(out, value_of(zone));
  return {format::Compress({stream_.data(), out}, kCompressionLevel)};
}

void ChunkSink::WriteChunk(const ZoneBatch& batch) {
  const std::span zones = batch.begun;
  const int64_t first_ts = zones.front().ts;
  uint64_t max_dur = 0;
  uint64_t remainders = 0;
  for (const PairedZone& zone : zones) {
    max_dur = std::max(max_dur, StoredDur(zone));
    remainders |=
        (StoredDur(zone) % kUnitNs) | (static_cast<uint64_t>(zone.ts - first_ts) % kUnitNs);
  }
  const bool whole_units = remainders == 0;
  const auto scale = [whole_units](uint64_t ns) { return whole_units ? ns / kUnitNs : ns; };

  insert_chunk_.Run(batch.first_id, zones.size(), batch.thread_id, first_ts, zones.back().ts,
                    max_dur, EncodeFunctionSet(batch));
  insert_data_.Run(
      batch.first_id, whole_units ? kUnitNs : 1, batch.resumed.size(), EncodeAncestors(batch),
      EncodeColumn(zones, [](const PairedZone& zone) { return zone.function_id; }),
      EncodeColumn(zones,
                   [open_count = batch.resumed.size()](const PairedZone& zone) mutable {
                     return std::exchange(open_count, zone.depth + 1) - zone.depth;
                   }),
      EncodeColumn(zones,
                   [scale, previous_ts = first_ts](const PairedZone& zone) mutable {
                     return scale(zone.ts - std::exchange(previous_ts, zone.ts));
                   }),
      EncodeColumn(zones, [scale](const PairedZone& zone) { return scale(StoredDur(zone)); }));
}

Blob ChunkSink::EncodeFunctionSet(const ZoneBatch& batch) {
  std::vector<std::pair<format::FunctionId, uint32_t>> ids_and_slots;
  uint8_t* const in_set = in_set_.data();
  for (const PairedZone& zone : batch.begun) {
    if (in_set[zone.slot] != 0) continue;
    in_set[zone.slot] = 1;
    ids_and_slots.emplace_back(zone.function_id, zone.slot);
  }
  std::ranges::sort(ids_and_slots);
  Blob set;
  for (format::FunctionId previous = 0; const auto& [id, slot] : ids_and_slots) {
    format::Serialize(id - std::exchange(previous, id), set.bytes);
    in_set[slot] = 0;
  }
  return set;
}

}  // namespace hookline::db
