#include "hookline/core/chunk.h"

#include <algorithm>

#include "hookline/format/varint.h"

namespace hookline::core {
namespace {

// Passes each value and its index to `take`. Returns their count, or -1 if the stream is malformed
// or holds more than `most`. Callers calculate in unsigned numbers, which wrap on damaged data.
template <typename Take>
int64_t ReadVarints(std::string_view stream, int64_t most, Take take) {
  const char* in = stream.data();
  const char* const end = in + stream.size();
  int64_t count = 0;
  for (; in != end; ++count) {
    uint64_t value = static_cast<uint8_t>(*in);
    in = value < 0x80 ? in + 1 : format::GetVarint(in, end, value);
    if (in == nullptr || count == most) return -1;
    take(count, value);
  }
  return count;
}

bool ReadColumns(const StoredChunk& chunk, ZoneColumns& zones) {
  const auto read = [count = chunk.zone_count](std::string_view stream, auto take) {
    return ReadVarints(stream, count, take) == count;
  };
  const auto unit_ns = static_cast<uint64_t>(chunk.unit_ns);
  auto ts = static_cast<uint64_t>(chunk.first_ts);
  uint32_t open_count = chunk.outer_depth;
  return read(chunk.functions, [&](size_t i, uint64_t id) { zones.function_id[i] = id; }) &&
         read(chunk.exits,
              [&](size_t i, uint64_t exits) {
                zones.depth[i] = open_count - exits;
                open_count = zones.depth[i] + 1;
              }) &&
         read(chunk.gaps,
              [&](size_t i, uint64_t gap) {
                zones.ts[i] = static_cast<int64_t>(ts += gap * unit_ns);
              }) &&
         read(chunk.durs,
              [&](size_t i, uint64_t dur) { zones.dur[i] = static_cast<int64_t>(dur * unit_ns); });
}

// Fills `parent_id` and `self_dur` from the depths.
bool LinkParents(const StoredChunk& chunk, ZoneColumns& zones) {
  std::vector<int64_t> stack;
  const auto first_id = static_cast<uint64_t>(chunk.first_id);
  bool are_earlier = true;
  const int64_t ancestor_count =
      ReadVarints(chunk.ancestors, int64_t{chunk.outer_depth} + 1, [&](size_t, uint64_t back) {
        are_earlier &= first_id - back < first_id;
        stack.push_back(static_cast<int64_t>(first_id - back));
      });
  if (ancestor_count < 1 || !are_earlier) return false;
  // `stack[0]` is the parent of the zones at this depth.
  const int64_t least_depth = chunk.outer_depth - (ancestor_count - 1);
  int64_t top = ancestor_count - 1;
  stack.resize(stack.size() + zones.size());

  zones.self_dur = zones.dur;
  for (size_t i = 0; i < zones.size(); ++i) {
    const int64_t level = zones.depth[i] - least_depth;
    if (level < 0 || level > top) return false;
    zones.parent_id[i] = stack[level];
    if (const uint64_t parent = stack[level] - first_id; parent < i) {
      zones.self_dur[parent] =
          static_cast<int64_t>(static_cast<uint64_t>(zones.self_dur[parent]) - zones.dur[i]);
    }
    top = level + 1;
    stack[top] = zones.id[i] = static_cast<int64_t>(first_id + i);
  }
  return true;
}

// Not negative, and small enough that the sum of two cannot overflow.
bool IsInRange(int64_t value) { return value >> 62 == 0; }

bool TimesAreInRange(const ZoneColumns& zones) {
  int64_t all_bits = 0;
  for (size_t i = 0; i < zones.size(); ++i) all_bits |= zones.ts[i] | zones.dur[i];
  return IsInRange(all_bits);
}

}  // namespace

bool DecodeChunk(const StoredChunk& chunk, ZoneColumns& zones) {
  if (chunk.zone_count < 1 || chunk.zone_count > kMaxChunkZones || !IsInRange(chunk.first_id)) {
    return false;
  }
  ZoneColumns::ForEachColumn([&](auto column) { (zones.*column).resize(chunk.zone_count); });
  std::ranges::fill(zones.thread_id, chunk.thread_id);
  std::ranges::fill(zones.unfinished, 0);
  if (!ReadColumns(chunk, zones) || !LinkParents(chunk, zones)) return false;
  for (const LateEnd& end : chunk.late_ends) {
    const uint64_t row = static_cast<uint64_t>(end.zone_id) - chunk.first_id;
    if (row >= zones.size()) return false;
    zones.dur[row] = end.dur;
    zones.self_dur[row] = end.self_dur;
    zones.unfinished[row] = end.unfinished ? 1 : 0;
  }
  return TimesAreInRange(zones);
}

bool SetHoldsAny(std::string_view function_set, const std::vector<uint32_t>& function_ids) {
  uint64_t id = 0;
  bool found = false;
  const int64_t count = ReadVarints(function_set, kMaxChunkZones, [&](size_t, uint64_t step) {
    id += step;
    found = found || std::ranges::binary_search(function_ids, static_cast<uint32_t>(id));
  });
  return found || count < 0;
}

}  // namespace hookline::core
