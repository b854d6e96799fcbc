#include "zone/window_reader.h"

#include <algorithm>

#include "hookline/support/error.h"

namespace hookline::db {
namespace {

size_t FirstRowFrom(const core::ZoneColumns& zones, int64_t ts) {
  return std::ranges::lower_bound(zones.ts, ts) - zones.ts.begin();
}

}  // namespace

WindowReader::WindowReader(const Connection& connection)
    : cache_(connection), select_chunks_(connection, R"(
        SELECT first_id, first_ts, last_ts FROM main.zone_chunk WHERE thread_id = ?
        ORDER BY last_ts, first_ts, first_id)") {}

const std::vector<WindowReader::Chunk>& WindowReader::ChunksOf(uint32_t thread_id) {
  const auto [entry, is_new] = chunks_.try_emplace(thread_id);
  if (!is_new) return entry->second;
  for (Statement& row = select_chunks_.Bind(thread_id); row.Step();) {
    entry->second.push_back({row.Int(0), row.Int(1), row.Int(2)});
  }
  return entry->second;
}

DecodedChunk WindowReader::Decode(int64_t zone_id) {
  DecodedChunk chunk = cache_.ChunkHolding(zone_id);
  if (!chunk) cache_.connection().FailDamaged();
  return chunk;
}

std::vector<core::OpenCall> WindowReader::OpenAt(uint32_t thread_id, int64_t ts,
                                                 int64_t first_zone_id) {
  DecodedChunk near;
  int64_t id = 0;
  if (first_zone_id != 0) {
    near = Decode(first_zone_id);
    id = std::min(near->parent_id[first_zone_id - near->id.front()], first_zone_id);
  } else {
    // Whatever is open encloses the last call that began, or is that call.
    const std::vector<Chunk>& chunks = ChunksOf(thread_id);
    const auto later = std::ranges::lower_bound(chunks, ts, {}, &Chunk::first_ts);
    if (later == chunks.begin()) return {};
    near = Decode(std::prev(later)->first_id);
    id = near->id[std::max<size_t>(FirstRowFrom(*near, ts), 1) - 1];
  }

  std::vector<core::OpenCall> open;
  std::unordered_map<int64_t, Ancestor> far;
  const auto read = [](const core::ZoneColumns& zones, int64_t id) {
    const size_t row = id - zones.id.front();
    const uint64_t end_ts = static_cast<uint64_t>(zones.ts[row]) + zones.dur[row];
    return Ancestor{{id, zones.function_id[row], static_cast<int64_t>(end_ts)},
                    // A damaged chunk must not lead in circles.
                    zones.parent_id[row] < id ? zones.parent_id[row] : 0};
  };
  while (id > 0) {
    Ancestor ancestor{};
    if (id >= near->id.front()) {
      ancestor = read(*near, id);
    } else {
      const auto known = far_ancestors_.find(id);
      ancestor = far[id] = known != far_ancestors_.end() ? known->second : read(*Decode(id), id);
    }
    if (ancestor.call.end_ts > ts || first_zone_id != 0) open.push_back(ancestor.call);
    id = ancestor.parent_id;
  }
  far_ancestors_ = std::move(far);
  std::ranges::reverse(open);
  return open;
}

void WindowReader::ForEachRun(const core::Window& window, const RowVisitor& visit) {
  const std::vector<Chunk>& chunks = ChunksOf(window.thread_id);
  for (auto chunk = std::ranges::lower_bound(chunks, window.from_ts, {}, &Chunk::last_ts);
       chunk != chunks.end() && chunk->first_ts < window.to_ts; ++chunk) {
    const DecodedChunk zones = Decode(chunk->first_id);
    const size_t end = FirstRowFrom(*zones, window.to_ts);
    size_t first = FirstRowFrom(*zones, window.from_ts);
    while (first < end && zones->id[first] < window.first_zone_id) ++first;
    visit(*zones, first, end);
  }
}

core::CallTree WindowReader::Profile(std::vector<core::Window> windows,
                                     core::WindowProfiler::Edges edges, size_t most_paths,
                                     const PausesIn& pauses_in) {
  std::ranges::sort(windows);
  core::WindowProfiler profiler(edges, most_paths);
  for (const core::Window& window : windows) {
    profiler.Begin(window, OpenAt(window.thread_id, window.from_ts, window.first_zone_id));
    ForEachRun(window, [&profiler](const core::ZoneColumns& zones, size_t first, size_t end) {
      profiler.Add(zones, first, end);
    });
    if (!pauses_in) continue;
    for (const core::Window& pause : pauses_in(window)) {
      const int64_t dur = pause.to_ts - pause.from_ts;
      profiler.Deduct(OpenAt(window.thread_id, pause.from_ts + (dur / 2)), dur);
    }
  }
  return profiler.Finish();
}

}  // namespace hookline::db
