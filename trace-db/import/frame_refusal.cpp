#include "import/frame_refusal.h"

#include <fmt/core.h>

#include "analysis/functions.h"
#include "hookline/selector/advice.h"

namespace hookline::db {

std::optional<std::string> FrameRefusal(const Connection& connection, const Selector& selector) {
  bool matched = false;
  bool has_hooks = false;
  Statement select(connection, R"(
    SELECT name, file, module, has_unguarded_copies, was_off, groups,
           id IN (SELECT function_id FROM probe) AS is_probed FROM function ORDER BY is_probed)");
  while (select.Step()) {
    // A selector's probes are withdrawn once it meets an instrumented function, as a plugin's.
    if (has_hooks && select.Int(6) != 0) break;
    const std::string name = select.Text(0);
    if (!selector.Matches(name, select.Text(1), select.Text(2), select.Text(5))) continue;
    if (select.Int(3) != 0) return WhyInlinedIsNoFrame(name);
    if (select.Int(4) != 0) {
      return fmt::format(
          "'{0}' cannot mark frames: it was off for some or all of the capture; record again with "
          "--frame '{0}' or --enable '{0}'",
          name);
    }
    matched = true;
    has_hooks = select.Int(6) == 0;
  }
  if (matched) return std::nullopt;
  return WhyNoFunction(connection, selector);
}

}  // namespace hookline::db
