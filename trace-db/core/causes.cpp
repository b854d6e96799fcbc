#include <algorithm>
#include <cmath>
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

// One function that grew under many callers is one cause.
struct CauseGroup {
  uint32_t name = 0;
  bool by_calls = false;
  int64_t paths = 0;
  double extra_dur = 0;
  BeforeAfter dur;
  BeforeAfter calls;
  uint32_t leader = 0;
  double leader_extra_dur = 0;
  bool has_moved = false;
};

class CauseGroups {
 public:
  explicit CauseGroups(size_t names) : numbers_(2 * names) {}

  CauseGroup& Of(uint32_t name, bool by_calls) {
    uint32_t& number = numbers_[(2 * name) + (by_calls ? 1 : 0)];
    if (number == 0) {
      all_.push_back({name, by_calls});
      number = all_.size();
    }
    return all_[number - 1];
  }
  [[nodiscard]] const std::vector<CauseGroup>& all() const { return all_; }

 private:
  std::vector<uint32_t> numbers_;  // From 1.
  std::vector<CauseGroup> all_;
};

}  // namespace

std::vector<PathCause> Comparison::Causes() const {
  CauseGroups groups(names_.size());
  const std::vector<Sums> sums = SumsByName();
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
    CauseGroup& group = groups.Of(node.name, by_calls);
    ++group.paths;
    group.extra_dur += extra_dur;
    AddTo(group.dur, by_calls ? node.total_dur : node.self_dur);
    AddTo(group.calls, node.calls);
    if (extra_dur > group.leader_extra_dur) {
      group.leader = i;
      group.leader_extra_dur = extra_dur;
      group.has_moved = has_more_calls && !by_calls;
    }
  }

  std::vector<PathCause> causes;
  // Anything less is noise, and a large program has a great deal of it.
  double least_change = std::abs(overhead_dur_.change());
  for (const CauseGroup& group : groups.all()) least_change += group.extra_dur;
  // What only moved leaves an error of rounding.
  least_change = std::max(least_change / 1000, frame_dur().after * 1e-9);
  for (const CauseGroup& group : groups.all()) {
    if (group.extra_dur < least_change) continue;
    PathCause cause = {
        .paths = group.paths, .dur = group.dur, .calls = group.calls, .extra_dur = group.extra_dur};
    if (group.has_moved) {  // Its earlier calls were on other paths.
      cause.dur = sums[group.name].self_dur;
      cause.calls = sums[group.name].calls;
    }
    for (uint32_t node = group.leader; node != 0; node = nodes_[node].parent) {
      cause.path.emplace_back(names_[nodes_[node].name].text);
    }
    std::ranges::reverse(cause.path);
    if (group.by_calls) cause.kind = KindOfMore(cause.calls);
    cause.mostly_in =
        names_[group.by_calls ? MostlyIn(group.leader) : Includes(nodes_[group.leader])].text;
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

uint32_t Comparison::MostlyIn(uint32_t node) const {
  const double half = nodes_[node].extra_total_dur / 2;
  uint32_t deepest = node;
  for (uint32_t next = nodes_[node].leading_child; next != 0 && nodes_[next].extra_total_dur > half;
       next = nodes_[next].leading_child) {
    deepest = next;
  }
  return deepest != node ? nodes_[deepest].name : 0;
}

uint32_t Comparison::Includes(const Node& node) {
  const bool matters = node.self_dur.change() > 0 && 2 * node.includes_dur > node.self_dur.change();
  return matters ? node.includes : 0;
}

std::vector<Comparison::Sums> Comparison::SumsByName() const {
  std::vector<Sums> all(names_.size());
  for (const Node& node : nodes_) {
    Sums& sums = all[node.name];
    AddTo(sums.self_dur, node.self_dur);
    AddTo(sums.total_dur, node.total_dur);
    AddTo(sums.calls, node.calls);
    if (sums.includes == 0) sums.includes = Includes(node);
  }
  return all;
}

std::vector<FunctionChange> Comparison::Changes() const {
  std::vector<Sums> sums = SumsByName();
  sums.front().total_dur = sums.front().self_dur;
  std::vector<std::pair<double, uint32_t>> ranking;
  for (uint32_t name = 0; name < sums.size(); ++name) {
    if (sums[name].total_dur.before == 0 && sums[name].total_dur.after == 0) continue;
    ranking.emplace_back(std::abs(sums[name].self_dur.change()), name);
  }
  std::ranges::sort(ranking, [this](const auto& a, const auto& b) {
    return a.first != b.first ? a.first > b.first : names_[a.second].text < names_[b.second].text;
  });
  std::vector<FunctionChange> changes;
  changes.reserve(ranking.size());
  for (const auto& [size, name] : ranking) {
    const Sums& each = sums[name];
    changes.push_back({std::string(names_[name].text), each.self_dur, each.total_dur, each.calls,
                       std::string(names_[each.includes].text)});
  }
  return changes;
}

}  // namespace hookline::core
