#include "hookline/selector/filter.h"

#include <array>

#include "hookline/selector/near_names.h"
#include "hookline/support/error.h"
#include "hookline/support/text.h"

namespace hookline {
namespace {

// In the order of `Verdict`.
constexpr std::array<std::string_view, 3> kKeywords = {"auto", "include", "exclude"};

std::string_view WithoutComment(std::string_view line) {
  if (line.starts_with('#')) return {};
  return line.substr(0, std::min(line.find(" #"), line.find("\t#")));
}

// Selectors are quoted on the command line, so people quote them here too.
std::string_view WithoutQuotes(std::string_view text) {
  const bool quoted = text.size() >= 2 && (text.front() == '\'' || text.front() == '"') &&
                      text.back() == text.front();
  return quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

Filter::Filter(std::string_view text, std::string_view path) {
  if (text.find('\0') != std::string_view::npos) Fail("{} is not UTF-8 text", path);
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  for (int number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = Trim(WithoutComment(text.substr(0, end)));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
    try {
      if (!line.empty()) AddRule(line);
    } catch (const Error& error) {
      Fail("{}:{}: {}", path, number, error.what());
    }
  }
}

void Filter::AddRule(std::string_view line) {
  const std::string_view keyword = line.substr(0, line.find_first_of(" \t"));
  const auto* known = std::ranges::find(kKeywords, Lowercase(keyword));
  if (known == kKeywords.end()) {
    Fail("a rule starts with include, exclude or auto, not '{}'{}", keyword,
         SuggestNearNames(keyword, kKeywords));
  }
  Selector selector(WithoutQuotes(Trim(line.substr(keyword.size()))));
  if (selector.kind() == Selector::Kind::kModule) {
    Fail("'{}': modules do not exist yet while compiling; use file:GLOB", selector.text());
  }
  rules_.emplace_back(static_cast<Verdict>(known - kKeywords.begin()), std::move(selector));
}

Verdict Filter::Judge(const std::string& name, const std::string& file,
                      std::string_view groups) const {
  const auto last_match = std::find_if(rules_.rbegin(), rules_.rend(), [&](const auto& rule) {
    return rule.second.Matches(name, file, "", groups);
  });
  return last_match != rules_.rend() ? last_match->first : Verdict::kAuto;
}

}  // namespace hookline
