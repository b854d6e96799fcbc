#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hookline {

// A function's name, for people. A long one has its innermost template arguments replaced by `*`,
// level by level until it fits a column, so it still works as a selector.
std::string BriefName(std::string_view name);

// As the source spells it: `Pool::Get` for `Pool<Vehicle>::Get<2>`.
std::string WithoutTemplateArguments(std::string_view name);

// Such as `tick > update > steer`. A long path keeps its first name and as many of its last as fit.
std::string BriefPath(std::span<const std::string> names);

}  // namespace hookline
