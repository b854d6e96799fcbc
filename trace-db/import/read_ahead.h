#pragma once

#include <future>
#include <vector>

#include "hookline/format/trace_reader.h"
#include "hookline/format/zone_stream.h"
#include "import/worker.h"

namespace hookline::db {

struct DecodedRecord {
  format::Record record;
  format::ZoneEvents events;  // Of a `Zones` record. One that does not decode becomes `Damage`.
};

struct RecordBatch {
  std::vector<DecodedRecord> records;
  size_t bytes = 0;  // Roughly, in memory.
  double share_read = 0;
};

// Reads and decodes the next batch on another thread while the caller imports this one.
class ReadAhead {
 public:
  explicit ReadAhead(File trace);

  // Replaces `batch`, whose storage it reuses. False at the end of the trace.
  bool Next(RecordBatch& batch);

 private:
  void Start(RecordBatch used);
  RecordBatch Read(std::vector<format::ZoneEvents> spares);

  format::TraceReader reader_;
  std::future<RecordBatch> next_;
  Worker<RecordBatch> worker_;  // Last, so that it stops before the reader goes.
};

}  // namespace hookline::db
