#pragma once

#include <regex.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace hookline {

// Chooses functions: `GLOB` on the qualified name, `file:GLOB`, `module:GLOB` or `re:REGEX`.
class Selector {
 public:
  enum class Kind : uint8_t { kName, kFile, kModule, kRegex };

  // Throws `Error` for an empty selector, an unknown prefix or a bad regular expression.
  explicit Selector(std::string_view text);

  [[nodiscard]] bool Matches(const std::string& name, const std::string& file,
                             const std::string& module) const;
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::string& pattern() const { return pattern_; }

 private:
  std::string text_;
  Kind kind_ = Kind::kName;
  std::string pattern_;
  std::shared_ptr<regex_t> regex_;
};

}  // namespace hookline
