#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hookline/core/call_tree.h"
#include "hookline/core/window.h"
#include "hookline/db/database.h"

namespace hookline::db {

// A part of a capture. What is set must all hold; the default is the whole.
struct Scope {
  // Each a name, a glob on names, or a number: a `tid` or, if none has it, a `thread.id`.
  std::vector<std::string> threads;
  // These three choose frames. Each frame is on its own thread, unless `threads` names others.
  std::vector<Range> frame_ids;
  std::optional<int64_t> slowest_frames;
  std::optional<int64_t> last_frames;
  // Since the start of the capture.
  std::optional<int64_t> from_ns;
  std::optional<int64_t> to_ns;
  // For call trees, in place of zones: `cpu`, `blocked`, `wall` for both, or a counted event.
  std::string samples;

  [[nodiscard]] bool has_frames() const {
    return !frame_ids.empty() || slowest_frames || last_frames;
  }
  [[nodiscard]] bool is_whole() const {
    return threads.empty() && !has_frames() && !from_ns && !to_ns;
  }
};

// Sorted, and none overlaps another. Throws `Error`, naming the cause, if there would be none.
std::vector<core::Window> WindowsOf(const Database& database, const Scope& scope);

// The scope, with the samples of running time if it names none and there are no zones.
Scope WithDefaultSamples(const Database& database, Scope scope);

// All threads in one tree. A call has the time that it spent in the scope, and counts once.
core::CallTree CallTreeOf(const Database& database, const Scope& scope);

}  // namespace hookline::db
