#include "hookline/core/tree_views.h"

#include <algorithm>
#include <tuple>

#include "hookline/core/id_map.h"

namespace hookline::core {
namespace {

// A `Sum` for each key. `add` gets each node.
template <typename Sum>
std::vector<Sum> SumBy(const CallTree& tree, auto key_of, auto add) {
  constexpr size_t kMostExpectedKeys = 1 << 14;
  IdMap<uint32_t> indexes;
  indexes.reserve(std::min(tree.size(), kMostExpectedKeys));
  std::vector<uint32_t> index_of(tree.size());
  for (size_t i = 1; i < tree.size(); ++i) {
    index_of[i] = indexes.try_emplace(key_of(tree[i]), indexes.size()).first->second;
  }
  std::vector<Sum> sums(indexes.size());
  std::vector<uint32_t> open_calls(sums.size());
  WalkDepthFirst(
      tree,
      [&](uint32_t i, uint32_t /*depth*/) {
        Sum& sum = sums[index_of[i]];
        sum.calls += tree[i].calls;
        if (open_calls[index_of[i]]++ == 0) sum.total_dur += tree[i].total_dur;
        add(sum, tree[i]);
        return true;
      },
      [&](uint32_t i) { --open_calls[index_of[i]]; }, SiblingOrder::kAny);
  return sums;
}

}  // namespace

std::vector<FunctionTotals> Flatten(const CallTree& tree, size_t most,
                                    const std::function<bool(const FunctionTotals&)>& is_wanted) {
  std::vector functions = SumBy<FunctionTotals>(
      tree, [](const CallNode& node) { return node.function_id; },
      [](FunctionTotals& totals, const CallNode& node) {
        totals.function_id = node.function_id;
        totals.self_dur += node.self_dur;
      });
  if (is_wanted) std::erase_if(functions, std::not_fn(is_wanted));
  const auto precedes = [](const FunctionTotals& a, const FunctionTotals& b) {
    return std::tie(b.self_dur, a.function_id) < std::tie(a.self_dur, b.function_id);
  };
  if (most < functions.size()) {
    std::ranges::nth_element(functions, functions.begin() + static_cast<ptrdiff_t>(most), precedes);
    functions.resize(most);
  }
  std::ranges::sort(functions, precedes);
  return functions;
}

std::vector<CallEdge> EdgesOf(const CallTree& tree) {
  std::vector edges = SumBy<CallEdge>(
      tree,
      [&tree](const CallNode& node) {
        return (uint64_t{tree[node.parent].function_id} << 32) | node.function_id;
      },
      [&tree](CallEdge& edge, const CallNode& node) {
        edge.caller_id = tree[node.parent].function_id;
        edge.callee_id = node.function_id;
      });
  std::ranges::sort(edges, [](const CallEdge& a, const CallEdge& b) {
    return std::tie(b.total_dur, a.caller_id, a.callee_id) <
           std::tie(a.total_dur, b.caller_id, b.callee_id);
  });
  return edges;
}

CallTree Invert(const CallTree& tree, uint32_t most_levels,
                const std::function<bool(uint32_t function_id)>& is_wanted) {
  constexpr size_t kMostPaths = size_t{1} << 22;
  CallTreeBuilder builder(kMostPaths);
  // Level by level, so that a full tree lacks only the farthest callers.
  struct Climb {
    uint32_t leaf;
    uint32_t node;
    CallTreeBuilder::Path path;
  };
  std::vector<Climb> climbs;
  for (uint32_t leaf = 1; leaf < tree.size(); ++leaf) {
    if (is_wanted(tree[leaf].function_id)) climbs.push_back({leaf, leaf, CallTreeBuilder::kRoot});
  }
  for (uint32_t level = 0; level < most_levels && !climbs.empty(); ++level) {
    for (auto& [leaf, node, path] : climbs) {
      path = builder.Child(path, tree[node].function_id);
      builder.Count(path, tree[leaf].calls, tree[leaf].self_dur);
      node = tree[node].parent;
    }
    std::erase_if(climbs, [](const Climb& climb) { return climb.node == 0; });
  }
  return builder.Finish();
}

}  // namespace hookline::core
