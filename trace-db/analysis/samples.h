// Reads `sample`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/stack_tree.h"
#include "hookline/db/scope.h"

namespace hookline::db {

// Which samples `Scope::samples` names.
class SampleKind {
 public:
  explicit SampleKind(std::string_view name);

  // Otherwise they are counted.
  [[nodiscard]] bool is_time() const { return has_cpu_ || has_blocked_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool Takes(std::string_view event) const;

 private:
  std::string name_;
  bool has_cpu_;
  bool has_blocked_;
};

struct SampleRow {
  int64_t ts;
  int64_t dur;
  int64_t count;
  int64_t stack_id;
};

class SampleReader {
 public:
  explicit SampleReader(const Connection& connection);

  // In order of time. Blocked time is cut to the window.
  void ForEach(const core::Window& window, const SampleKind& kind,
               const std::function<void(const SampleRow&)>& visit);

 private:
  Statement select_;
};

// Throws `Error`, naming the cause, if the capture has none of that kind.
StackAmounts SamplesOf(const Database& database, const Scope& scope);

}  // namespace hookline::db
