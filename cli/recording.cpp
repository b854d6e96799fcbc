#include "recording.h"

#include <fmt/ranges.h>

#include "hookline/recorder/preset.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "hookline/support/text.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

int32_t ParseRate(const std::string& text) {
  constexpr int32_t kMostPerSecond = 10'000;
  std::string number = Lowercase(Trim(text));
  if (number == "off" || number == "0") return 0;
  if (number.ends_with("hz")) number.resize(number.size() - 2);
  const int32_t rate = ParseCount(Trim(number)).value_or(INT32_MAX);
  if (rate > kMostPerSecond) Fail("--sample-rate is off, or from 1 to 10000, and not '{}'", text);
  return rate;
}

}  // namespace

bool ParseOnOff(const std::string& text, std::string_view option) {
  const std::string word = Lowercase(Trim(text));
  if (word != "on" && word != "off") Fail("{} is on or off, and not '{}'", option, text);
  return word == "on";
}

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
       {"--sample-rate", "HZ", "Samples a second of each running thread (997), or off",
        [&options](const std::string& text) {
          options.kernel.samples_per_second = ParseRate(text);
        }},
       {"--counter", "NAME", "Sample a hardware counter too, such as cache-misses",
        [&options](const std::string& name) { options.kernel.counters.push_back(name); }},
       {"--scheduler", "on|off", "Follow when threads run, wait for a core and block (on)",
        [&options](const std::string& text) {
          options.kernel.scheduler = ParseOnOff(text, "--scheduler");
        }},
       {"--usage", "on|off", "Follow each process's RSS, page faults and CPU load (on)",
        [&options](const std::string& text) { options.usage = ParseOnOff(text, "--usage"); }},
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
  std::vector<std::string> parts;
  if (totals.processes != 0) {
    parts.push_back(fmt::format("{} from {} of {}", FormatCount(totals.zones, "zone", "zones"),
                                FormatCount(totals.threads, "thread", "threads"),
                                FormatCount(totals.processes, "process", "processes")));
  }
  if (totals.allocations != 0) {
    parts.push_back(FormatCount(totals.allocations, "allocation", "allocations"));
  }
  if (totals.samples != 0 || parts.empty()) {
    parts.push_back(FormatCount(totals.samples, "sample", "samples"));
  }
  if (parts.size() > 1) parts.back().insert(0, "and ");
  Tell(fmt::format("recorded {}; wrote {} ({} kB)", fmt::join(parts, ", "), output,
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
