#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "hookline/core/comparison.h"

namespace hookline::core {
namespace {

void AddTo(BeforeAfter& sum, const BeforeAfter& part) {
  sum.before += part.before;
  sum.after += part.after;
}

// Time is calls times the time of each, so the logarithms split its growth between the two.
PathCause::Kind KindOf(const BeforeAfter& calls, const BeforeAfter& dur) {
  if (calls.change() <= 0 || dur.change() <= 0) return PathCause::Kind::kSlowerCalls;
  if (calls.before == 0 || dur.before <= 0) return PathCause::Kind::kNewCalls;
  return 2 * std::log(calls.after / calls.before) >= std::log(dur.after / dur.before)
             ? PathCause::Kind::kMoreCalls
             : PathCause::Kind::kSlowerCalls;
}

PathCause::Kind KindOfMore(const BeforeAfter& calls) {
  return calls.before == 0 ? PathCause::Kind::kNewCalls : PathCause::Kind::kMoreCalls;
}

}  // namespace

std::vector<PathCause> Comparison::Causes() const {
  // One function that grew under many callers is one cause.
  struct Group {
    PathCause cause;
    uint32_t leader = 0;
    double leader_extra_dur = 0;
    bool has_moved = false;
  };
  std::map<std::pair<uint32_t, bool>, Group> groups;
  const std::vector<FunctionChange> sums = SumsByName();
  std::vector<bool> is_explained(nodes_.size());
  for (uint32_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    is_explained[i] = is_explained[node.parent];
    if (is_explained[i]) continue;
    const bool has_more_calls = KindOf(node.calls, node.total_dur) != PathCause::Kind::kSlowerCalls;
    const bool by_calls =
        has_more_calls && 2 * sums[node.name].calls.change() > node.calls.change();
    is_explained[i] = by_calls;
    const double extra_dur = by_calls ? node.extra_total_dur : node.extra_self_dur;
    if (extra_dur <= 0) continue;
    Group& group = groups.try_emplace({node.name, by_calls}, Group{{.paths = 0}}).first->second;
    ++group.cause.paths;
    group.cause.extra_dur += extra_dur;
    AddTo(group.cause.dur, by_calls ? node.total_dur : node.self_dur);
    AddTo(group.cause.calls, node.calls);
    if (extra_dur > group.leader_extra_dur) {
      group.leader = i;
      group.leader_extra_dur = extra_dur;
      group.has_moved = has_more_calls && !by_calls;
    }
  }

  std::vector<PathCause> causes;
  // Anything less is noise, and a large program has a great deal of it.
  double least_change = std::abs(overhead_dur_.change());
  for (const auto& [key, group] : groups) least_change += group.cause.extra_dur;
  // What only moved leaves an error of rounding.
  least_change = std::max(least_change / 1000, frame_dur().after * 1e-9);
  for (auto& [key, group] : groups) {
    PathCause& cause = group.cause;
    if (cause.extra_dur < least_change) continue;
    if (group.has_moved) {  // Its earlier calls were on other paths.
      cause.dur = sums[key.first].self_dur;
      cause.calls = sums[key.first].calls;
    }
    for (uint32_t node = group.leader; node != 0; node = nodes_[node].parent) {
      cause.path.push_back(names_[nodes_[node].name]);
    }
    std::ranges::reverse(cause.path);
    if (key.second) cause.kind = KindOfMore(cause.calls);
    cause.mostly_in = key.second ? MostlyIn(group.leader) : Includes(nodes_[group.leader]);
    causes.push_back(std::move(cause));
  }
  if (overhead_dur_.change() > least_change) {
    causes.push_back({.kind = PathCause::Kind::kOverhead,
                      .paths = 0,
                      .dur = overhead_dur_,
                      .extra_dur = overhead_dur_.change()});
  }
  std::ranges::sort(causes, [](const PathCause& a, const PathCause& b) {
    return a.extra_dur != b.extra_dur ? a.extra_dur > b.extra_dur : a.path < b.path;
  });
  return causes;
}

std::string Comparison::MostlyIn(uint32_t node) const {
  const double half = nodes_[node].extra_total_dur / 2;
  uint32_t deepest = node;
  for (uint32_t next = nodes_[node].leading_child; next != 0 && nodes_[next].extra_total_dur > half;
       next = nodes_[next].leading_child) {
    deepest = next;
  }
  return deepest != node ? names_[nodes_[deepest].name] : "";
}

std::string Comparison::Includes(const Node& node) const {
  const bool matters = node.self_dur.change() > 0 && 2 * node.includes_dur > node.self_dur.change();
  return node.includes != nullptr && matters ? *node.includes : "";
}

std::vector<FunctionChange> Comparison::SumsByName() const {
  std::vector<FunctionChange> changes(names_.size());
  for (const Node& node : nodes_) {
    FunctionChange& change = changes[node.name];
    change.name = names_[node.name];
    AddTo(change.self_dur, node.self_dur);
    AddTo(change.total_dur, node.total_dur);
    AddTo(change.calls, node.calls);
    if (change.includes.empty()) change.includes = Includes(node);
  }
  return changes;
}

std::vector<FunctionChange> Comparison::Changes() const {
  std::vector<FunctionChange> changes = SumsByName();
  changes.front().total_dur = changes.front().self_dur;
  std::erase_if(changes, [](const FunctionChange& change) {
    return change.total_dur.before == 0 && change.total_dur.after == 0;
  });
  std::ranges::sort(changes, [](const FunctionChange& a, const FunctionChange& b) {
    const double a_size = std::abs(a.self_dur.change());
    const double b_size = std::abs(b.self_dur.change());
    return a_size != b_size ? a_size > b_size : a.name < b.name;
  });
  return changes;
}

}  // namespace hookline::core
