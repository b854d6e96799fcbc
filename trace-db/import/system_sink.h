#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "hookline/format/system_records.h"
#include "import/thread_table.h"
#include "sqlite.h"

namespace hookline::db {

// Writes samples with their stacks and code, and thread states.
class SystemSink {
 public:
  SystemSink(const Connection& connection, ThreadTable& threads);

  void Add(const format::Locations& locations);
  void Add(const format::Disassembly& listing);
  void Add(const format::Samples& samples);
  void Add(const format::ThreadStates& states);

  // Its row of `stack`, which is made if need be; nothing for an empty one.
  std::optional<int64_t> StackId(const std::vector<format::LocationId>& stack);

 private:
  int64_t FunctionId(const std::string& module, const format::SourceFrame& frame);
  void Admit(format::TrackId track);

  ThreadTable& threads_;
  Statement select_function_;
  Statement insert_function_key_;
  Statement insert_function_;
  Statement insert_location_;
  Statement insert_instruction_;
  Statement insert_stack_;
  Statement insert_sample_;
  Statement insert_state_;
  std::unordered_map<uint64_t, uint32_t> stacks_;  // By parent and location.
  std::vector<format::TrackId> admitted_ = std::vector<format::TrackId>(1024);
  uint32_t last_stack_id_ = 0;
  int64_t last_function_id_ = 0;
  // The trace's own ids are those of innermost functions, and have 32 bits.
  int64_t last_outer_location_id_ = int64_t{1} << 32;
};

}  // namespace hookline::db
