#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace hookline::db {

struct Blob {
  std::string bytes;
  bool operator==(const Blob&) const = default;
};

// One SQL value; `std::monostate` is NULL. Text is whatever the program held, so it may not be
// valid UTF-8.
using Value = std::variant<std::monostate, int64_t, double, std::string, Blob>;

}  // namespace hookline::db
