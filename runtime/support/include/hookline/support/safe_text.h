#pragma once

// Names come from other people's programs, so they must stay text wherever they are printed.

#include <string>
#include <string_view>

namespace hookline {

// Spells control characters, direction overrides and invalid UTF-8 as `\xNN`.
std::string ForTerminal(std::string_view text);

// One CSV field, which a spreadsheet will not take for a formula.
std::string ForCsv(std::string_view text);

// A JSON string with its quotes. Invalid UTF-8 becomes U+FFFD.
std::string ForJson(std::string_view text);

}  // namespace hookline
