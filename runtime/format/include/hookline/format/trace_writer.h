#pragma once

#include <string>
#include <string_view>

#include "hookline/format/records.h"
#include "hookline/format/wire.h"
#include "hookline/support/file.h"

namespace hookline::format {

// Appends records to a trace file, a block each.
class TraceWriter {
 public:
  explicit TraceWriter(File file);

  template <typename Record>
  void Write(const Record& record) {
    payload_.clear();
    Serialize(record, payload_);
    AppendBlock(Record::kType);
  }

  // Hands the buffered blocks to the kernel. Call it last; the destructor does not.
  void Flush();

  [[nodiscard]] uint64_t size_bytes() const { return flushed_bytes_ + pending_.size(); }

 private:
  void AppendBlock(BlockType type);

  File file_;
  std::string payload_;
  std::string pending_;
  uint64_t flushed_bytes_ = 0;
  uint32_t next_sequence_ = 0;
};

}  // namespace hookline::format
