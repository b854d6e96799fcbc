// Looks up rows of `function`.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "hookline/core/comparison.h"
#include "sqlite.h"

namespace hookline {
class Selector;
}  // namespace hookline

namespace hookline::db {

inline constexpr const char* kOutsideZones = "(outside any zone)";

// Added to a `stack_function.id`, so that it can stand wherever a `function.id` does.
inline constexpr uint32_t kStackFunction = 1U << 30;

// Rows of `function` or, for samples, of `stack_function` as if they were.
std::string FunctionRowsSql(bool of_samples);
// Selects `columns` of the function with the id `?1`, from either.
std::string SelectFunctionSql(std::string_view columns);

// Says that the selector matches nothing, with near names.
std::string WhyNoFunction(const Connection& connection, const Selector& selector,
                          bool of_samples = false);

// Sorted. Throws `Error`, with near names, if the selector matches nothing.
std::vector<uint32_t> FunctionsMatching(const Connection& connection,
                                        const std::string& selector_text, bool of_samples = false);

// Those of exactly this name, in order; there may be none.
std::vector<uint32_t> FunctionsNamed(const Connection& connection, const std::string& name,
                                     bool of_samples = false);

inline constexpr std::string_view kFunctionKeyColumns = "name, symbol, file";

// From a row that begins with those columns.
core::FunctionKey FunctionKeyOf(const Statement& row);

// Such as `worker (4242)`.
std::string ThreadLabel(const Connection& connection, int64_t thread_id);

class FunctionNames {
 public:
  explicit FunctionNames(const Connection& connection)
      : select_(connection, SelectFunctionSql("name")) {}

  // The reference stays valid.
  const std::string& operator()(uint32_t function_id);

 private:
  Statement select_;
  std::unordered_map<uint32_t, std::string> names_;
};

}  // namespace hookline::db
