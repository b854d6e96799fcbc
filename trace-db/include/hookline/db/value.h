#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace hookline::db {

struct Blob {
  std::string bytes;
  bool operator==(const Blob&) const = default;
};

// One SQL value; `std::monostate` is NULL. Text is whatever the program held, so it may not be
// valid UTF-8.
using Value = std::variant<std::monostate, int64_t, double, std::string, Blob>;

// Integers if every value is one; else reals if every value is a number or NULL, which becomes
// NaN; else the values as they are.
struct Column {
  std::string name;
  std::variant<std::vector<int64_t>, std::vector<double>, std::vector<Value>> values;
};

}  // namespace hookline::db
