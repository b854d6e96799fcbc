// Merges both sides into one tree. causes.cpp draws the conclusions.
#include "hookline/core/comparison.h"

#include <algorithm>
#include <cmath>

namespace hookline::core {

Comparison::Comparison(std::span<const Profile> before, std::span<const Profile> after) {
  const auto was_on = [&](const FunctionKey& key) {
    const auto in = [&key](const Profile& each) { return each.was_on(key); };
    return std::ranges::all_of(before, in) && std::ranges::all_of(after, in);
  };
  struct Name {
    bool all_were_on = false;
    uint32_t index = 0;
  };
  std::unordered_map<std::string, Name> known_names;
  // If all of a name were on, it does not matter whether their parameters are still the same.
  const auto kept_names_of = [&](const Profile& profile) {
    std::unordered_map<uint32_t, uint32_t> kept;
    for (const auto& [id, key] : profile.functions) {
      const auto [entry, is_new] = known_names.try_emplace(key.name);
      Name& name = entry->second;
      if (is_new) name.all_were_on = was_on({key.name});
      if (!name.all_were_on && !was_on(key)) {
        folded_.insert(key.name);
        continue;
      }
      if (name.index == 0) {
        name.index = names_.size();
        names_.push_back(key.name);
      }
      kept[id] = name.index;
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
  DiscountMoves();

  for (size_t i = nodes_.size(); i-- > 0;) {
    Node& node = nodes_[i];
    Node& parent = nodes_[node.parent];
    for (const Side side : {&BeforeAfter::before, &BeforeAfter::after}) {
      node.total_dur.*side += node.self_dur.*side;
      if (i != 0) parent.total_dur.*side += node.total_dur.*side;
    }
    node.extra_total_dur += node.extra_self_dur;
    if (i == 0) continue;
    parent.extra_total_dur += node.extra_total_dur;
    if (parent.leading_child == 0 ||
        node.extra_total_dur > nodes_[parent.leading_child].extra_total_dur) {
      parent.leading_child = i;
    }
  }
}

// A function's change over all paths is shared among those that changed in the same direction.
void Comparison::DiscountMoves() {
  std::vector<double> gains(names_.size());
  std::vector<double> losses(names_.size());
  for (const Node& node : nodes_) {
    const double change = node.self_dur.change();
    (change > 0 ? gains : losses)[node.name] += std::abs(change);
  }
  for (Node& node : nodes_) {
    const double change = node.self_dur.change();
    const double same = (change > 0 ? gains : losses)[node.name];
    const double opposite = (change > 0 ? losses : gains)[node.name];
    if (same > opposite) node.extra_self_dur = change * (1 - (opposite / same));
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
    const auto probed = profile.probe_costs_ns.find(call.function_id);
    folded_costs[merged[i]] += probed != profile.probe_costs_ns.end()
                                   ? calls * probed->second
                                   : calls * static_cast<double>(profile.zone_cost_ps) / 1000;

    const auto key = profile.functions.find(call.function_id);
    if (side != &BeforeAfter::after || key == profile.functions.end() ||
        called_before_.contains(key->second.name)) {
      continue;
    }
    const std::string* name = &*folded_.find(key->second.name);
    const double dur = included_durs_[{merged[i], name}] +=
        weight * static_cast<double>(call.total_dur);
    if (dur > node.includes_dur) {
      node.includes = name;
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
