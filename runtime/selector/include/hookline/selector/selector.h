#pragma once

#include <regex.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hookline {

// Chooses functions: `GLOB` on the qualified name, `file:GLOB`, `module:GLOB`, `group:NAME` or
// `re:REGEX`.
class Selector {
 public:
  enum class Kind : uint8_t { kName, kFile, kModule, kGroup, kRegex };

  // Throws `Error` for an empty selector, an unknown prefix or a bad regular expression.
  explicit Selector(std::string_view text);

  [[nodiscard]] bool Matches(const std::string& name, const std::string& file,
                             const std::string& module, std::string_view groups) const;
  // The one name that it selects, if it is a name without wildcards.
  [[nodiscard]] std::optional<std::string> ExactName() const;
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::string& pattern() const { return pattern_; }

 private:
  std::string text_;
  Kind kind_ = Kind::kName;
  std::string pattern_;
  std::string plain_start_;  // What every match of a glob begins with.
  std::shared_ptr<regex_t> regex_;
};

// The name, and what else a selector may call it: nobody types `(anonymous namespace)::`, and few
// know a template's arguments.
std::vector<std::string> SpellingsOf(const std::string& name);

// A function's groups are kept as one text, with commas between the names.
std::vector<std::string_view> SplitGroups(std::string_view groups);

}  // namespace hookline
