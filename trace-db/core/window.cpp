#include "hookline/core/window.h"

#include <algorithm>
#include <utility>

namespace hookline::core {
namespace {

constexpr size_t kNone = SIZE_MAX;

}  // namespace

WindowProfiler::WindowProfiler(Edges edges, size_t most_paths)
    : edges_(edges), builder_(most_paths), paths_{CallTreeBuilder::kRoot} {}

void WindowProfiler::Begin(const Window& window, std::span<const OpenCall> open) {
  to_ts_ = window.to_ts;
  open_count_ = open.size();
  paths_.resize(std::max(paths_.size(), open.size() + 1));
  counted_ids_.resize(paths_.size());
  size_t depth = 0;
  while (edges_ == Edges::kInside && depth < open.size() && open[depth].end_ts >= to_ts_) {
    paths_[++depth] = CallTreeBuilder::kRoot;
  }
  enclosing_count_ = depth != 0 ? depth : kNone;
  if (depth != 0) {
    enclosing_path_ = builder_.Child(CallTreeBuilder::kRoot, open[depth - 1].function_id);
    builder_.Count(enclosing_path_, 0, to_ts_ - window.from_ts);
  }
  for (; depth < open.size(); ++depth) {
    const OpenCall& call = open[depth];
    paths_[depth + 1] = builder_.Child(paths_[depth], call.function_id);
    const bool is_new = std::exchange(counted_ids_[depth], call.zone_id) != call.zone_id;
    if (edges_ == Edges::kWholeCallsOnly) continue;
    Count(depth, is_new && edges_ == Edges::kClip ? 1 : 0,
          std::min(call.end_ts, to_ts_) - window.from_ts);
  }
}

inline void WindowProfiler::Count(size_t depth, uint64_t calls, uint64_t dur) {
  builder_.Count(paths_[depth + 1], calls, dur);
  if (depth == enclosing_count_) [[unlikely]]
    builder_.Count(enclosing_path_, 0, -dur);
}

void WindowProfiler::Add(const ZoneColumns& zones, size_t first, size_t end) {
  for (size_t row = first; row < end; ++row) {
    // A call of no length can be in a window that its caller ended just before.
    const size_t depth = std::min<size_t>(zones.depth[row], open_count_);
    open_count_ = depth + 1;
    if (depth + 1 == paths_.size()) [[unlikely]] {
      paths_.emplace_back();
      counted_ids_.resize(paths_.size());
    }
    paths_[depth + 1] = builder_.Child(paths_[depth], zones.function_id[row]);
    const int64_t room = to_ts_ - zones.ts[row];
    if (zones.dur[row] <= room) [[likely]] {
      Count(depth, 1, zones.dur[row]);
    } else if (edges_ != Edges::kWholeCallsOnly) {
      Count(depth, 1, room);
      counted_ids_[depth] = zones.id[row];
    }
  }
}

void WindowProfiler::Deduct(std::span<const OpenCall> open, int64_t dur) {
  const uint64_t less = -static_cast<uint64_t>(dur);
  const size_t first = enclosing_count_ != kNone ? enclosing_count_ : 0;
  if (first != 0 && open.size() <= first) builder_.Count(enclosing_path_, 0, less);
  CallTreeBuilder::Path path = CallTreeBuilder::kRoot;
  for (size_t depth = first; depth < open.size(); ++depth) {
    path = builder_.Child(path, open[depth].function_id);
    builder_.Count(path, 0, less);
  }
}

CallTree WindowProfiler::Finish() const {
  CallTree tree = builder_.Finish();
  if (edges_ != Edges::kWholeCallsOnly) return tree;
  for (CallNode& node : tree) node.total_dur = node.self_dur = std::max<int64_t>(node.self_dur, 0);
  for (size_t i = tree.size() - 1; i > 0; --i) tree[tree[i].parent].total_dur += tree[i].total_dur;
  return tree;
}

}  // namespace hookline::core
