#include "check/small_profile.h"

#include <algorithm>

namespace hookline::db {

SmallProfile Shrink(const core::Profile& profile, const Connection& connection) {
  constexpr size_t kMostPaths = 300;
  constexpr int kMostOtherNames = 300;
  const core::CallTree& tree = profile.tree;
  std::vector<int64_t> totals(tree.size());
  std::ranges::transform(tree, totals.begin(), &core::CallNode::total_dur);
  std::ranges::sort(totals, std::greater());
  const int64_t too_small_dur = totals.size() > kMostPaths ? totals[kMostPaths] : -1;

  SmallProfile small = {
      {.tree = {tree.front()}, .frames = profile.frames, .zone_cost_ps = profile.zone_cost_ps}};
  const auto select = [&](const std::string& name) {
    if (profile.was_on(name)) small.selection.insert(name);
  };
  std::vector<uint32_t> places(tree.size());  // Of each node, or of the caller that took it in.
  std::vector<bool> is_kept(tree.size(), true);
  for (size_t i = 1; i < tree.size(); ++i) {
    core::CallNode node = tree[i];
    const auto name = profile.names.find(node.function_id);
    is_kept[i] =
        is_kept[node.parent] && node.total_dur > too_small_dur && name != profile.names.end();
    places[i] = node.parent = places[node.parent];
    if (!is_kept[i]) {
      small.tree[node.parent].self_dur += node.self_dur;
      continue;
    }
    places[i] = small.tree.size();
    small.tree.push_back(node);
    small.names.insert(*name);
    select(name->second);
  }
  // These may be what grows.
  for (Statement row = connection.Query(
           "SELECT name FROM function_stats ORDER BY total_dur DESC LIMIT ?", kMostOtherNames);
       small.tree.size() > 1 && row.Step();) {
    select(row.Text(0));
  }
  return small;
}

}  // namespace hookline::db
