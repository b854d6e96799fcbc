#pragma once

// What the recorder and the importer both tell a user whose function cannot be used.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hookline/selector/selector.h"

namespace hookline {

// What of a function a selector of this kind looks at, and so could have meant.
std::vector<std::string_view> CandidatesFor(const Selector& selector, std::string_view name,
                                            std::string_view file, std::string_view module,
                                            std::string_view groups);

std::string WhyNoMatch(const Selector& selector, std::span<const std::string_view> candidates);

std::string WhyPartial(std::string_view name);
std::string WhyInlinedIsNoFrame(std::string_view name);

}  // namespace hookline
