#pragma once

#include <cstdint>
#include <string>

#include "hookline/core/id_map.h"
#include "hookline/format/system_records.h"
#include "import/bulk_insert.h"
#include "sqlite.h"

namespace hookline::db {

// Writes call stacks, and the code that they lead through.
class StackTable {
 public:
  explicit StackTable(const Connection& connection);

  void Add(const format::Locations& locations);
  void Add(const format::Disassembly& listing);
  // Its row of `stack`, which is made if need be; nothing for an empty one.
  std::optional<uint32_t> IdOf(const std::vector<format::LocationId>& stack);
  void Finish() { rows_.Flush(); }

 private:
  int64_t FunctionId(const std::string& module, const format::SourceFrame& frame);

  Statement select_function_;
  Statement insert_function_key_;
  Statement insert_function_;
  Statement insert_location_;
  Statement insert_instruction_;
  BulkInsert rows_;
  core::IdMap<uint32_t> stacks_;  // By parent and location.
  uint32_t last_stack_id_ = 0;
  int64_t last_function_id_ = 0;
  // The trace's own ids are those of innermost functions, and have 32 bits.
  int64_t last_outer_location_id_ = int64_t{1} << 32;
};

}  // namespace hookline::db
