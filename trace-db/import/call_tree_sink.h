#pragma once

#include <vector>

#include "hookline/core/call_tree.h"
#include "import/zone_batch.h"
#include "sqlite.h"

namespace hookline::db {

// Writes `call_tree`.
class CallTreeSink {
 public:
  CallTreeSink();

  void Add(const ZoneBatch& batch);
  void Finish(const Connection& connection) const;

 private:
  core::CallTreeBuilder builder_;
  std::vector<core::CallTreeBuilder::Path> paths_;  // The root, then one for each depth.
};

}  // namespace hookline::db
