#include "hookline/core/tree_views.h"

#include <algorithm>

#include "analysis/functions.h"
#include "analysis/views.h"

namespace hookline::db {
namespace {

// The `top` longest nodes, each after its parent, with its depth.
void ForEachOfLongest(const core::CallTree& tree, int64_t top,
                      const std::function<void(const core::CallNode&, int64_t depth)>& visit) {
  std::vector<std::pair<int64_t, uint32_t>> ranking;
  for (uint32_t i = 1; i < tree.size(); ++i) ranking.emplace_back(-tree[i].total_dur, i);
  if (ranking.empty()) return;
  const auto last = ranking.begin() + std::min<int64_t>(top, std::ssize(ranking)) - 1;
  std::ranges::nth_element(ranking, last);
  core::WalkDepthFirst(tree, [&](uint32_t node, uint32_t depth) {
    if (std::pair(-tree[node].total_dur, node) > *last) return false;
    visit(tree[node], depth);
    return true;
  });
}

// What is below the outermost calls of the wanted functions, with their paths merged.
core::CallTree Below(const core::CallTree& tree, const std::function<bool(uint32_t)>& is_wanted) {
  core::CallTreeBuilder builder(tree.size());
  std::vector paths(tree.size(), core::CallTreeBuilder::kRoot);
  for (size_t i = 1; i < tree.size(); ++i) {
    const core::CallNode& node = tree[i];
    if (paths[node.parent] == core::CallTreeBuilder::kRoot && !is_wanted(node.function_id))
      continue;
    paths[i] = builder.Child(paths[node.parent], node.function_id);
    builder.Count(paths[i], node.calls, node.total_dur);
  }
  return builder.Finish();
}

core::CallTree TreeOf(const Database& database, const ViewRequest& request,
                      const StackAmounts& samples) {
  return request.scope.samples.empty() ? CallTreeOf(database, request.scope)
                                       : StackTreeOf(database.connection(), samples);
}

Table EdgesView(const Database& database, const ViewRequest& request, const StackAmounts& samples,
                uint32_t core::CallEdge::* wanted) {
  const auto is_wanted = FunctionTest(database, request);
  FunctionNames names(database.connection());
  std::vector<Row> rows;
  for (const core::CallEdge& edge : core::EdgesOf(TreeOf(database, request, samples))) {
    if (!is_wanted(edge.*wanted) || std::ssize(rows) == request.top) continue;
    rows.push_back({edge.total_dur, edge.calls,
                    edge.caller_id != 0 ? Value(names(edge.caller_id)) : Value(),
                    names(edge.callee_id)});
  }
  return TableOf({"total_dur", "calls", "caller", "callee"}, std::move(rows));
}

}  // namespace

std::vector<core::FunctionTotals> TotalsOf(const Database& database, const Scope& scope) {
  if (!scope.is_whole()) return core::Flatten(CallTreeOf(database, scope));
  // Exact even where the stored tree has overflowed.
  std::vector<core::FunctionTotals> functions;
  for (Statement row(database.connection(), R"(
         SELECT function_id, calls, total_dur, self_dur FROM function_stats
         ORDER BY self_dur DESC, function_id)");
       row.Step();) {
    functions.push_back({static_cast<uint32_t>(row.Int(0)), row.Int(1), row.Int(2), row.Int(3)});
  }
  return functions;
}

Table FlatView(const Database& database, const ViewRequest& request, const StackAmounts& samples) {
  const auto is_wanted = FunctionTest(database, request);
  FunctionNames names(database.connection());
  Statement partial(database.connection(),
                    "SELECT partial FROM function_stats WHERE function_id = ?");
  std::vector<Row> rows;
  for (const core::FunctionTotals& totals :
       request.scope.samples.empty() ? TotalsOf(database, request.scope)
                                     : core::Flatten(TreeOf(database, request, samples))) {
    if (!is_wanted(totals.function_id) || std::ssize(rows) == request.top) continue;
    rows.push_back({totals.self_dur, totals.total_dur, totals.calls,
                    partial.Bind(totals.function_id).Step() ? partial.Int(0) : 0,
                    names(totals.function_id)});
  }
  return TableOf({"self_dur", "total_dur", "calls", "partial", "name"}, std::move(rows));
}

Table TopDownView(const Database& database, const ViewRequest& request,
                  const StackAmounts& samples) {
  FunctionNames names(database.connection());
  std::vector<Row> rows;
  ForEachOfLongest(
      Below(TreeOf(database, request, samples), FunctionTest(database, request)), request.top,
      [&](const core::CallNode& node, int64_t depth) {
        rows.push_back({node.total_dur, node.self_dur, node.calls, depth, names(node.function_id)});
      });
  return TableOf({"total_dur", "self_dur", "calls", "depth", "name"}, std::move(rows));
}

Table BottomUpView(const Database& database, const ViewRequest& request,
                   const StackAmounts& samples) {
  // A few rows should show a few functions, and not one function's whole stack.
  const auto levels = static_cast<uint32_t>(std::clamp<int64_t>(request.top / 5, 2, 64));
  FunctionNames names(database.connection());
  std::vector<Row> rows;
  ForEachOfLongest(
      core::Invert(TreeOf(database, request, samples), levels, FunctionTest(database, request)),
      request.top, [&](const core::CallNode& node, int64_t depth) {
        rows.push_back({node.total_dur, node.calls, depth, names(node.function_id)});
      });
  return TableOf({"self_dur", "calls", "depth", "name"}, std::move(rows));
}

Table CallersView(const Database& database, const ViewRequest& request,
                  const StackAmounts& samples) {
  return EdgesView(database, request, samples, &core::CallEdge::callee_id);
}

Table CalleesView(const Database& database, const ViewRequest& request,
                  const StackAmounts& samples) {
  return EdgesView(database, request, samples, &core::CallEdge::caller_id);
}

}  // namespace hookline::db
