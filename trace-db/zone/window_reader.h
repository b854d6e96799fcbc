#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "hookline/core/window.h"
#include "sqlite.h"
#include "zone/chunk_cache.h"

namespace hookline::db {

// Finds the zones in windows of time. It is quickest on windows that are sorted.
class WindowReader {
 public:
  using RowVisitor = std::function<void(const core::ZoneColumns&, size_t first, size_t end)>;
  using PausesIn = std::function<std::vector<core::Window>(const core::Window&)>;

  explicit WindowReader(const Connection& connection);

  // The calls that began before `ts` and last beyond it, outermost first. With `first_zone_id`,
  // those that enclose that call.
  std::vector<core::OpenCall> OpenAt(uint32_t thread_id, int64_t ts, int64_t first_zone_id = 0);
  // The function of the innermost of those; 0 if there is none.
  uint32_t InnermostAt(uint32_t thread_id, int64_t ts) {
    const std::vector<core::OpenCall> open = OpenAt(thread_id, ts);
    return open.empty() ? 0 : open.back().function_id;
  }
  // The zones that begin in the window, in order, as runs of rows.
  void ForEachRun(const core::Window& window, const RowVisitor& visit);

  // Sorts the windows first. Pauses are parts of a window in which no call begins or ends, and
  // whose time does not count.
  core::CallTree Profile(std::vector<core::Window> windows, core::WindowProfiler::Edges edges,
                         size_t most_paths = core::WindowProfiler::kMostPaths,
                         const PausesIn& pauses_in = nullptr);

 private:
  struct Chunk {
    int64_t first_id;
    int64_t first_ts;
    int64_t last_ts;
  };
  struct Ancestor {
    core::OpenCall call;
    int64_t parent_id;
  };

  const std::vector<Chunk>& ChunksOf(uint32_t thread_id);
  DecodedChunk Decode(int64_t zone_id);

  ChunkCache cache_;
  Statement select_chunks_;
  std::unordered_map<uint32_t, std::vector<Chunk>> chunks_;  // By thread.
  // The last stack's calls from earlier chunks, which would each be decoded again for every window.
  std::unordered_map<int64_t, Ancestor> far_ancestors_;
};

}  // namespace hookline::db
