#pragma once

#include "import/zone_batch.h"
#include "sqlite.h"

namespace hookline::db {

// Summarises each large chunk while its zones are at hand, so that making the timeline need not
// decode it again.
class SummarySink {
 public:
  explicit SummarySink(const Connection& connection);

  void Add(const ZoneBatch& batch);

 private:
  Statement insert_;
};

}  // namespace hookline::db
