#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace hookline {

// The one way that a library reports failure. The message is for the user: it says what failed,
// on which file, and what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

// As `Fail`, with the text of `errno` appended.
template <typename... Args>
[[noreturn]] void FailWithErrno(fmt::format_string<Args...> format, Args&&... args) {
  const std::string cause = std::generic_category().message(errno);
  Fail("{}: {}", fmt::format(format, std::forward<Args>(args)...), cause);
}

}  // namespace hookline
