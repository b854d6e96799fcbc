#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace hookline {

// Nothing unless all of the text is the number, without even a space.
template <typename Number>
std::optional<Number> ParseExactly(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace hookline
