#include "analysis/frame_source.h"

#include <fmt/format.h>

namespace hookline::db {
namespace {

std::string Describe(const FrameSource& source) {
  if (source.mode == "marked") return fmt::format("marked as '{}'", source.selector);
  return fmt::format("{} of '{}'", source.mode == "call" ? "calls" : "the times between calls",
                     source.selector);
}

}  // namespace

FrameSource FrameSourceOf(const Connection& connection, const Subject& subject) {
  if (!subject.function.empty()) return {};
  Statement capture(connection, "SELECT frame_mode, frame_selector FROM capture");
  capture.Step();
  if (const std::string& name = subject.frame_set; !name.empty()) {
    const bool is_main =
        connection.QueryInt("SELECT 1 FROM frame WHERE name = ?", name).has_value();
    return {is_main ? capture.Text(0) : "marked", name, {name}};
  }
  const std::vector names = connection.QueryTexts("SELECT DISTINCT name FROM frame LIMIT 100");
  return {capture.Text(0), capture.Text(1), {names.begin(), names.end()}};
}

// Two selectors may name the same functions, and one may match other functions in each build.
std::string WhyUnlike(const std::string& file, const FrameSource& source,
                      const std::string& other_file, const FrameSource& other) {
  if (source.mode == other.mode &&
      (source.selector == other.selector || source.names == other.names))
    return "";
  return fmt::format(
      "the frames of {} are {}, and those of {} are {}; choose the same in both, with --frame, "
      "--frame-between or --frame-set",
      file, Describe(source), other_file, Describe(other));
}

}  // namespace hookline::db
