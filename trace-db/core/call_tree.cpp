#include "hookline/core/call_tree.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace hookline::core {
namespace {

constexpr int kFirstSlotBits = 8;

}  // namespace

CallTreeBuilder::CallTreeBuilder(size_t most_paths)
    : most_paths_(most_paths),
      shift_(64 - kFirstSlotBits),
      slots_(size_t{1} << kFirstSlotBits),
      paths_(kRoot + 1) {}

CallTreeBuilder::Path CallTreeBuilder::AddChild(Path parent, uint32_t function_id) {
  if (parent != kRoot && paths_[parent].function_id == kOtherPaths) return kNowhere;
  if (paths_.size() > most_paths_ + kRoot) function_id = kOtherPaths;
  const uint64_t key = (uint64_t{parent} << 32) | function_id;
  if (const Slot& known = Find(key); known.key == key) return known.path;
  // A small table is kept sparse, since each collision is a mispredicted branch for every call.
  constexpr size_t kSmallSlots = 1 << 16;
  if ((slots_.size() < kSmallSlots ? 8 : 2) * paths_.size() > slots_.size()) {
    --shift_;
    is_large_ = slots_.size() > kSmallSlots;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.key != 0) Find(slot.key) = slot;
    }
  }
  const auto path = static_cast<Path>(paths_.size());
  paths_.push_back({.parent = parent, .function_id = function_id});
  Find(key) = {.key = key, .path = path};
  return path;
}

CallTree CallTreeBuilder::Finish() const {
  std::vector<uint64_t> children_dur(paths_.size());
  for (size_t path = kRoot + 1; path < paths_.size(); ++path) {
    children_dur[paths_[path].parent] += paths_[path].dur;
  }
  CallTree tree = {{.total_dur = static_cast<int64_t>(children_dur[kRoot])}};
  tree.reserve(paths_.size() - kRoot);
  for (size_t path = kRoot + 1; path < paths_.size(); ++path) {
    const Counts& counts = paths_[path];
    tree.push_back({.parent = counts.parent - kRoot,
                    .function_id = counts.function_id,
                    .calls = static_cast<int64_t>(counts.calls),
                    .total_dur = static_cast<int64_t>(counts.dur),
                    .self_dur = static_cast<int64_t>(counts.dur - children_dur[path])});
  }
  return tree;
}

void WalkDepthFirst(const CallTree& tree,
                    const std::function<bool(uint32_t node, uint32_t depth)>& enter,
                    const std::function<void(uint32_t node)>& leave, SiblingOrder sibling_order) {
  // Each node's children lie together in `order`, from `next_child` up to `children_end`.
  std::vector<uint32_t> children_end(tree.size());
  for (size_t i = 1; i < tree.size(); ++i) ++children_end[tree[i].parent];
  std::partial_sum(children_end.begin(), children_end.end(), children_end.begin());
  std::vector<uint32_t> next_child = children_end;
  std::vector<uint32_t> order(tree.size() - 1);
  for (uint32_t i = tree.size() - 1; i > 0; --i) order[--next_child[tree[i].parent]] = i;
  const auto sort_children = [&](uint32_t node) {
    if (sibling_order == SiblingOrder::kAny) return;
    std::sort(order.begin() + next_child[node], order.begin() + children_end[node],
              [&tree](uint32_t a, uint32_t b) {
                return std::tie(tree[b].total_dur, a) < std::tie(tree[a].total_dur, b);
              });
  };

  sort_children(0);
  for (uint32_t node = 0, depth = 0;;) {
    if (const uint32_t at = next_child[node]++; at < children_end[node]) {
      if (!enter(order[at], depth)) continue;
      node = order[at];
      sort_children(node);
      ++depth;
    } else if (node != 0) {
      if (leave) leave(node);
      node = tree[node].parent;
      --depth;
    } else {
      return;
    }
  }
}

}  // namespace hookline::core
