// Merges both sides into one tree. causes.cpp draws the conclusions.
#include "hookline/core/comparison.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hookline::core {

Comparison::Comparison(std::span<const Profile> before, std::span<const Profile> after) {
  const auto was_on = [&](const FunctionKey& key) {
    const auto in = [&key](const Profile& each) { return each.was_on(key); };
    return std::ranges::all_of(before, in) && std::ranges::all_of(after, in);
  };
  tsl::robin_map<std::string_view, uint32_t> indexes;
  // If all of a name were on, it does not matter whether their parameters are still the same.
  const auto naming_of = [&](const FunctionKey& key, Side side) {
    const auto [entry, is_new] = indexes.try_emplace(key.name, names_.size());
    if (is_new) names_.push_back({key.name, was_on({key.name})});
    Name& name = names_[entry->second];
    const bool is_kept = name.all_were_on || was_on(key);
    if (!is_kept && !std::exchange(name.is_folded, true)) ++folded_count_;
    name.was_folded_before |= !is_kept && side == &BeforeAfter::before;
    return Naming{entry->second, is_kept};
  };
  const auto namings_of = [&](const Profile& profile, Side side) {
    IdMap<Naming> namings;
    const size_t most_functions = std::min(profile.tree.size(), profile.functions->size());
    namings.reserve(most_functions);
    indexes.reserve(most_functions);
    for (const CallNode& node : std::span(profile.tree).subspan(1)) {
      const auto [entry, is_new] = namings.try_emplace(node.function_id);
      if (!is_new) continue;
      const auto key = profile.functions->find(node.function_id);
      if (key != profile.functions->end()) entry.value() = naming_of(key->second, side);
    }
    return namings;
  };
  const auto add = [&](std::span<const Profile> profiles, Side side) {
    for (const Profile& profile : profiles) {
      const auto frames = static_cast<double>(std::max<int64_t>(profile.frames, 1));
      Add(profile, side, 1 / (frames * static_cast<double>(profiles.size())),
          namings_of(profile, side));
    }
  };
  add(before, &BeforeAfter::before);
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
                     const IdMap<Naming>& namings) {
  nodes_.reserve(profile.tree.size());
  children_.reserve(profile.tree.size());
  std::vector<uint32_t> merged(profile.tree.size());
  std::unordered_map<uint32_t, double> folded_costs;  // By merged node.
  for (size_t i = 0; i < profile.tree.size(); ++i) {
    const CallNode& call = profile.tree[i];
    const auto [name, is_kept] = i == 0 ? Naming() : namings.find(call.function_id)->second;
    merged[i] = is_kept ? NodeFor(merged[call.parent], name) : merged[call.parent];
    Node& node = nodes_[merged[i]];
    const double calls = weight * static_cast<double>(call.calls);
    node.self_dur.*side += weight * static_cast<double>(call.self_dur);
    if (is_kept) node.calls.*side += calls;
    if (is_kept || i == 0) continue;
    const auto probed = profile.probe_costs_ns.find(call.function_id);
    folded_costs[merged[i]] += probed != profile.probe_costs_ns.end()
                                   ? calls * probed->second
                                   : calls * static_cast<double>(profile.zone_cost_ps) / 1000;

    if (side != &BeforeAfter::after || name == 0 || names_[name].was_folded_before) continue;
    const double dur = included_durs_[(uint64_t{merged[i]} << 32) | name] +=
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
  const bool may_recur = std::exchange(names_[name].has_node, true);
  for (uint32_t outer = parent; may_recur && outer != 0; outer = nodes_[outer].parent) {
    if (nodes_[outer].name == name) return entry.value() = outer;
  }
  nodes_.push_back({.parent = parent, .name = name});
  return entry.value() = nodes_.size() - 1;
}

}  // namespace hookline::core
