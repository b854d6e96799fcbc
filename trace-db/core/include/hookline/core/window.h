#pragma once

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
  auto operator<=>(const Window&) const = default;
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
    kClip,            // A call has the time that it spent in the windows, and counts once.
    kClipUncounted,   // The same, but one that began outside the windows is not counted as a call.
    kWholeCallsOnly,  // A call that crosses an edge has no time beyond that of the calls in it.
  };

  explicit WindowProfiler(Edges edges);

  // `open` is outermost first.
  void Begin(const Window& window, std::span<const OpenCall> open);
  // The window's next zones, which are the rows from `first` up to `end`.
  void Add(const ZoneColumns& zones, size_t first, size_t end);
  [[nodiscard]] CallTree Finish() const;

 private:
  Edges edges_;
  CallTreeBuilder builder_;
  int64_t to_ts_ = 0;
  std::vector<CallTreeBuilder::Path> paths_;  // The root, then one for each depth.
  std::vector<int64_t> counted_ids_;          // The latest call at each depth.
};

}  // namespace hookline::core
