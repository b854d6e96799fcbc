// The results of `why`, `diff`, `check` and `report` as rows and text, for every front end.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hookline/db/check.h"
#include "hookline/db/diff.h"
#include "hookline/db/summary.h"
#include "hookline/db/value.h"
#include "hookline/db/why.h"

namespace hookline::db {

using Row = std::vector<Value>;

inline Value ValueOrNull(const std::optional<int64_t>& number) {
  return number ? Value(*number) : Value();
}

inline int64_t Rounded(double number) { return std::llround(number); }

struct Section {
  std::string name;
  std::vector<std::string> columns;
  std::vector<Row> rows;
  bool is_list = true;  // Otherwise it always has one row.
};

Section SectionOf(const Explanation& why);
Section SectionOf(const Difference& difference);
Section SectionOf(const std::vector<Finding>& findings);
std::vector<Section> SectionsOf(const Summary& summary);

// Such as `a.hlt and 4 more`.
std::string FilesOf(const Finding& finding);

// The first says what was found. All are safe for a terminal.
std::vector<std::string> LinesOf(const Finding& finding);

// What `hookline check` prints. `stress` styles each verdict.
std::string TextOf(const std::vector<Finding>& findings,
                   const std::function<std::string(std::string_view)>& stress);

// 0 if all pass, 1 if any fails, and else 2.
int ExitStatusOf(const std::vector<Finding>& findings);

}  // namespace hookline::db
