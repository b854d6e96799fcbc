// Looks up rows of `function`.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "hookline/core/comparison.h"
#include "sqlite.h"

namespace hookline::db {

inline constexpr const char* kOutsideZones = "(outside any zone)";

// Sorted. Throws `Error`, with near names, if the selector matches nothing.
std::vector<uint32_t> FunctionsMatching(const Connection& connection,
                                        const std::string& selector_text);

// Those of exactly this name, in order; there may be none.
std::vector<uint32_t> FunctionsNamed(const Connection& connection, const std::string& name);

inline constexpr std::string_view kFunctionKeyColumns = "name, symbol, file";

// From a row that begins with those columns.
core::FunctionKey FunctionKeyOf(const Statement& row);

class FunctionNames {
 public:
  explicit FunctionNames(const Connection& connection)
      : select_(connection, "SELECT name FROM main.function WHERE id = ?") {}

  // The reference stays valid.
  const std::string& operator()(uint32_t function_id);

 private:
  Statement select_;
  std::unordered_map<uint32_t, std::string> names_;
};

}  // namespace hookline::db
