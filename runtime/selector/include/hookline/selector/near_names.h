#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hookline {

// "; did you mean 'a' or 'b'?" with the names most like `wanted`, or "" when none is close.
std::string SuggestNearNames(std::string_view wanted, std::span<const std::string_view> names);

}  // namespace hookline
