#include "hookline/selector/selector.h"

#include <fnmatch.h>

#include <array>

#include "hookline/support/error.h"
#include "hookline/support/text.h"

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

// Nobody types `(anonymous namespace)::update`, so that qualifier is optional.
bool NameMatches(const std::string& pattern, const std::string& name) {
  if (GlobMatches(pattern, name.c_str())) return true;
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  const size_t at = name.find(kAnonymous);
  return at != std::string::npos &&
         NameMatches(pattern, std::string(name).erase(at, kAnonymous.size()));
}

std::shared_ptr<regex_t> CompileRegex(const std::string& pattern) {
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
      // Most names fail on their first letters, and a saved preset has thousands of selectors.
      return (name.starts_with(plain_start_) || name.find('(') != std::string::npos) &&
             NameMatches(pattern_, name);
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

std::vector<std::string_view> SplitGroups(std::string_view groups) {
  std::vector<std::string_view> names;
  while (!groups.empty()) {
    names.push_back(groups.substr(0, groups.find(',')));
    groups.remove_prefix(std::min(groups.size(), names.back().size() + 1));
  }
  return names;
}

}  // namespace hookline
