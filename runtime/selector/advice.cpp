#include "hookline/selector/advice.h"

#include <fmt/core.h>

#include "hookline/selector/near_names.h"

namespace hookline {
namespace {

std::string HowToKeepFunction(std::string_view name) {
  return fmt::format(
      "mark it HOOKLINE_ALWAYS from <hookline.h>, or put `include {}` in the file given to "
      "`hookline flags --filter`, then build and record again",
      name);
}

}  // namespace

std::vector<std::string_view> CandidatesFor(const Selector& selector, std::string_view name,
                                            std::string_view file, std::string_view module,
                                            std::string_view groups) {
  if (selector.kind() == Selector::Kind::kGroup) return SplitGroups(groups);
  if (selector.kind() == Selector::Kind::kFile) return {file};
  return {selector.kind() == Selector::Kind::kModule ? module : name};
}

std::string WhyNoMatch(const Selector& selector, std::span<const std::string_view> candidates) {
  const std::string near = SuggestNearNames(selector.pattern(), candidates);
  std::string message = fmt::format("'{}' matches no function{}", selector.text(), near);
  if (selector.kind() != Selector::Kind::kName) return message;
  return fmt::format("{}{} it is small or was inlined away, {}", message,
                     near.empty() ? "; if" : " If", HowToKeepFunction(selector.text()));
}

std::string WhyPartial(std::string_view name) {
  return fmt::format(
      "'{}' has copies whose calls leave no zone, inlined or built without the flag; {}", name,
      HowToKeepFunction(name));
}

std::string WhyInlinedIsNoFrame(std::string_view name) {
  return "cannot mark frames: " + WhyPartial(name);
}

}  // namespace hookline
