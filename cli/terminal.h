#pragma once

#include <string>
#include <string_view>

namespace hookline::cli {

// Writes to standard output, and throws if it cannot.
void Print(std::string_view text);

// Prints one line on standard error, after the program's name.
void Tell(const std::string& message);

// Has `Tell` call this instead.
void RedirectMessages(void (*tell)(const std::string&));

// In bold, if standard output is a terminal that wants it.
std::string Bold(std::string_view text);

}  // namespace hookline::cli
