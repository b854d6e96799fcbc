#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "hookline/format/records.h"

namespace hookline::db {

// What a kind of loss means for the rest of the capture. One that is unknown has none of these.
enum LossTrait : uint8_t {
  kSparesFrames = 1 << 0,  // No frame is missing, or merged with the next.
  kEndsZones = 1 << 1,     // The importer ends the open zones there, so no frame spans it.
  kLosesNotes = 1 << 2,    // The program's own marks, such as those of frames, may be missing.
  kUncounted = 1 << 3,     // The recorder cannot know how many events it missed.
  kIntended = 1 << 4,      // The user chose it, so it is no problem.
};

inline constexpr std::string_view kDistrustAdvice =
    "do not rely on figures for that time, which the loss table gives; or record again";
inline constexpr std::string_view kRecordLessAdvice =
    "record fewer functions, with --enable or --budget, and leave the recorder a core";

struct LossKind {
  std::string_view name;  // As `loss.reason` holds it.
  std::string_view meaning;
  unsigned traits = 0;
  std::string_view advice = kDistrustAdvice;
};

// The recorder's reasons, in the order of `format::LossReason`, then the importer's.
inline constexpr auto kLossReasons = std::to_array<LossKind>({
    {"dropped", "the recorder fell behind, and events were thrown away", kLosesNotes,
     kRecordLessAdvice},
    {"stall", "threads waited for the recorder; no event is missing", kSparesFrames,
     kRecordLessAdvice},
    {"stack_switch", "a thread changed stacks, so some zones ended early", kEndsZones,
     "announce fibers with HOOKLINE_FIBER_SWITCH"},
    {"too_deep", "calls nested too deeply to be kept"},
    {"unnamed_module", "a module could not be read, so its functions stayed off", kSparesFrames},
    {"paused", "the recorder did not answer, so the program switched its hooks off",
     kLosesNotes | kUncounted, kRecordLessAdvice},
    {"unfollowed", "a child process ran without being recorded", kUncounted},
    {"backwards", "time went backwards, so some durations are too short"},
    {"cut", "the trace ends early; what followed is missing", kEndsZones},
    {"damaged", "part of the trace is unreadable", kEndsZones | kLosesNotes},
    {"unpaired", "entries or exits are missing"},
    {"overlap", "zones overlapped without nesting, so the later one was left out"},
    {"kernel_dropped", "some samples or thread states were thrown away; no zone is missing",
     kSparesFrames, "lower --sample-rate, or record with --scheduler off"},
    {"kernel_paused", "no samples were kept, by request or for the budget; no zone is missing",
     kSparesFrames | kUncounted | kIntended},
    {"left_out", "this is an excerpt, without the time between its frames", kIntended},
});

inline std::string_view NameOf(format::LossReason reason) {
  return reason <= format::LossReason::kKernelPaused
             ? kLossReasons[static_cast<size_t>(reason)].name
             : "unknown";
}

inline LossKind LossNamed(std::string_view name) {
  const auto known = std::ranges::find(kLossReasons, name, &LossKind::name);
  return known != kLossReasons.end()
             ? *known
             : LossKind{"unknown", "a loss that this Hookline does not know"};
}

inline bool LossHas(std::string_view name, LossTrait trait) {
  return (LossNamed(name).traits & trait) != 0;
}

// A condition on a row of `loss`: that it has any of these traits.
inline std::string LossHasSql(unsigned traits) {
  std::string names;
  for (const LossKind& kind : kLossReasons) {
    if ((kind.traits & traits) != 0)
      names.append(names.empty() ? "'" : ", '").append(kind.name) += '\'';
  }
  return "reason IN (" + names + ")";
}

}  // namespace hookline::db
