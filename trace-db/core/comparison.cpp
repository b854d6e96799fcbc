// Merges both sides into one tree. causes.cpp draws the conclusions.
#include "hookline/core/comparison.h"

#include <algorithm>

namespace hookline::core {

Comparison::Comparison(std::span<const Profile> before, std::span<const Profile> after) {
  std::unordered_map<std::string, uint32_t> name_indexes;
  const auto kept_names_of = [&](const Profile& profile) {
    std::unordered_map<uint32_t, uint32_t> kept;
    for (const auto& [id, name] : profile.names) {
      if (const auto known = name_indexes.find(name); known != name_indexes.end()) {
        kept[id] = known->second;
        continue;
      }
      const auto was_on = [&name = name](const Profile& each) { return each.was_on(name); };
      if (folded_.contains(name) || !std::ranges::all_of(before, was_on) ||
          !std::ranges::all_of(after, was_on)) {
        folded_.insert(name);
        continue;
      }
      kept[id] = name_indexes[name] = names_.size();
      names_.push_back(name);
    }
    return kept;
  };
  const auto add = [&](std::span<const Profile> profiles, Side side) {
    for (const Profile& profile : profiles) {
      const auto frames = static_cast<double>(std::max<int64_t>(profile.frames, 1));
      Add(profile, side, 1 / (frames * static_cast<double>(profiles.size())),
          kept_names_of(profile));
    }
  };
  add(before, &BeforeAfter::before);
  called_before_ = folded_;
  add(after, &BeforeAfter::after);

  for (size_t i = nodes_.size(); i-- > 0;) {
    Node& node = nodes_[i];
    Node& parent = nodes_[node.parent];
    for (const Side side : {&BeforeAfter::before, &BeforeAfter::after}) {
      node.total_dur.*side += node.self_dur.*side;
      if (i != 0) parent.total_dur.*side += node.total_dur.*side;
    }
    if (i != 0 && (parent.leading_child == 0 ||
                   node.total_dur.change() > nodes_[parent.leading_child].total_dur.change())) {
      parent.leading_child = i;
    }
  }
}

void Comparison::Add(const Profile& profile, Side side, double weight,
                     const std::unordered_map<uint32_t, uint32_t>& kept_names) {
  std::vector<uint32_t> merged(profile.tree.size());
  std::unordered_map<uint32_t, double> folded_costs;  // By merged node.
  for (size_t i = 0; i < profile.tree.size(); ++i) {
    const CallNode& call = profile.tree[i];
    const auto kept = i == 0 ? kept_names.end() : kept_names.find(call.function_id);
    const bool is_kept = kept != kept_names.end();
    merged[i] = is_kept ? NodeFor(merged[call.parent], kept->second) : merged[call.parent];
    Node& node = nodes_[merged[i]];
    const double calls = weight * static_cast<double>(call.calls);
    node.self_dur.*side += weight * static_cast<double>(call.self_dur);
    if (is_kept) node.calls.*side += calls;
    if (is_kept || i == 0) continue;
    folded_costs[merged[i]] += calls * static_cast<double>(profile.zone_cost_ps) / 1000;

    const auto name = profile.names.find(call.function_id);
    const double dur = weight * static_cast<double>(call.total_dur);
    if (side == &BeforeAfter::after && name != profile.names.end() && dur > node.includes_dur &&
        !called_before_.contains(name->second)) {
      node.includes = &*folded_.find(name->second);
      node.includes_dur = dur;
    }
  }
  // A caller must not look slower just because its callees were recorded on one side.
  for (const auto& [node, cost] : folded_costs) {
    const double taken = std::clamp(nodes_[node].self_dur.*side, 0.0, std::max(cost, 0.0));
    nodes_[node].self_dur.*side -= taken;
    overhead_dur_.*side += taken;
  }
}

uint32_t Comparison::NodeFor(uint32_t parent, uint32_t name) {
  const auto [entry, is_new] = children_.try_emplace((uint64_t{parent} << 32) | name);
  if (!is_new) return entry->second;
  for (uint32_t outer = parent; outer != 0; outer = nodes_[outer].parent) {
    if (nodes_[outer].name == name) return entry->second = outer;
  }
  nodes_.push_back({.parent = parent, .name = name});
  return entry->second = nodes_.size() - 1;
}

}  // namespace hookline::core
