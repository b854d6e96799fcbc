#pragma once

#include "catalog.h"
#include "hookline/recorder/record.h"
#include "hookline/support/error.h"
#include "selection.h"
#include "tick_clock.h"
#include "trace_output.h"

namespace hookline::recorder {

// The recording cannot give what was asked, and that is known before the program has done anything.
class Refusal : public Error {
 public:
  using Error::Error;
};

// What the processes of one capture share.
struct CaptureState {
  explicit CaptureState(const Options& options)
      : options(options),
        output(options.output),
        selection(options),
        preferred_clock(!options.use_monotonic_clock && CounterIsTrusted()
                            ? abi::Clock::kCounter
                            : abi::Clock::kMonotonic) {}

  TickClock& ClockFor(abi::Clock source) {
    return source == abi::Clock::kCounter ? counter : monotonic;
  }

  const Options& options;
  TraceOutput output;
  Catalog catalog;
  Selection selection;
  abi::Clock preferred_clock;
  TickClock counter{abi::Clock::kCounter};
  TickClock monotonic{abi::Clock::kMonotonic};
};

}  // namespace hookline::recorder
