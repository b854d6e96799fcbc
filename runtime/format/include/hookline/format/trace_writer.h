#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "hookline/format/limits.h"
#include "hookline/format/records.h"
#include "hookline/format/wire.h"
#include "hookline/support/file.h"

namespace hookline::format {

// Appends records to a trace file, a block each.
class TraceWriter {
 public:
  explicit TraceWriter(File file);

  // Cuts text that is too long, and splits a list that is too long among several blocks.
  template <typename Record>
  void Write(const Record& record) {
    payload_.clear();
    Serialize(record, payload_, kLimitsOf<Record>);
    if constexpr (Record::kType != BlockType::kZones) {
      if (const auto* list = ListOf(record);
          list != nullptr &&
          std::max(payload_.size(), list->size() * sizeof list->front()) > kMostPlainBytes) {
        return WriteHalves(record);
      }
    }
    AppendBlock(Record::kType, WeightOf(record));
  }

  // Hands the buffered blocks to the kernel. Call it last; the destructor does not.
  void Flush();

  [[nodiscard]] uint64_t size_bytes() const { return flushed_bytes_ + pending_.size(); }

 private:
  // Leaves room for what does not compress and so grows.
  static constexpr size_t kMostPlainBytes = kMaxBlockBytes / 2;

  template <typename Record>
  void WriteHalves(Record first) {
    Record second = first;
    const size_t half = ListOf(first)->size() / 2;
    ListOf(first)->resize(half);
    ListOf(second)->erase(ListOf(second)->begin(), ListOf(second)->begin() + half);
    Write(first);
    Write(second);
  }
  void AppendBlock(BlockType type, uint64_t weight);

  File file_;
  std::string payload_;
  std::string pending_;
  uint64_t flushed_bytes_ = 0;
  uint32_t next_sequence_ = 0;
};

}  // namespace hookline::format
