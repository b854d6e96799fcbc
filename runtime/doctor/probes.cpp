#include <fmt/core.h>

#include "checks.h"
#include "hookline/stacks/disassembler.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "probes/uprobes.h"

namespace hookline::doctor {

Finding CheckProbes() {
  try {
    stacks::Disassemble("", 0);
    const recorder::HitCosts costs = recorder::Uprobes().costs();
    return {.check = "probes",
            .detail = fmt::format("functions without hooks can be zones, at about {} a call",
                                  FormatDuration(int64_t{costs.emulated_ns} + costs.stepped_ns))};
  } catch (const Error& error) {
    return {.check = "probes",
            .health = Health::kLimited,
            .detail = "functions without hooks cannot be zones",
            .remedy = error.what()};
  }
}

}  // namespace hookline::doctor
