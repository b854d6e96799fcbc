#include "scope_options.h"

#include <sstream>

#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"

namespace hookline::cli {

Option FrameIdOption(std::vector<db::Range>& ids) {
  return {
      "--frame-id", "IDS", "These frames, such as 300 or 7,20-29", [&ids](const std::string& text) {
        std::istringstream items(text.empty() ? "," : text);
        for (std::string item; std::getline(items, item, ',');) {
          const size_t dash = item.find('-');
          const std::optional<int32_t> first = ParseCount(item.substr(0, dash));
          const auto last = dash == std::string::npos ? first : ParseCount(item.substr(dash + 1));
          if (!first || !last || *last < *first) {
            Fail("--frame-id: '{}' is not a frame's id, from 1, or a range such as 20-29", item);
          }
          ids.push_back({*first, *last});
        }
      }};
}

std::vector<Option> WithScopeOptions(std::vector<Option> options, db::Scope& scope) {
  options.insert(
      options.end(),
      {{"--thread", "NAME|TID", "Only these threads; NAME may be a glob", &scope.threads},
       FrameIdOption(scope.frame_ids),
       {"--slowest", "N", "Only the N slowest frames",
        [&scope](const std::string& text) {
          scope.slowest_frames = ParseCount(text, "--slowest");
        }},
       {"--last", "N", "Only the last N frames",
        [&scope](const std::string& text) { scope.last_frames = ParseCount(text, "--last"); }},
       {"--from", "TIME", "Only from this long after the start",
        [&scope](const std::string& text) { scope.from_ns = ParseOffsetNs(text, "--from"); }},
       {"--until", "TIME", "Only until this long after the start",
        [&scope](const std::string& text) { scope.to_ns = ParseDurationNs(text, "--until"); }},
       {"--samples", "KIND",
        "Samples, not zones: cpu, blocked, wall, page-faults, heap or a counter", &scope.samples}});
  return options;
}

}  // namespace hookline::cli
