#pragma once

#include <map>
#include <span>

#include "hookline/format/heap_stream.h"
#include "hookline/format/trace_writer.h"

namespace hookline::recorder {

// What was live on each heap before the oldest block that a flight recorder still has.
class HeapPast {
 public:
  void Absorb(const format::HeapEvents& forgotten);
  void KeepOnly(const auto& processes_by_id) {
    std::erase_if(balances_,
                  [&](const auto& each) { return !processes_by_id.contains(each.first); });
  }

  // Writes the blocks from this time on, after the net effect of all that came before.
  void WriteWith(std::span<const format::HeapEvents* const> blocks, int64_t from_ns,
                 format::TraceWriter& writer) const;

 private:
  std::map<format::ProcessId, format::HeapBalance> balances_;
};

}  // namespace hookline::recorder
