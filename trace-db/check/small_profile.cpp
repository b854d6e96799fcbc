#include "check/small_profile.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/functions.h"
#include "hookline/support/error.h"

namespace hookline::db {

core::Profile Shrink(const core::Profile& profile) {
  constexpr size_t kMostPaths = 300;
  const core::CallTree& tree = profile.tree;
  std::vector<int64_t> totals(tree.size());
  std::ranges::transform(tree, totals.begin(), &core::CallNode::total_dur);
  std::ranges::sort(totals, std::greater());
  const int64_t too_small_dur = totals.size() > kMostPaths ? totals[kMostPaths] : -1;

  const auto functions = std::make_shared<core::FunctionKeys>();
  core::Profile small = {.tree = {tree.front()},
                         .functions = functions,
                         .frames = profile.frames,
                         .zone_cost_ps = profile.zone_cost_ps};
  std::vector<uint32_t> places(tree.size());  // Of each node, or of the caller that took it in.
  std::vector<bool> is_kept(tree.size(), true);
  for (size_t i = 1; i < tree.size(); ++i) {
    core::CallNode node = tree[i];
    const auto key = profile.functions->find(node.function_id);
    is_kept[i] =
        is_kept[node.parent] && node.total_dur > too_small_dur && key != profile.functions->end();
    places[i] = node.parent = places[node.parent];
    if (!is_kept[i]) {
      small.tree[node.parent].self_dur += node.self_dur;
      continue;
    }
    places[i] = small.tree.size();
    small.tree.push_back(node);
    functions->insert(*key);
  }
  return small;
}

bool SavedSelection::operator()(const core::FunctionKey& key) const {
  return names.contains(key.name) != lists_off ||
         (key.variant && variants.contains({key.name, *key.variant}));
}

SavedSelection SelectionOf(const TailProfile& tail, const Connection& connection) {
  constexpr size_t kMostNames = 1000;
  const auto was_on = [&tail](const core::FunctionKey& key) {
    return tail.own.was_on(key) && tail.others.was_on(key);
  };
  std::vector<std::string> on;  // The most time first.
  std::set<std::string> off;
  SavedSelection selection;
  std::unordered_map<std::string, bool> all_were_on;
  for (Statement row(connection, fmt::format(R"(
         SELECT {} FROM function
         ORDER BY (SELECT total_dur FROM function_stats WHERE function_id = id) DESC, id)",
                                             kFunctionKeyColumns));
       row.Step();) {
    const core::FunctionKey key = FunctionKeyOf(row);
    const auto [name, is_new] = all_were_on.try_emplace(key.name);
    if (is_new) name->second = was_on({key.name});
    if (name->second) {
      if (is_new) on.push_back(key.name);
      continue;
    }
    off.insert(key.name);
    if (selection.variants.size() < kMostNames && was_on(key))
      selection.variants.emplace(key.name, key.variant.value_or(""));
  }
  selection.lists_off = on.size() > kMostNames && off.size() <= kMostNames;
  on.resize(std::min(on.size(), kMostNames));
  selection.names = selection.lists_off ? off : std::set(on.begin(), on.end());
  return selection;
}

}  // namespace hookline::db
