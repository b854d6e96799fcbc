#include <deque>
#include <memory>
#include <utility>

#include "analysis/functions.h"
#include "analysis/scoped_frames.h"
#include "analysis/views.h"
#include "zone/window_reader.h"

namespace hookline::db {
namespace {

// A frame at a time, since there may be millions.
class FrameBreakdown {
 public:
  FrameBreakdown(const Database& database, const ViewRequest& request)
      : lock_(database.connection()),
        top_(request.top),
        is_wanted_(FunctionTest(database, request)),
        frames_(FramesOf(database, request.scope)),
        on_own_threads_(request.scope.threads.empty()),
        windows_(WindowsOf(database, request.scope)),
        reader_(database.connection()),
        names_(database.connection()) {
    for (const core::Window& window : windows_) {
      if (threads_.empty() || threads_.back() != window.thread_id)
        threads_.push_back(window.thread_id);
    }
  }

  bool Next(Row& row) {
    while (rows_.empty() && next_frame_ < frames_.size()) Add(frames_[next_frame_++]);
    if (rows_.empty()) return false;
    row = std::move(rows_.front());
    rows_.pop_front();
    return true;
  }

 private:
  void Add(const ScopedFrame& frame) {
    std::vector<core::Window> parts;
    for (const uint32_t thread_id :
         on_own_threads_ ? std::vector{frame.window.thread_id} : threads_) {
      core::Window part = frame.window;
      if (std::exchange(part.thread_id, thread_id) != thread_id) part.first_zone_id = 0;
      if (InScope(windows_, thread_id, part.from_ts)) parts.push_back(part);
    }
    const auto is_shown = [this](const core::FunctionTotals& totals) {
      return is_wanted_(totals.function_id) && (totals.calls != 0 || totals.self_dur != 0);
    };
    for (const core::FunctionTotals& totals :
         core::Flatten(reader_.Profile(parts, core::WindowProfiler::Edges::kClipCountingStarts),
                       std::min<int64_t>(top_, INT32_MAX), is_shown)) {
      rows_.push_back({frame.id, frame.window.to_ts - frame.window.from_ts, totals.self_dur,
                       totals.total_dur, totals.calls, names_(totals.function_id)});
    }
  }

  ReadLock lock_;
  int64_t top_;
  std::function<bool(uint32_t)> is_wanted_;
  std::vector<ScopedFrame> frames_;
  bool on_own_threads_;
  std::vector<core::Window> windows_;
  std::vector<uint32_t> threads_;
  WindowReader reader_;
  FunctionNames names_;
  size_t next_frame_ = 0;
  std::deque<Row> rows_;
};

}  // namespace

Table FramesView(const Database& database, const ViewRequest& request) {
  return {{"frame_id", "frame_dur", "self_dur", "total_dur", "calls", "name"},
          [breakdown = std::make_shared<FrameBreakdown>(database, request)](Row& row) {
            return breakdown->Next(row);
          }};
}

}  // namespace hookline::db
