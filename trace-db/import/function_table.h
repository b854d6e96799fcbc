#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "hookline/format/records.h"
#include "hookline/selector/selector.h"
#include "import/bulk_insert.h"
#include "sqlite.h"

namespace hookline::db {

inline constexpr uint32_t kMaxCalledFunctions = 1U << 19;

// Writes `function`, and gives each function that is called a slot: a small, dense index.
class FunctionTable {
 public:
  explicit FunctionTable(const Connection& connection);

  void Add(const format::Functions& record);
  void Add(const format::Switch& record);
  void Finish(int64_t capture_end_ns);

  // Applies to the functions that have no slot yet.
  void MarkFrames(const Selector& selector) { frame_selector_ = selector; }

  // `id` is at most `format::kMaxFunctions`.
  uint32_t SlotOf(format::FunctionId id) {
    const uint32_t slot = slots_.get()[id];
    return slot != 0 ? slot : AssignSlot(id);
  }

  // By slot, which counts from 1. The storage never moves.
  [[nodiscard]] const format::FunctionId* ids() const { return ids_.data(); }
  [[nodiscard]] const uint8_t* marks_frames() const { return marks_frames_.data(); }
  [[nodiscard]] size_t slot_count() const { return ids_.size(); }

 private:
  uint32_t AssignSlot(format::FunctionId id);

  const Connection& connection_;
  BulkInsert switches_{connection_, "function_switch"};
  Statement insert_;
  Statement insert_placeholder_;
  Statement select_;
  // By id. From `calloc`, so that only the pages in use take memory.
  std::unique_ptr<uint32_t, decltype(&std::free)> slots_;
  std::vector<format::FunctionId> ids_ = {0};
  std::vector<uint8_t> marks_frames_ = {0};
  std::optional<Selector> frame_selector_;
};

}  // namespace hookline::db
