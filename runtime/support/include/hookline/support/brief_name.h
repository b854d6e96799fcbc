#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hookline {

// A function's name, for people. A long one has its innermost template arguments replaced by `*`,
// level by level until it fits a column, so it still works as a selector.
std::string BriefName(std::string_view name);

// The same for the names of one table. Those that would look alike get ` #2`, ` #3` and so on.
class BriefNames {
 public:
  std::string operator()(std::string_view name);

 private:
  std::map<std::string, std::vector<std::string>> shortened_;  // By what is left of them.
};

// As the source spells it: `Pool::Get` for `Pool<Vehicle>::Get<2>`.
std::string WithoutTemplateArguments(std::string_view name);

// Such as `tick > update > steer`. A long path keeps its first name and as many of its last as fit.
std::string BriefPath(std::span<const std::string> names);

}  // namespace hookline
