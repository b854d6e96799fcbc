#include "import/call_tree_sink.h"

#include <algorithm>

#include "import/bulk_insert.h"

namespace hookline::db {
namespace {

constexpr size_t kMostStoredPaths = 250'000;

}  // namespace

CallTreeSink::CallTreeSink() : builder_(kMostStoredPaths), paths_{core::CallTreeBuilder::kRoot} {}

// A path that was found once is found again, so open zones need not remember theirs.
void CallTreeSink::Add(const ZoneBatch& batch) {
  paths_.resize(std::max(paths_.size(), 1 + batch.resumed.size() + batch.begun.size()));
  core::CallTreeBuilder::Path* const paths = paths_.data();
  for (const std::span zones : {batch.resumed, batch.begun}) {
    for (const PairedZone& zone : zones) {
      const auto path = paths[zone.depth + 1] = builder_.Child(paths[zone.depth], zone.function_id);
      if (!zone.open()) builder_.Count(path, 1, zone.dur);
    }
  }
}

void CallTreeSink::Finish(const Connection& connection) const {
  const core::CallTree tree = builder_.Finish();
  BulkInsert rows(connection, "call_tree");
  std::vector<int64_t> depths(tree.size(), -1);
  for (size_t id = 1; id < tree.size(); ++id) {
    const core::CallNode& node = tree[id];
    depths[id] = depths[node.parent] + 1;
    rows.Add(id, OrNull(node.parent), OrNull(node.function_id), depths[id], node.calls,
             node.total_dur, node.self_dur);
  }
  rows.Flush();
}

}  // namespace hookline::db
