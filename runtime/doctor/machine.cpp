#include "hookline/doctor/machine.h"

#include <fmt/core.h>

#include "checks.h"
#include "events/tick_clock.h"

namespace hookline::doctor {
namespace {

Finding CheckClock() {
  if (recorder::CounterIsTrusted()) {
    return {.check = "clock",
            .detail = fmt::format("the cycle counter; a zone costs about {:.0f} ns",
                                  recorder::MeasureZoneCostNs(abi::Clock::kCounter))};
  }
  return {.check = "clock",
          .health = Health::kLimited,
          .detail = fmt::format("CLOCK_MONOTONIC, since the kernel does not keep time by the cycle "
                                "counter; a zone costs about {:.0f} ns",
                                recorder::MeasureZoneCostNs(abi::Clock::kMonotonic)),
          .remedy =
              "if /sys/devices/system/clocksource/clocksource0/available_clocksource lists tsc, "
              "write that to current_clocksource there"};
}

}  // namespace

std::vector<Finding> ExamineMachine() {
  std::vector<Finding> findings = CheckCompilers();
  findings.insert(findings.end(),
                  {CheckClock(), CheckSharedMemory(), CheckPerf(), CheckBpf(), CheckProbes()});
  return findings;
}

}  // namespace hookline::doctor
