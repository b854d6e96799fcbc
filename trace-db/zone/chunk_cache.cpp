#include "zone/chunk_cache.h"

#include <algorithm>

#include "hookline/format/compression.h"
#include "hookline/format/varint.h"
#include "hookline/support/error.h"

namespace hookline::db {
namespace {

constexpr size_t kMostChunks = 256;
// About 100 MB, or 25 MB in WebAssembly, of which a page has several instances.
constexpr size_t kMostZones = size_t{1} << (sizeof(size_t) == 4 ? 19 : 21);

}  // namespace

ChunkCache::ChunkCache(const Connection& connection)
    : connection_(connection),
      select_chunk_(connection, R"(
        SELECT first_id, zone_count, thread_id, first_ts, unit_ns, outer_depth,
               ancestors, functions, exits, gaps, durs
        FROM main.zone_chunk LEFT JOIN main.zone_chunk_data USING (first_id)
        WHERE first_id = (SELECT max(first_id) FROM main.zone_chunk WHERE first_id <= ?1)
          AND ?1 < first_id + zone_count)"),
      select_late_ends_(connection, R"(
        SELECT zone_id, dur, self_dur, unfinished FROM main.zone_late_end
        WHERE zone_id >= ?1 AND zone_id < ?1 + ?2)") {}

DecodedChunk ChunkCache::ChunkHolding(int64_t zone_id) {
  const auto cached = std::ranges::find_if(recent_, [zone_id](const auto& zones) {
    return zones->id.front() <= zone_id && zone_id <= zones->id.back();
  });
  if (cached != recent_.end()) {
    std::rotate(recent_.begin(), cached, cached + 1);
    return recent_.front();
  }
  if (!Read(zone_id)) return nullptr;

  if (std::ranges::find(evicted_ids_, stored_.first_id) != evicted_ids_.end()) {
    capacity_ = std::min(capacity_ + 1, kMostChunks);
  }
  const std::shared_ptr<core::ZoneColumns> zones = MakeRoom();
  if (!core::DecodeChunk(stored_, *zones)) FailDamaged();
  recent_.insert(recent_.begin(), zones);
  return zones;
}

// Returns an evicted chunk's storage if it can: fresh memory costs more than decoding does.
std::shared_ptr<core::ZoneColumns> ChunkCache::MakeRoom() {
  size_t held_zones = 0;
  for (const auto& zones : recent_) held_zones += zones->id.capacity();
  std::shared_ptr<core::ZoneColumns> spare;
  for (; recent_.size() >= capacity_ || held_zones > kMostZones; recent_.pop_back()) {
    held_zones -= recent_.back()->id.capacity();
    if (evicted_ids_.size() == kMostChunks) evicted_ids_.pop_front();
    evicted_ids_.push_back(recent_.back()->id.front());
    if (recent_.back().use_count() == 1) spare = std::move(recent_.back());
  }
  return spare ? spare : std::make_shared<core::ZoneColumns>();
}

int64_t ChunkCache::LongestSpanNs() {
  if (!longest_span_ns_) {
    longest_span_ns_ = connection_.QueryInt("SELECT max(last_ts - first_ts) FROM main.zone_chunk");
  }
  return longest_span_ns_.value_or(0);
}

bool ChunkCache::Read(int64_t zone_id) {
  Statement& chunk = select_chunk_.Bind(zone_id);
  if (!chunk.Step()) return false;
  stored_.first_id = chunk.Int(0);
  stored_.zone_count = chunk.Int(1);
  stored_.thread_id = chunk.Int(2);
  stored_.first_ts = chunk.Int(3);
  stored_.unit_ns = chunk.Int(4);
  stored_.outer_depth = chunk.Int(5);
  stored_.ancestors = chunk.Bytes(6);
  int column = 7;
  for (std::string* stream : {&stored_.functions, &stored_.exits, &stored_.gaps, &stored_.durs}) {
    if (!format::Decompress(chunk.Bytes(column++), core::kMaxChunkZones * format::kMaxVarintBytes,
                            *stream)) {
      FailDamaged();
    }
  }
  chunk.Bind();  // A statement left on a row would keep the schema locked.

  stored_.late_ends.clear();
  for (Statement& end = select_late_ends_.Bind(stored_.first_id, stored_.zone_count); end.Step();) {
    stored_.late_ends.push_back({.zone_id = end.Int(0),
                                 .dur = end.Int(1),
                                 .self_dur = end.Int(2),
                                 .unfinished = end.Int(3) != 0});
  }
  return true;
}

void ChunkCache::FailDamaged() const {
  connection_.FailDamaged(fmt::format("at zone {}", stored_.first_id));
}

}  // namespace hookline::db
