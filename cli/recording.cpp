#include "recording.h"

#include "hookline/recorder/preset.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "text_table.h"

namespace hookline::cli {

std::vector<Option> WithRecorderOptions(std::vector<Option> others, recorder::Options& options) {
  const auto rule = [&options](bool enable) {
    return [&options, enable](const std::string& text) {
      options.rules.push_back({enable, Selector(text)});
    };
  };
  others.insert(
      others.end(),
      {{"--enable", "SEL", "Record these functions completely", rule(true)},
       {"--disable", "SEL", "Leave these functions off", rule(false)},
       {"--preset", "FILE", "Take selectors and groups from a TOML file",
        [&options](const std::string& path) { recorder::ReadPreset(path, options); }},
       {"--budget", "PERCENT", "The most that recording may slow a thread (5%)",
        [&options](const std::string& text) { options.budget = ParseShare(text, "--budget"); }},
       {"--keep-last", "N|TIME", "Keep only the last N frames, or TIME, in memory",
        [&options](const std::string& text) {
          if (const std::optional<int32_t> frames = ParseCount(text)) {
            FlightOf(options).keep_frames = *frames;
          } else {
            FlightOf(options).keep_ns = ParseDurationNs(text, "--keep-last");
          }
        }}});
  return others;
}

void CompleteOptions(recorder::Options& options, const db::FrameRule& frames) {
  options.notify = Tell;
  if (frames.mode != format::FrameMode::kNone) {
    options.frame = {frames.mode, Selector(frames.selector)};
  }
}

recorder::FlightOptions& FlightOf(recorder::Options& options) {
  return options.flight ? *options.flight : options.flight.emplace();
}

void TellTotals(const recorder::Totals& totals, const std::string& output) {
  Tell(fmt::format("recorded {} from {} of {}; wrote {} ({} kB)",
                   FormatCount(totals.zones, "zone", "zones"),
                   FormatCount(totals.threads, "thread", "threads"),
                   FormatCount(totals.processes, "process", "processes"), output,
                   FormatCount((totals.trace_bytes + 999) / 1000)));
  if (totals.muted_functions != 0) {
    Tell(fmt::format("muted {} to keep within the budget; --enable records one completely",
                     FormatCount(totals.muted_functions, "busy function", "busy functions")));
  }
  if (totals.dropped_events != 0) {
    Tell(fmt::format("lost {}; the loss table says where",
                     FormatCount(totals.dropped_events, "event", "events")));
  }
  if (totals.stalled_ns != 0) {
    Tell(fmt::format("threads waited {} for the recorder; --disable the busiest functions",
                     FormatDuration(totals.stalled_ns)));
  }
}

}  // namespace hookline::cli
