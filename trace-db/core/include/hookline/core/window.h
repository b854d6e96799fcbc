#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "hookline/core/call_tree.h"
#include "hookline/core/zone_columns.h"

namespace hookline::core {

// A stretch of one thread's time, such as a frame. It holds its start and not its end.
struct Window {
  uint32_t thread_id = 0;
  int64_t from_ts = 0;
  int64_t to_ts = 0;
  // If not 0, the call that begins it. Others can begin at the very same time, and enclose it.
  int64_t first_zone_id = 0;
  auto operator<=>(const Window&) const = default;

  // What lies in it of another stretch; of no length if nothing does.
  [[nodiscard]] Window Clip(int64_t ts, int64_t dur) const {
    const int64_t end_ts =
        dur > 0 && ts > INT64_MAX - dur ? INT64_MAX : ts + std::max<int64_t>(dur, 0);
    const int64_t start_ts = std::max(ts, from_ts);
    return {thread_id, start_ts, std::max(start_ts, std::min(end_ts, to_ts))};
  }
};

// A call that began before a window and reaches into it.
struct OpenCall {
  int64_t zone_id = 0;
  uint32_t function_id = 0;
  int64_t end_ts = 0;
};

// Builds one call tree from any number of windows. Give it each thread's in order of time.
class WindowProfiler {
 public:
  enum class Edges : uint8_t {
    // A call has the time that it spent in the windows, and counts once.
    kClip,
    // The same, but only calls that begin in a window count.
    kClipCountingStarts,
    // The same again, but paths leave out the calls that enclose a window, which an attached
    // capture lacks. The innermost of these keeps its own time.
    kInside,
    // A call that crosses an edge has no time beyond that of the calls in it.
    kWholeCallsOnly,
  };

  static constexpr size_t kMostPaths = 2'000'000;

  WindowProfiler(Edges edges, size_t most_paths);

  // `open` is outermost first.
  void Begin(const Window& window, std::span<const OpenCall> open);
  // The window's next zones, which are the rows from `first` up to `end`.
  void Add(const ZoneColumns& zones, size_t first, size_t end);
  // Takes `dur` from the calls that were `open` at some time in the window.
  void Deduct(std::span<const OpenCall> open, int64_t dur);
  [[nodiscard]] CallTree Finish() const;

 private:
  void Count(size_t depth, uint64_t calls, uint64_t dur);

  Edges edges_;
  CallTreeBuilder builder_;
  int64_t to_ts_ = 0;
  size_t open_count_ = 0;
  size_t enclosing_count_ = 0;
  CallTreeBuilder::Path enclosing_path_ = 0;
  std::vector<CallTreeBuilder::Path> paths_;  // The root, then one for each depth.
  std::vector<int64_t> counted_ids_;          // The latest call at each depth.
};

}  // namespace hookline::core
