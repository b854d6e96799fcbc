#include "memory/heap_past.h"

#include <vector>

#include "hookline/support/error.h"

namespace hookline::recorder {
namespace {

std::vector<format::HeapEvent> EventsOf(const format::HeapEvents& block) {
  std::vector<format::HeapEvent> events;
  if (!format::DecodeHeapEvents(block, events)) Fail("cannot read back a block of heap events");
  return events;
}

}  // namespace

void HeapPast::Absorb(const format::HeapEvents& forgotten) {
  format::HeapBalance& balance = balances_[forgotten.process];
  for (const format::HeapEvent& event : EventsOf(forgotten)) balance[event.site].Add(event);
}

void HeapPast::WriteWith(std::span<const format::HeapEvents* const> blocks, int64_t from_ns,
                         format::TraceWriter& writer) const {
  std::map<format::ProcessId, format::HeapBalance> balances = balances_;
  std::map<format::ProcessId, std::vector<format::HeapEvent>> remainders;
  for (const format::HeapEvents* block : blocks) {
    if (block->ts_ns >= from_ns) continue;
    format::HeapBalance& balance = balances[block->process];
    for (const format::HeapEvent& event : EventsOf(*block)) {
      if (event.ts_ns < from_ns) balance[event.site].Add(event);
      if (event.ts_ns >= from_ns) remainders[block->process].push_back(event);
    }
  }
  for (const auto& [process, balance] : balances) {
    format::HeapEncoder encoder(process, [&writer](const auto& block) { writer.Write(block); });
    encoder.Carry(balance, from_ns + format::kTimeUnitNs - 1);
    for (const format::HeapEvent& event : remainders[process]) encoder.Add(event);
    encoder.Flush();
  }
  for (const format::HeapEvents* block : blocks) {
    if (block->ts_ns >= from_ns) writer.Write(*block);
  }
}

}  // namespace hookline::recorder
