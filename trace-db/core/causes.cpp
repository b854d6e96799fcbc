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

}  // namespace

std::vector<PathCause> Comparison::Causes() const {
  // One function that grew under many callers is one cause.
  struct Group {
    PathCause cause;
    uint32_t leader = 0;
    double leader_change = 0;
  };
  std::map<std::pair<uint32_t, bool>, Group> groups;
  std::vector<bool> is_explained(nodes_.size());
  for (uint32_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    if ((is_explained[i] = is_explained[node.parent])) continue;
    const bool by_calls = KindOf(node.calls, node.total_dur) != PathCause::Kind::kSlowerCalls;
    is_explained[i] = by_calls;
    const BeforeAfter& dur = by_calls ? node.total_dur : node.self_dur;
    if (dur.change() <= 0) continue;
    Group& group = groups.try_emplace({node.name, by_calls}, Group{{.paths = 0}}).first->second;
    ++group.cause.paths;
    AddTo(group.cause.dur, dur);
    AddTo(group.cause.calls, node.calls);
    if (dur.change() > group.leader_change) {
      group.leader = i;
      group.leader_change = dur.change();
    }
  }

  std::vector<PathCause> causes;
  // Anything less is noise, and a large program has a great deal of it.
  double least_change = std::abs(overhead_dur_.change());
  for (const auto& [key, group] : groups) least_change += group.cause.dur.change();
  least_change /= 1000;
  for (auto& [key, group] : groups) {
    PathCause& cause = group.cause;
    if (cause.dur.change() < least_change) continue;
    for (uint32_t node = group.leader; node != 0; node = nodes_[node].parent) {
      cause.path.push_back(names_[nodes_[node].name]);
    }
    std::ranges::reverse(cause.path);
    if (key.second) {
      cause.kind =
          cause.calls.before == 0 ? PathCause::Kind::kNewCalls : PathCause::Kind::kMoreCalls;
    }
    cause.mostly_in = key.second ? MostlyIn(group.leader) : Includes(nodes_[group.leader]);
    causes.push_back(std::move(cause));
  }
  if (overhead_dur_.change() > least_change) {
    causes.push_back({.kind = PathCause::Kind::kOverhead, .paths = 0, .dur = overhead_dur_});
  }
  std::ranges::sort(causes, [](const PathCause& a, const PathCause& b) {
    return a.dur.change() != b.dur.change() ? a.dur.change() > b.dur.change() : a.path < b.path;
  });
  return causes;
}

std::string Comparison::MostlyIn(uint32_t node) const {
  const double half = nodes_[node].total_dur.change() / 2;
  uint32_t deepest = node;
  for (uint32_t next = nodes_[node].leading_child;
       next != 0 && nodes_[next].total_dur.change() > half; next = nodes_[next].leading_child) {
    deepest = next;
  }
  return deepest != node ? names_[nodes_[deepest].name] : "";
}

std::string Comparison::Includes(const Node& node) const {
  const bool matters = node.self_dur.change() > 0 && 2 * node.includes_dur > node.self_dur.change();
  return node.includes != nullptr && matters ? *node.includes : "";
}

std::vector<FunctionChange> Comparison::Changes() const {
  std::vector<FunctionChange> changes(names_.size());
  for (const Node& node : nodes_) {
    FunctionChange& change = changes[node.name];
    change.name = names_[node.name];
    AddTo(change.self_dur, node.self_dur);
    AddTo(change.total_dur, node.total_dur);
    AddTo(change.calls, node.calls);
    if (change.includes.empty()) change.includes = Includes(node);
  }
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
