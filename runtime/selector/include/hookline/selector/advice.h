#pragma once

// What the recorder and the importer both tell a user whose function cannot be used.

#include <span>
#include <string>
#include <string_view>

#include "hookline/selector/selector.h"

namespace hookline {

// `candidates` are the names, files or modules that the selector could have meant.
std::string WhyNoMatch(const Selector& selector, std::span<const std::string_view> candidates);

std::string WhyPartial(std::string_view name);
std::string WhyInlinedIsNoFrame(std::string_view name);

}  // namespace hookline
