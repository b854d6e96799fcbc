// The analyses of `hookline profile`, each as a table. Times are nanoseconds.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "hookline/db/database.h"
#include "hookline/db/scope.h"

namespace hookline::db {

// Read once, from front to back. It must not outlive its `Database`.
struct Table {
  std::vector<std::string> columns;
  std::function<bool(std::vector<Value>&)> next;  // Fills the row, or returns false at the end.
};

struct ViewRequest {
  std::string view = "flat";  // One of `ViewNames()`.
  Scope scope;
  std::string function;    // A selector,
  bool is_name = false;    // or one name, exactly.
  int64_t top = 20;        // The most rows; for `frames`, of each frame.
  int64_t command_id = 0;  // For `gpu-state`: a row of `gpu_command`.
};

std::vector<std::string> ViewNames();

Table View(const Database& database, const ViewRequest& request);

}  // namespace hookline::db
