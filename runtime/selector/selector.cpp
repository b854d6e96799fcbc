#include "hookline/selector/selector.h"

#include <fnmatch.h>

#include <array>

#include "hookline/support/brief_name.h"
#include "hookline/support/error.h"
#include "hookline/support/text.h"
#include "regex_cost.h"

namespace hookline {
namespace {

// Equality comes first so that `operator[]` and paths with brackets can be given as they are.
bool GlobMatches(const std::string& pattern, const char* text) {
  return pattern == text || fnmatch(pattern.c_str(), text, 0) == 0;
}

// A pattern may name the whole path or any tail of it: `src/*.c` matches `/home/me/src/a.c`.
bool PathMatches(const std::string& pattern, const std::string& path) {
  if (GlobMatches(pattern, path.c_str())) return true;
  for (size_t slash = path.find('/'); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    if (GlobMatches(pattern, path.c_str() + slash + 1)) return true;
  }
  return false;
}

constexpr std::string_view kAnonymous = "(anonymous namespace)::";

std::shared_ptr<regex_t> CompileRegex(const std::string& pattern) {
  RefuseCostlyRegex(pattern);
  auto regex = std::make_unique<regex_t>();
  if (const int code = regcomp(regex.get(), pattern.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 128> cause{};
    regerror(code, regex.get(), cause.data(), cause.size());
    Fail("bad regular expression '{}': {}", pattern, cause.data());
  }
  return {regex.release(), [](regex_t* compiled) {
            regfree(compiled);
            delete compiled;
          }};
}

}  // namespace

Selector::Selector(std::string_view text) : text_(Trim(text)), pattern_(text_) {
  const size_t colon = text_.find(':');
  // `re::f` is a name in the namespace `re`; `re:::f` is a regular expression.
  if (colon != std::string::npos &&
      std::min(text_.find_first_not_of(':', colon), text_.size()) != colon + 2) {
    const std::string prefix = Lowercase(Trim(text_.substr(0, colon)));
    if (prefix == "file") {
      kind_ = Kind::kFile;
    } else if (prefix == "module") {
      kind_ = Kind::kModule;
    } else if (prefix == "group") {
      kind_ = Kind::kGroup;
    } else if (prefix == "re") {
      kind_ = Kind::kRegex;
    } else {
      Fail(
          "unknown prefix '{}:' in selector '{}'; use file:, module:, group: or re:, or '::' in a "
          "name",
          prefix, text_);
    }
    pattern_ = Trim(std::string_view(text_).substr(colon + 1));
  }
  if (pattern_.empty()) Fail("the selector '{}' is empty; '*' selects every function", text_);
  if (kind_ == Kind::kRegex) regex_ = CompileRegex(pattern_);
  if (kind_ != Kind::kRegex && pattern_.starts_with("./")) pattern_.erase(0, 2);
  plain_start_ = pattern_.substr(0, pattern_.find_first_of("*?[\\"));
}

bool Selector::Matches(const std::string& name, const std::string& file, const std::string& module,
                       std::string_view groups) const {
  switch (kind_) {
    case Kind::kName:
      if (name.find(kAnonymous) == std::string::npos) {
        // Every spelling begins alike, up to the first template argument.
        const size_t arguments = name.find('<');
        if (!name.starts_with(std::string_view(plain_start_).substr(0, arguments))) return false;
        if (GlobMatches(pattern_, name.c_str())) return true;
        if (arguments == std::string::npos) return false;
      }
      return std::ranges::any_of(SpellingsOf(name), [this](const std::string& spelling) {
        return GlobMatches(pattern_, spelling.c_str());
      });
    case Kind::kFile:
      return PathMatches(pattern_, file);
    case Kind::kModule:
      return PathMatches(pattern_, module);
    case Kind::kGroup:
      return std::ranges::any_of(SplitGroups(groups), [this](std::string_view group) {
        return GlobMatches(pattern_, std::string(group).c_str());
      });
    case Kind::kRegex:
      return regexec(regex_.get(), name.c_str(), 0, nullptr, 0) == 0;
  }
  return false;
}

std::optional<std::string> Selector::ExactName() const {
  if (kind_ != Kind::kName) return std::nullopt;
  std::string name;
  for (size_t i = 0; i < pattern_.size(); ++i) {
    if (std::string_view("*?[").find(pattern_[i]) != std::string_view::npos) return std::nullopt;
    if (pattern_[i] == '\\' && i + 1 < pattern_.size()) ++i;
    name += pattern_[i];
  }
  return name;
}

std::vector<std::string> SpellingsOf(const std::string& name) {
  std::vector<std::string> spellings = {name};
  for (size_t at = 0; (at = spellings.back().find(kAnonymous)) != std::string::npos;) {
    spellings.push_back(std::string(spellings.back()).erase(at, kAnonymous.size()));
  }
  if (name.find('<') == std::string::npos) return spellings;
  for (size_t i = 0, count = spellings.size(); i < count; ++i)
    spellings.push_back(WithoutTemplateArguments(spellings[i]));
  return spellings;
}

std::vector<std::string_view> SplitGroups(std::string_view groups) {
  std::vector<std::string_view> names;
  while (!groups.empty()) {
    names.push_back(groups.substr(0, groups.find(',')));
    groups.remove_prefix(std::min(groups.size(), names.back().size() + 1));
  }
  return names;
}

}  // namespace hookline
