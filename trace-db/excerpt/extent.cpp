#include "excerpt/extent.h"

#include <algorithm>
#include <span>
#include <utility>

#include "analysis/scoped_frames.h"
#include "hookline/support/error.h"
#include "sqlite.h"

namespace hookline::db::excerpt {
namespace {

constexpr int64_t kPaddingNs = format::kTimeUnitNs;

// `why` takes the middle half of a capture's frames for typical, so the chosen ones must be under a
// quarter of the excerpt's. These come evenly from the middle half of the rest.
std::vector<ScopedFrame> TypicalFrames(std::vector<ScopedFrame> rest, size_t chosen_count) {
  constexpr size_t kFewest = 20;
  const size_t count = std::min(rest.size(), std::max(kFewest, (3 * chosen_count) + 1));
  std::ranges::sort(rest, {}, [](const ScopedFrame& frame) {
    return std::pair(frame.window.to_ts - frame.window.from_ts, frame.id);
  });
  const size_t width = std::max(count, rest.size() / 2);
  const std::span middle = std::span(rest).subspan((rest.size() - width) / 2, width);
  std::vector<ScopedFrame> typical;
  typical.reserve(count);
  for (size_t i = 0; i < count; ++i) typical.push_back(middle[((2 * i) + 1) * width / (2 * count)]);
  return typical;
}

std::vector<ScopedFrame> FramesToKeep(const Database& database, const Scope& scope, Span limits) {
  std::vector<ScopedFrame> frames = FramesOf(database, scope);
  std::erase_if(frames, [&](const ScopedFrame& frame) {
    return frame.window.to_ts <= limits.from_ts || frame.window.from_ts >= limits.to_ts;
  });
  if (frames.empty()) Fail("no frame meets all that was asked");
  if (scope.frame_ids.empty() && !scope.slowest_frames) return frames;
  std::vector<ScopedFrame> rest = FramesOf(database, {.last_frames = scope.last_frames});
  std::erase_if(rest, [&](const ScopedFrame& frame) {
    return frame.window.from_ts < limits.from_ts || frame.window.to_ts > limits.to_ts ||
           std::ranges::binary_search(frames, frame.id, {}, &ScopedFrame::id);
  });
  std::ranges::copy(TypicalFrames(std::move(rest), frames.size()), std::back_inserter(frames));
  std::ranges::sort(frames, {}, &ScopedFrame::id);
  return frames;
}

// Frames that follow each other keep the time between them.
std::vector<Span> SpansOf(const std::vector<ScopedFrame>& frames, Span limits) {
  std::vector<Span> spans;
  int64_t last_id = 0;
  for (const auto& [id, window] : frames) {
    const Span span = {std::max(window.from_ts, limits.from_ts),
                       std::min(window.to_ts, limits.to_ts)};
    if (spans.empty() ||
        (id != last_id + 1 && span.from_ts - spans.back().to_ts > 4 * kPaddingNs)) {
      spans.push_back(span);
    }
    spans.back().to_ts = std::max(spans.back().to_ts, span.to_ts);
    last_id = id;
  }
  return spans;
}

}  // namespace

Extent::Extent(const Database& database, const Scope& scope) {
  Statement row(database.connection(), "SELECT ts, ts + dur FROM capture");
  row.Step();
  capture = {row.Int(0), row.Int(1)};
  // Without frames, a scope has one window for each thread, all alike.
  const std::vector<core::Window> windows = WindowsOf(
      database, {.threads = scope.threads, .from_ns = scope.from_ns, .to_ns = scope.to_ns});
  if (windows.empty()) Fail("{} has no threads", database.connection().shown_path());
  for (const core::Window& window : windows) threads.insert(window.thread_id);
  const Span limits = {std::max(windows.front().from_ts, capture.from_ts),
                       std::min(windows.front().to_ts - 1, capture.to_ts) + 1};
  spans = scope.has_frames() ? SpansOf(FramesToKeep(database, scope, limits), limits)
                             : std::vector{limits};
}

std::optional<Span> Extent::FirstEndingAfter(int64_t thread_id, int64_t ts) const {
  const auto span = std::ranges::upper_bound(spans, ts, {}, &Span::to_ts);
  const bool has_thread = thread_id == 0 || threads.contains(thread_id);
  return has_thread && span != spans.end() ? std::optional(*span) : std::nullopt;
}

bool Extent::Meets(int64_t thread_id, int64_t first_ts, int64_t last_ts) const {
  const std::optional<Span> span = FirstEndingAfter(thread_id, first_ts);
  return span && span->from_ts <= last_ts;
}

bool Extent::Holds(int64_t thread_id, int64_t from_ts, int64_t to_ts) const {
  const std::optional<Span> span = FirstEndingAfter(thread_id, from_ts);
  return span && span->from_ts <= from_ts && to_ts <= span->to_ts;
}

Span Extent::Padded(Span span) const {
  // On the grid of a trace's times.
  const int64_t from_ts = (span.from_ts - 1) / kPaddingNs * kPaddingNs;
  const int64_t to_ts = ((span.to_ts / kPaddingNs) + 1) * kPaddingNs;
  return {std::max(from_ts, capture.from_ts), std::min(to_ts, capture.to_ts)};
}

}  // namespace hookline::db::excerpt
