#include "import/chunk_encoder.h"

#include <algorithm>
#include <utility>

#include "hookline/core/chunk.h"
#include "hookline/format/varint.h"
#include "hookline/format/wire.h"

namespace hookline::db {
namespace {

// Not a multiple of the page size, at which the four streams would fight for the same cache sets.
constexpr size_t kStreamBytes = (core::kMaxChunkZones * format::kMaxVarintBytes) + 320;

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

char* PutUsuallyOneByte(char* out, uint64_t value) {
  if (value >= 0x80) [[unlikely]] {
    return format::PutVarint(out, value);
  }
  *out = static_cast<char>(value);
  return out + 1;
}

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

ChunkEncoder::ChunkEncoder() : scratch_(4 * kStreamBytes) {}

EncodedChunk ChunkEncoder::Encode(const ZoneBatch& batch) {
  EncodedChunk chunk = {.first_id = batch.first_id,
                        .zone_count = batch.begun.size(),
                        .thread_id = batch.thread_id,
                        .first_ts = batch.begun.front().ts,
                        .last_ts = batch.begun.back().ts,
                        .outer_depth = batch.resumed.size(),
                        .ancestors = EncodeAncestors(batch)};
  EncodeFunctions(batch, chunk);
  if (!EncodeStreams<format::kTimeUnitNs>(batch, chunk)) EncodeStreams<1>(batch, chunk);
  return chunk;
}

template <uint64_t UnitNs>
bool ChunkEncoder::EncodeStreams(const ZoneBatch& batch, EncodedChunk& chunk) {
  char* const start = scratch_.data();
  char* functions = start;
  char* exits = functions + kStreamBytes;
  char* gaps = exits + kStreamBytes;
  char* durs = gaps + kStreamBytes;
  uint32_t open_count = chunk.outer_depth;
  int64_t previous_ts = chunk.first_ts;
  uint64_t remainders = 0;
  for (const PairedZone& zone : batch.begun) {
    const uint64_t gap = zone.ts - std::exchange(previous_ts, zone.ts);
    const uint64_t dur = zone.open() ? 0 : zone.dur;
    remainders |= (gap % UnitNs) | (dur % UnitNs);
    exits = PutUsuallyOneByte(exits, std::exchange(open_count, zone.depth + 1) - zone.depth);
    functions = PutShortVarint(functions, zone.function_id);
    gaps = PutUsuallyOneByte(gaps, gap / UnitNs);
    durs = PutUsuallyOneByte(durs, dur / UnitNs);
  }
  chunk.unit_ns = UnitNs;
  for (size_t i = 0; char* const end : {functions, exits, gaps, durs}) {
    chunk.streams[i].bytes.assign(start + (i * kStreamBytes), end);
    ++i;
  }
  return remainders == 0;
}

void ChunkEncoder::EncodeFunctions(const ZoneBatch& batch, EncodedChunk& chunk) {
  constexpr int64_t kAbsent = PairedZone::kOpen - 1;
  std::vector<uint64_t> ids_and_slots;  // As one number, which sorts far faster than a pair.
  for (const PairedZone& zone : batch.begun) {
    if (zone.slot >= peak_durs_.size()) [[unlikely]]
      peak_durs_.resize(zone.slot + 1, kAbsent);
    int64_t& peak_dur = peak_durs_[zone.slot];
    if (zone.dur <= peak_dur) [[likely]]
      continue;
    if (peak_dur == kAbsent)
      ids_and_slots.push_back((uint64_t{zone.function_id} << 32) | zone.slot);
    peak_dur = zone.dur;
  }
  std::ranges::sort(ids_and_slots);
  for (format::FunctionId previous = 0; const uint64_t both : ids_and_slots) {
    const auto id = static_cast<format::FunctionId>(both >> 32);
    const int64_t peak_dur = std::exchange(peak_durs_[static_cast<uint32_t>(both)], kAbsent);
    format::Serialize(id - std::exchange(previous, id), chunk.function_set.bytes);
    format::Serialize((peak_dur + format::kTimeUnitNs - 1) / format::kTimeUnitNs,
                      chunk.function_peaks.bytes);
    chunk.max_dur = std::max(chunk.max_dur, peak_dur);
  }
}

}  // namespace hookline::db
