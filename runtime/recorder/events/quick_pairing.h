#pragma once

#include <span>

#include "events/open_zone.h"
#include "events/tick_clock.h"
#include "hookline/abi/buffers.h"
#include "hookline/format/event_run.h"

namespace hookline::recorder {

// The recorder's hot loop: a shortcut through `ZonePairer`'s rules, for entries and exits that skip
// nothing and come within about a microsecond of the one before. Each instruction here is 1% of the
// recorder's time at full speed.
struct QuickPairing {
  // Returns the first event that it leaves. Each entry or exit adds one byte to `writer.deltas`.
  // The stack needs room for as many zones as there are events.
  const abi::Event* Run(std::span<const abi::Event> events, OpenZone*& top,
                        format::EventWriter& writer) const;

  std::span<const format::FunctionId> functions;  // By flag id.
  NearbyTicks clock;
  uint64_t latest_ticks;
  uint32_t stack_top;
};

}  // namespace hookline::recorder
