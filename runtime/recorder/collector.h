#pragma once

#include <cstdint>
#include <vector>

#include "system/proc.h"

namespace hookline::recorder {

// A source of records other than the hooks. `Recorder` calls each in the order of its list.
class Collector {
 public:
  Collector() = default;
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  virtual ~Collector() = default;

  // About ten times a second, and far more often while the last children are awaited.
  virtual void NoteDescendants(const std::vector<ProcessStatus>& /*living*/) {}
  // Up to a thousand times a second.
  virtual void Poll() = 0;
  // Writes what has been gathered.
  virtual void Flush() {}
  // The hooks' events have been read up to `ts_ns`.
  virtual void Finish(int64_t /*ts_ns*/) { Flush(); }
};

}  // namespace hookline::recorder
