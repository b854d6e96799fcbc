#include "hookline/support/brief_name.h"

#include <algorithm>

namespace hookline {
namespace {

constexpr size_t kLongestName = 60;
constexpr size_t kLongestPath = 120;

// The length of what `text` begins with, if that is an operator whose brackets open nothing.
size_t OperatorLength(std::string_view text) {
  constexpr std::string_view kWord = "operator";
  if (!text.starts_with(kWord)) return 0;
  for (const std::string_view sign :
       {"<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "->", "<", ">"}) {
    if (text.substr(kWord.size()).starts_with(sign)) return kWord.size() + sign.size();
  }
  return 0;
}

// With `*` for all that is inside more than `levels` pairs of brackets. Whole, unless they pair up.
std::string WithLevels(std::string_view name, int levels) {
  std::string brief;
  int depth = 0;
  for (size_t at = 0; at < name.size() && depth >= 0;) {
    const std::string_view token =
        name.substr(at, std::max<size_t>(OperatorLength(name.substr(at)), 1));
    at += token.size();
    if (token == ">") --depth;
    if (depth <= levels) brief += token;
    if (token == "<" && depth++ == levels) brief += '*';
  }
  return depth == 0 ? brief : std::string(name);
}

}  // namespace

std::string BriefName(std::string_view name) {
  constexpr int kMostLevels = 3;
  std::string brief(name);
  for (int levels = kMostLevels; levels >= 0 && brief.size() > kLongestName; --levels)
    brief = WithLevels(name, levels);
  return brief;
}

std::string WithoutTemplateArguments(std::string_view name) {
  constexpr std::string_view kArguments = "<*>";
  std::string bare = WithLevels(name, 0);
  for (size_t at = 0; (at = bare.find(kArguments, at)) != std::string::npos;)
    bare.erase(at, kArguments.size());
  return bare;
}

std::string BriefNames::operator()(std::string_view name) {
  std::string brief = BriefName(name);
  if (brief == name) return brief;
  std::vector<std::string>& alike = shortened_[brief];
  const size_t index = std::ranges::find(alike, name) - alike.begin();
  if (index == alike.size()) alike.emplace_back(name);
  return index == 0 ? brief : brief + " #" + std::to_string(index + 1);
}

std::string BriefPath(std::span<const std::string> names) {
  if (names.empty()) return "";
  const std::string first = BriefName(names.front());
  std::string rest;
  for (size_t i = names.size() - 1; i > 0; --i) {
    const std::string step = " > " + BriefName(names[i]);
    // A function says little without its caller.
    if (i + 2 < names.size() && first.size() + step.size() + rest.size() > kLongestPath) {
      rest.insert(0, " > …");
      break;
    }
    rest.insert(0, step);
  }
  return first + rest;
}

}  // namespace hookline
