#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "hookline/format/records.h"

namespace hookline::db {

struct LossReasonText {
  std::string_view name;  // As `loss.reason` holds it.
  std::string_view meaning;
};

// The recorder's reasons, in the order of `format::LossReason`, then the importer's.
inline constexpr auto kLossReasons = std::to_array<LossReasonText>({
    {"dropped", "the recorder fell behind, and events were thrown away"},
    {"stall", "threads waited for the recorder; no event is missing"},
    {"stack_switch", "a thread changed stacks, so some zones ended early"},
    {"too_deep", "calls nested too deeply to be kept"},
    {"unnamed_module", "a module could not be read, so its functions stayed off"},
    {"paused", "the recorder did not answer, so the program switched its hooks off"},
    {"unfollowed", "a child process ran without being recorded"},
    {"backwards", "time went backwards, so some durations are too short"},
    {"cut", "the trace ends early; what followed is missing"},
    {"damaged", "part of the trace is unreadable"},
    {"unpaired", "entries or exits are missing"},
    {"overlap", "zones overlapped without nesting, so the later one was left out"},
    {"kernel_dropped", "some samples or thread states were thrown away; no zone is missing"},
    {"kernel_paused", "no samples were kept, by request or for the budget; no zone is missing"},
    {"left_out", "this is an excerpt, without the time between its frames"},
});

inline std::string_view NameOf(format::LossReason reason) {
  return reason <= format::LossReason::kKernelPaused
             ? kLossReasons[static_cast<size_t>(reason)].name
             : "unknown";
}

inline std::string_view MeaningOfLoss(std::string_view name) {
  const auto known = std::ranges::find(kLossReasons, name, &LossReasonText::name);
  return known != kLossReasons.end() ? known->meaning : "a loss that this Hookline does not know";
}

}  // namespace hookline::db
