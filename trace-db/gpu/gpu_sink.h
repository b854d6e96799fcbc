#pragma once

#include "hookline/format/gpu_records.h"
#include "sqlite.h"

namespace hookline::db {

// Keeps the parts of GPU reports, which may come in any order, until `DeriveGpuTables`.
class GpuSink {
 public:
  explicit GpuSink(const Connection& connection);

  void Add(const format::GpuReport& report);

 private:
  const Connection& connection_;
};

// Fills the tables named gpu_*, once `frame` is whole.
void DeriveGpuTables(const Connection& connection);

// The part of that which fills `gpu_call`, `gpu_command` and `gpu_binding`.
void WriteGpuTrees(const Connection& connection);

}  // namespace hookline::db
