#include "hookline/selector/near_names.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "hookline/support/text.h"

namespace hookline {
namespace {

// The fewest edits that turn `wanted` into some part of `name`, so that a missing namespace or
// template argument costs nothing.
size_t EditsToOccurIn(std::string_view wanted, std::string_view name) {
  std::vector<size_t> column(wanted.size() + 1);
  std::iota(column.begin(), column.end(), 0);
  size_t best = wanted.size();
  for (const char letter : name) {
    size_t diagonal = 0;
    for (size_t i = 1; i <= wanted.size(); ++i) {
      const size_t substitute = diagonal + (wanted[i - 1] == letter ? 0 : 1);
      diagonal = std::exchange(column[i], std::min({substitute, column[i] + 1, column[i - 1] + 1}));
    }
    best = std::min(best, column.back());
  }
  return best;
}

}  // namespace

std::string SuggestNearNames(std::string_view wanted, std::span<const std::string_view> names) {
  constexpr size_t kMostSuggestions = 3;
  std::string core = Lowercase(wanted.substr(0, wanted.find('(', 1)));
  std::erase(core, '*');

  std::set<std::tuple<size_t, size_t, std::string_view>> nearest;
  for (const std::string_view name : names) {
    const size_t edits = EditsToOccurIn(core, Lowercase(name));
    if (edits * 3 > core.size()) continue;
    nearest.emplace(edits, name.size(), name);
    if (nearest.size() > kMostSuggestions) nearest.erase(std::prev(nearest.end()));
  }

  std::string advice;
  for (const auto& [edits, size, name] : nearest) {
    advice.append(advice.empty() ? "; did you mean '" : " or '").append(name).append("'");
  }
  return advice.empty() ? advice : advice + "?";
}

}  // namespace hookline
